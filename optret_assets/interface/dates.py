"""Dates as a user gives them."""

import re
from datetime import date

import pandas as pd

from optret_assets.errors import OptretError


def span_of(given: str | date) -> tuple[date, date]:
    """The first and the last day of a year, a month or a day."""
    text = f"{given:%Y-%m-%d}" if isinstance(given, date) else str(given)
    error = OptretError(f"{given!r} is no day, month or year.", 'Write it like "2020-03-31", "2020-03" or "2020".')
    if not re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
        raise error
    try:
        period = pd.Period(text)
    except ValueError:
        raise error from None
    return period.start_time.date(), period.end_time.date()
