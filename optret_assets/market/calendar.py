"""The New York Stock Exchange's trading days, and the monthly expiries that follow from them."""

from bisect import bisect_left, bisect_right
from datetime import date, datetime, timedelta
from functools import cache
from importlib import metadata

from optret_assets.lake.files import kept_between_runs

FIRST_DAY = date(1970, 1, 2)
LAST_DAY = date(2059, 12, 31)
EXCHANGE = "XNYS"
TIME_ZONE = "America/New_York"
FRIDAY = 4


@cache
def _closing_times() -> dict[str, str]:
    """In UTC, by trading day, both in ISO form."""

    def find() -> dict[str, str]:
        import exchange_calendars

        closes = exchange_calendars.get_calendar(EXCHANGE, start=str(FIRST_DAY), end=str(LAST_DAY)).closes
        return {f"{day:%Y-%m-%d}": f"{close:%Y-%m-%dT%H:%M}" for day, close in closes.items()}

    version = f"{metadata.version('exchange-calendars')} {FIRST_DAY} {LAST_DAY}"
    return dict(kept_between_runs(EXCHANGE, version, find))


@cache
def trading_days() -> list[date]:
    """Every day on which the exchange opens, from FIRST_DAY to LAST_DAY."""
    return list(map(date.fromisoformat, _closing_times()))


def closing_time(day: date) -> datetime:
    """When the exchange closes on that trading day, in UTC. Some days end early."""
    return datetime.fromisoformat(_closing_times()[day.isoformat()])


def trading_days_between(first: date, last: date) -> list[date]:
    """The trading days from `first` to `last`, both included."""
    days = trading_days()
    return days[bisect_left(days, first) : bisect_right(days, last)]


def last_trading_day(day: date, back: int = 0) -> date:
    """The last trading day on or before `day`, or the one `back` trading days before that."""
    days = trading_days()
    return days[bisect_right(days, day) - 1 - back]


def third_friday(year: int, month: int) -> date:
    """The nominal expiry of a month's standard contracts; they last trade a day earlier on a holiday."""
    fifteenth = date(year, month, 15)
    return fifteenth + timedelta(days=(FRIDAY - fifteenth.weekday()) % 7)
