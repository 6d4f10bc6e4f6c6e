"""Values as the report and the command line print them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd

MISSING = "n/a"
Format = Callable[[Any], str]


def percent(value: Any, digits: int = 2) -> str:
    """A decimal as a percentage."""
    return MISSING if pd.isna(value) else f"{value:z,.{digits}%}"


def number(value: Any, digits: int = 2) -> str:
    """A number with thousands separated."""
    return MISSING if pd.isna(value) else f"{value:z,.{digits}f}"


def text(value: Any) -> str:
    """Words, a label or a date. Such columns align left."""
    return "" if pd.isna(value) else str(value.date() if isinstance(value, pd.Timestamp) else value)


def listing(items: Sequence[object], most: int = 12) -> str:
    """The first few, and a count of the rest."""
    return ", ".join(map(str, items[:most])) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def blank_if_missing(format: Format) -> Format:
    """For a column in which a gap means that there is nothing to say."""
    return lambda value: "" if pd.isna(value) else format(value)


count: Format = partial(number, digits=0)
share: Format = partial(percent, digits=0)
fine_percent: Format = partial(percent, digits=3)
