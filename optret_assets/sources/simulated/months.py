"""Calendar months as the simulator steps through them: their trading days and their expiries."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from optret_assets.market.calendar import NYSE
from optret_assets.market.expiries import third_friday
from optret_assets.pricing.arrays import Dates, Floats, Integers

FIRST_FRIDAY_EXPIRY = date(2015, 2, 1)
"""Before this, monthly contracts are listed as expiring on the Saturday after they last trade."""


def day_number(day: date) -> int:
    """A trading day's place in the calendar, so that differences count trading days."""
    return bisect_left(NYSE.days, day)


def years_between(start: Dates, end: Dates | np.datetime64) -> Floats:
    """Calendar days over 365, as vendors count and as interest and borrow fees accrue."""
    return np.asarray((end - start).astype(np.float64) / 365)


def month_ends(numbers: Integers) -> Dates:
    """The last calendar days of the months with these numbers."""
    return np.asarray((np.datetime64("0000-01") + numbers + 1).astype("datetime64[D]") - 1)


@dataclass(frozen=True)
class Expiry:
    """When a contract ends: its month, its last trading day and the date that the vendor prints."""

    month: "Month"
    last_day: date
    printed: date


@dataclass(frozen=True)
class Month:
    """A calendar month, numbered from January of year 0."""

    number: int

    @classmethod
    def of(cls, day: date) -> "Month":
        return cls(12 * day.year + day.month - 1)

    def __add__(self, months: int) -> "Month":
        return Month(self.number + months)

    @property
    def start(self) -> date:
        return date(self.number // 12, self.number % 12 + 1, 1)

    @property
    def end(self) -> date:
        return (self + 1).start - timedelta(days=1)

    @property
    def days(self) -> list[date]:
        """The month's trading days."""
        return NYSE.between(self.start, self.end)

    @property
    def dates(self) -> Dates:
        """The same, as an array."""
        return np.array(self.days, dtype="datetime64[D]")

    @property
    def years_since_close(self) -> Floats:
        """For each trading day, the time since the one before."""
        closes = np.append((self + -1).dates[-1], self.dates)
        return years_between(closes[:-1], closes[1:])

    @property
    def standard_expiry(self) -> Expiry:
        friday = third_friday(self.start.year, self.start.month)
        last_day = NYSE.last_trading_day(friday)
        printed = friday + timedelta(days=1) if friday < FIRST_FRIDAY_EXPIRY else last_day
        return Expiry(self, last_day, printed)

    @property
    def weekly_expiry(self) -> Expiry:
        """The expiry a week after the standard one."""
        friday = third_friday(self.start.year, self.start.month) + timedelta(weeks=1)
        last_day = NYSE.last_trading_day(friday)
        return Expiry(self, last_day, last_day)
