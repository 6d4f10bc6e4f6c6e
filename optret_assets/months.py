"""Arithmetic on months, which are written `YYYY-MM` everywhere: in settings, partitions and file names."""

from datetime import date, timedelta
from functools import cache


def month_of(day: date) -> str:
    """The month that holds `day`."""
    return f"{day.year:04}-{day.month:02}"


def first_day(month: str) -> date:
    """The month's first calendar day."""
    return date.fromisoformat(f"{month}-01")


def last_day(month: str) -> date:
    """The month's last calendar day."""
    return first_day(shift(month, 1)) - timedelta(days=1)


@cache
def shift(month: str, months: int) -> str:
    """The month that lies `months` later; earlier if negative."""
    year, index = divmod(_ordinal(month) + months, 12)
    return f"{year:04}-{index + 1:02}"


def months_between(first: str, last: str) -> list[str]:
    """The months from `first` to `last`, both included."""
    return [shift(first, step) for step in range(_ordinal(last) - _ordinal(first) + 1)]


def _ordinal(month: str) -> int:
    return int(month[:4]) * 12 + int(month[5:]) - 1
