"""Asking for some days of a ticker in few requests, and finding how far back the plan reaches."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import date

import pandas as pd

from optret_assets.market.calendar import NYSE
from optret_assets.sources.thetadata.endpoints import Endpoint
from optret_assets.sources.thetadata.terminal import NotInPlanError, RefusedError, Terminal

LONGEST_DELAY = 2  # trading days by which a plan may hold back the newest reports


@dataclass(frozen=True)
class Answer:
    """`days` are those for which the terminal gave rows, or said that it has none."""

    rows: pd.DataFrame
    days: set[date]


@dataclass(frozen=True)
class Limit:
    """The first day that the plan has of an endpoint, or None if it has none, and the terminal's words for that."""

    first: date | None
    words: str


class History:
    """What the terminal has up to the day `newest`. It notes the plan's `limits` as it meets them."""

    def __init__(self, terminal: Terminal, newest: date) -> None:
        self._terminal = terminal
        self._surely_released = NYSE.last_trading_day(newest, back=LONGEST_DELAY)
        self._day_by_day: set[Endpoint] = set()
        self.limits: dict[Endpoint, Limit] = {}

    def in_plan(self, endpoint: Endpoint, days: list[date]) -> list[date]:
        """As far as is known by now."""
        limit = self.limits.get(endpoint)
        return [day for day in days if not limit or (limit.first and day >= limit.first)]

    def fetch(self, endpoint: Endpoint, ticker: str, days: list[date]) -> Answer:
        """Those days, which are in order and of one month. Raises a `RefusedError` if even one day is refused."""
        days = self.in_plan(endpoint, days)
        if not days or (days[1:] and endpoint in self._day_by_day):
            return self._each_day(endpoint, ticker, days)
        try:
            rows = endpoint.rows(self._terminal, ticker, days)
        except NotInPlanError as error:
            if endpoint not in self.limits and self._find_limit(endpoint, ticker, days[0], str(error)):
                return self.fetch(endpoint, ticker, days)
            # Then it is the newest day, which the plan gives later.
            return self._each_day(endpoint, ticker, days if days[1:] else [])
        except RefusedError:
            if not days[1:]:
                raise
            answer = self._each_day(endpoint, ticker, days)
            self._day_by_day.add(endpoint)
            return answer
        if rows.empty or not days[1:]:
            return Answer(rows, set(days))
        # The days that a reply lacks are asked for alone, in case it covers only a part of its span.
        present = set(rows["date"].unique())
        rest = self._each_day(endpoint, ticker, [day for day in days if day not in present])
        return Answer(pd.concat([rows, rest.rows]), present | rest.days)

    def _each_day(self, endpoint: Endpoint, ticker: str, days: list[date]) -> Answer:
        answers = [self.fetch(endpoint, ticker, [day]) for day in days]
        rows = pd.concat([endpoint.empty, *(answer.rows for answer in answers)])
        return Answer(rows, {day for answer in answers for day in answer.days})

    def _find_limit(self, endpoint: Endpoint, ticker: str, oldest: date, words: str) -> bool:
        """Whether the plan begins after `oldest`. Its first day is found by bisection, a request for each step."""

        def is_allowed(day: date) -> bool:
            try:
                endpoint.rows(self._terminal, ticker, [day])
            except NotInPlanError:
                return False
            return True

        if not is_allowed(self._surely_released):
            self.limits[endpoint] = Limit(None, words)
        elif oldest < self._surely_released and not is_allowed(oldest):
            days = NYSE.between(oldest, self._surely_released)
            self.limits[endpoint] = Limit(days[bisect_left(days, True, 1, len(days) - 1, key=is_allowed)], words)
        return endpoint in self.limits
