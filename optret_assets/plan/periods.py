"""Formation dates and holding periods, from the exchange's calendar and the days that the data has."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise, zip_longest

from optret_assets.market.calendar import Calendar
from optret_assets.settings.sample import Horizon

MAX_DAYS_EARLY = 3  # trading days by which a formation date may move when the data skips it


@dataclass(frozen=True)
class Period:
    """Positions are formed at the close of `formation_date` and held until `end_date`.

    `due_date` is the end that the calendar promises at formation, and the only end that a filter, a
    characteristic or the choice of a model may use. `end_date` is the next formation date: None until the
    data reaches it, and other than `due_date` where the data skips days.
    """

    formation_date: date
    due_date: date
    end_date: date | None
    is_early: bool

    def ended_before(self, day: date) -> bool:
        """Whether both the promised and the actual end precede `day`, so that a model may learn from it."""
        return self.end_date is not None and max(self.end_date, self.due_date) < day


def holding_periods(
    calendar: Calendar, horizon: Horizon, data_days: Collection[date], first: date, last: date
) -> list[Period]:
    """The periods formed from `first` to `last`. Only those that also end by `last` have an end.

    A session that was not scheduled is no formation date, since the day before it has been taken for one by then.
    """
    if not data_days:
        return []
    calendar, newest = calendar.scheduled, max(data_days)
    margin = timedelta(days=70)
    closes = _closing_days(horizon, calendar.between(first - margin, last + margin))
    formed = []
    for previous, close, due in zip(closes, closes[1:], closes[2:], strict=False):
        # Data that stops short of the close has not skipped it: that period is still arriving.
        candidates = [calendar.last_trading_day(close, back) for back in range(MAX_DAYS_EARLY + 1) if close <= newest]
        day = next((day for day in candidates if day > previous and day in data_days), None)
        if day and first <= day <= last:
            formed.append((day, due, day != close))
    ends = [day for day, _, _ in formed[1:]]
    return [Period(day, due, end, is_early) for (day, due, is_early), end in zip_longest(formed, ends)]


def _closing_days(horizon: Horizon, days: list[date]) -> list[date]:
    """The last trading day of each month or week."""

    def label(day: date) -> tuple[int, int]:
        return (day.year, day.month) if horizon == "month" else day.isocalendar()[:2]

    return [day for day, following in pairwise(days) if label(day) != label(following)]
