"""The walk-forward: when testing starts, and what each fit may see."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from optret_assets.errors import OptretError
from optret_assets.months import first_day

VALIDATION_DAYS = 128
MIN_TRAIN_DAYS = 250
PAPERS_FIRST_YEAR = 2011


@dataclass(frozen=True)
class Window:
    """The fit that is first used on the day `start`. Days are positions in the trading calendar."""

    start: int

    @property
    def train(self) -> range:
        return range(self.start - VALIDATION_DAYS)

    @property
    def validation(self) -> range:
        """Less its last day, whose return ends on the day `start`."""
        return range(self.start - VALIDATION_DAYS, self.start - 1)


def windows(is_test: "pd.Series[bool]", every: int, year: int) -> list[Window]:
    """Those that start in that year. `is_test` has a value for each trading day."""
    tested = is_test.to_numpy().nonzero()[0]
    return [Window(int(start)) for start in tested[::every] if is_test.index[start].year == year]


def first_test_day(days: list[date], usable: set[date], month: str | None) -> date:
    """The start of `month`; or else of the paper's first test year, or of the first month with enough history.

    `days` are the trading days up to the last one with features. The `usable` ones have features and returns.
    """
    learned = [position for position, day in enumerate(days) if day in usable]
    ready = learned[MIN_TRAIN_DAYS - 1] + 1 + VALIDATION_DAYS if len(learned) >= MIN_TRAIN_DAYS else len(days)
    need = f"The first model needs {MIN_TRAIN_DAYS} such days to train on, and {VALIDATION_DAYS} more to validate on."
    starts = [days[at] for at in range(ready, len(days)) if days[at].month != days[at - 1].month]
    if not starts:
        raise OptretError(
            f"Too little history: {len(learned):,} of {len(days):,} trading days have features and next-day returns "
            f"for all six tenors. {need} Testing starts with the month after that.",
            "Add data, and check that the files under [studies.vix] cover the same days.",
        )
    choice = f"between {starts[0]:%Y-%m} and {starts[-1]:%Y-%m}"
    if month:
        if chosen := [day for day in starts if day.replace(day=1) == first_day(month)]:
            return chosen[0]
        raise OptretError(
            f"first_test_month = {month} has too little history before it, or lies after the data's end.",
            f"Set it {choice} under [studies.vix], or remove it.",
        )
    papers = [day for day in starts if (day.year, day.month) == (PAPERS_FIRST_YEAR, 1)]
    return papers[0] if papers and days[-1].year > PAPERS_FIRST_YEAR else starts[0]
