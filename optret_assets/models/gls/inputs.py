"""What the members see of a contract: its standardized features, their distances, and its typical return."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from optret_assets.models.panel import Matrix, Panel, Vector
from optret_assets.models.sample import Sample

WIDEST = 4.0  # standard deviations
SPREAD = 0.6  # about that of a rank from -1 to 1, which the stocks' features keep
DISTANCE_WEIGHT = 2  # which gives a distance from the stock's mean about that spread too
SCALE_ROWS = 100_000
WIDEST_LOG_SCALE = 3.0


@dataclass(frozen=True)
class Inputs:
    """All that is estimated from the training rows before a member is fitted.

    A contract's *scale* is its typical absolute return. Its log is that of `usual_return` plus a term for each of the
    contract's own features: `slopes` times the feature, and `bends` times its square, less `offsets`.
    """

    centres: list[float]
    deviations: list[float]
    usual_return: float
    slopes: list[float]
    bends: list[float]
    offsets: list[float]

    @classmethod
    def estimated(cls, train: Sample, seed: int) -> "Inputs":
        from sklearn.linear_model import GammaRegressor

        some = train.draw(SCALE_ROWS, seed)
        known = np.ma.masked_invalid(some.panel.contracts.astype(np.float64))
        centres, deviations = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        deviations = np.where(deviations > 1e-6, deviations, 1)
        own = _standardized(some.panel.contracts, centres.tolist(), deviations.tolist()).astype(np.float64)
        sizes = np.abs(some.target)
        usual = float(sizes.mean()) or 1.0
        # The constant keeps returns of zero inside the distribution, and the penalty steadies a fit on few rows.
        with threadpool_limits(1):
            line = GammaRegressor(alpha=100 / len(sizes), solver="newton-cholesky")
            line.fit(np.column_stack([np.ones(len(own)), own, own**2]), sizes / usual + 0.02)
        slopes, bends = np.split(line.coef_[1:], 2)
        offsets = (slopes * own + bends * own**2).mean(axis=0)
        typical = usual * float(np.exp(line.intercept_ + line.coef_[0] + offsets.sum()))
        return cls(centres.tolist(), deviations.tolist(), typical, slopes.tolist(), bends.tolist(), offsets.tolist())

    def of(self, panel: Panel) -> tuple[Panel, Vector]:
        """The panel with its contract features and then their distances from the stock's means, and each log scale."""
        width = panel.contracts.shape[1]
        contracts, log_scale = np.empty((len(panel), 2 * width), np.float32), np.empty(len(panel))
        sums = np.zeros((len(panel.stocks), width))
        for batch in panel.batches():
            own = contracts[batch, :width] = _standardized(panel.contracts[batch], self.centres, self.deviations)
            log_scale[batch] = self.scale_terms(own).sum(axis=1)
            starts = np.flatnonzero(np.diff(panel.stock_row[batch], prepend=-1))
            np.add.at(sums, panel.stock_row[batch][starts], np.add.reduceat(own, starts, dtype=np.float64))
        means = sums / np.maximum(np.bincount(panel.stock_row, minlength=len(sums)), 1)[:, None]
        for batch in panel.batches():
            contracts[batch, width:] = DISTANCE_WEIGHT * (contracts[batch, :width] - means[panel.stock_row[batch]])
        own_names = panel.names[:width]
        names = [*own_names, *(f"{name}__distance" for name in own_names), *panel.names[width:]]
        seen = Panel(names, contracts, panel.stocks, panel.stock_row)
        return seen, np.clip(log_scale, -WIDEST_LOG_SCALE, WIDEST_LOG_SCALE)

    def scale_terms(self, standardized: Matrix) -> Vector:
        """Each feature's part of the log scale."""
        terms: Vector = (np.array(self.slopes) + np.array(self.bends) * standardized) * standardized - self.offsets
        return terms


def _standardized(values: Matrix, centres: list[float], deviations: list[float]) -> Matrix:
    """A missing value gets the centre."""
    scores = np.clip((values - np.array(centres, np.float32)) / np.array(deviations, np.float32), -WIDEST, WIDEST)
    standardized: Matrix = np.nan_to_num(scores * np.float32(SPREAD), copy=False)
    return standardized
