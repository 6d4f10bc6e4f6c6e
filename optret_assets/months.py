"""Arithmetic on months, which are written `YYYY-MM` everywhere: in settings, partitions and file names."""

from datetime import date, timedelta
from functools import cache


@cache
def month_of(day: date) -> str:
    """The month that holds `day`."""
    return f"{day.year:04}-{day.month:02}"


@cache
def first_day(month: str) -> date:
    """The month's first calendar day."""
    return date.fromisoformat(f"{month}-01")


@cache
def last_day(month: str) -> date:
    """The month's last calendar day."""
    return first_day(shift(month, 1)) - timedelta(days=1)


@cache
def shift(month: str, months: int) -> str:
    """The month that lies `months` later; earlier if negative."""
    return _month(_ordinal(month) + months)


def months_between(first: str, last: str) -> list[str]:
    """The months from `first` to `last`, both included."""
    return list(map(_month, range(_ordinal(first), _ordinal(last) + 1)))


@cache
def _month(ordinal: int) -> str:
    year, index = divmod(ordinal, 12)
    return f"{year:04}-{index + 1:02}"


def _ordinal(month: str) -> int:
    return int(month[:4]) * 12 + int(month[5:]) - 1
