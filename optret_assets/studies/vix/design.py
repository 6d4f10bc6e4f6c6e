"""The three feature sets, as arrays over days and tenors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from optret_assets.settings.studies.vix import FeatureSet

Array = NDArray[np.float64]

TENORS = 6
OTHER_MARKETS = ("ln_spy", "ln_tlt")
SIMPLE = ("ln_vix", *OTHER_MARKETS, "ln_v", "roll")
TERM_STRUCTURE = (*SIMPLE, "mu", *(f"delta_roll{tenor}" for tenor in range(1, TENORS)))
WINDOWS = (5, 20, 60)
MOMENTS = ("mean", "std", "skew", "kurt")
WITH_RATIO = ("ln_v", "roll", "mu")


@dataclass(frozen=True)
class Design:
    """`values` is indexed by day, tenor and feature. A day's `labels` are the returns to the next close."""

    days: pd.DatetimeIndex
    names: list[str]
    values: Array
    labels: Array

    @cached_property
    def is_complete(self) -> NDArray[np.bool_]:
        """By day: whether it has every feature of every tenor. Only such a day is forecast or learned from."""
        return np.asarray(np.isfinite(self.values).all(axis=(1, 2)))

    def labelled(self, days: range) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The day and the tenor of each row in `days` that a model can learn from."""
        day, tenor = np.nonzero(self.is_complete[days, None] & np.isfinite(self.labels[days]))
        return day + days.start, tenor

    def sample(self, days: range) -> tuple[Array, Array]:
        """The features and the labels of those rows."""
        rows = self.labelled(days)
        return self.values[rows], self.labels[rows]


def by_tenor(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """One column of a table by date and tenor, with a row for each date and a column for each tenor."""
    return rows.pivot(index="date", columns="tenor", values=column).astype(float)


def design(features: pd.DataFrame, feature_set: FeatureSet, with_other_markets: bool = True) -> Design:
    """From rows of `vix_features`, which has every trading day."""
    names = SIMPLE if feature_set == "simple" else TERM_STRUCTURE
    columns = {name: by_tenor(features, name) for name in names if with_other_markets or name not in OTHER_MARKETS}
    if feature_set == "derivations":
        columns |= _derivations(columns)
    labels = by_tenor(features, "ret").shift(-1)
    values = np.stack([column.to_numpy() for column in columns.values()], axis=-1)
    values[~np.isfinite(values)] = np.nan
    return Design(pd.DatetimeIndex(labels.index), list(columns), values, labels.to_numpy())


def _derivations(columns: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The windows include the day itself, and skip missing values. The paper calls mean over std a z-score."""
    derived: dict[str, pd.DataFrame] = {}
    for name, column in columns.items():
        for days in WINDOWS:
            window = column.rolling(days, min_periods=1)
            moments = {moment: getattr(window, moment)() for moment in MOMENTS}
            if name in WITH_RATIO:
                moments["z"] = moments["mean"] / moments["std"]
            derived |= {f"{name}_{moment}{days}": values for moment, values in moments.items()}
    return derived
