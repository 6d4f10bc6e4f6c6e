"""The split into training and validation dates, and the folds within training on which settings are chosen."""

import math
from collections.abc import Sequence
from datetime import date
from fractions import Fraction
from itertools import pairwise

import pandas as pd

from optret_assets.errors import OptretError
from optret_assets.models.fitting import MIN_ROWS
from optret_assets.studies.iv_panel.names import DATE

FOLDS = 3
MIN_TRAINING_DATES = 2 * (FOLDS + 1)


def training_dates(rows_by_date: Sequence[tuple[date, int]], share: float) -> list[date]:
    """That share of the dates, rounded down, from the start. Raises if they are too few to tune on."""
    dates = [day for day, _ in rows_by_date]
    exact = Fraction(str(share))  # as floats, 0.57 of 100 is under 57
    count = math.floor(exact * len(dates))
    if count < MIN_TRAINING_DATES:
        span = f" ({dates[0]} to {dates[-1]})" if dates else ""
        raise OptretError(
            f"Too little history: the panel has {len(dates)} dates with an implied volatility{span}, and "
            f"train_share = {share} needs {math.ceil(MIN_TRAINING_DATES / exact)}.",
            "Add dates. A panel from quotes starts only once the first of `realized_days` has passed, so a shorter "
            "window under [studies.iv-panel] adds some too.",
        )
    first_block = rows_by_date[: _edges(count)[1]]
    if (rows := sum(rows for _, rows in first_block)) < MIN_ROWS:
        raise OptretError(
            f"Too few rows: the first fold would learn from the {rows} up to {first_block[-1][0]}, and a model "
            f"needs {MIN_ROWS}.",
            "Add assets or dates.",
        )
    return dates[:count]


def folds(train: pd.DataFrame) -> list[tuple[slice, slice]]:
    """Of rows in order of date: each fold learns from all the blocks of dates before the one that it is scored on."""
    dates = train[DATE].unique()
    starts = [int(train[DATE].searchsorted(dates[edge])) for edge in _edges(len(dates))[1:-1]]
    return [(slice(0, start), slice(start, stop)) for start, stop in pairwise([*starts, len(train)])]


def _edges(dates: int) -> list[int]:
    return [dates * block // (FOLDS + 1) for block in range(FOLDS + 2)]
