"""Ridge regression, solved for every penalty at once from the panel's cross-products."""

import json
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import mean_squared_error
from threadpoolctl import threadpool_limits

from optret_assets.config import Effort
from optret_assets.models.estimator import Search, Trial
from optret_assets.models.panel import Panel, Sample, Vector

# The penalty is per row: scikit-learn's alpha divided by the number of rows. The paper's range suits its 12
# million rows. Smaller samples need more shrinkage, so the other efforts go further.
PENALTIES: dict[Effort, Vector] = {
    "quick": np.logspace(-6, 2, 33),
    "standard": np.logspace(-6, 2, 65),
    "paper": np.logspace(-6, -2, 256),
}


@dataclass(frozen=True)
class Moments:
    """Means and covariances of the features `x` and the target `y`."""

    mean_x: Vector
    mean_y: float
    xx: Vector
    xy: Vector

    @classmethod
    def of(cls, sample: Sample) -> "Moments":
        """Add up each stock's contracts first, so that the wide stock block is multiplied once per stock."""
        panel, rows = sample.panel, len(sample.panel)
        width = panel.contracts.shape[1]
        # `narrow` is a contract's own features, then 1, then the target.
        own = np.zeros((width + 2, width + 2))
        per_stock = np.zeros((len(panel.stocks), width + 2))
        for batch in panel.batches():
            target = sample.target[batch]
            narrow = np.column_stack([panel.contracts[batch], np.ones(len(target)), target])
            own += narrow.T @ narrow
            np.add.at(per_stock, panel.stock_row[batch], narrow)
        stocks = panel.stocks.astype(np.float64)
        mixed = stocks.T @ per_stock
        shared = stocks.T @ (stocks * per_stock[:, [width]])

        with_narrow = np.vstack([own[:width], mixed]) / rows
        xx = np.hstack([with_narrow[:, :width], np.vstack([mixed[:, :width].T, shared]) / rows])
        mean_x, mean_y = with_narrow[:, width], own[width, width + 1] / rows
        return cls(mean_x, mean_y, xx - np.outer(mean_x, mean_x), with_narrow[:, width + 1] - mean_x * mean_y)


class Ridge:
    """Least squares with an L2 penalty on the slopes."""

    def search(self, train: Sample, validation: Sample, search: Search) -> list[Trial]:
        # A threaded BLAS adds in an order that depends on the number of threads.
        with threadpool_limits(1):
            moments = Moments.of(train)
            eigenvalues, vectors = np.linalg.eigh(moments.xx)
        trials = []
        for alpha in PENALTIES[search.effort]:
            slopes = (vectors * ((vectors.T * moments.xy).sum(1) / (eigenvalues + alpha))).sum(1)
            fit = {"intercept": moments.mean_y - (moments.mean_x * slopes).sum(), "slopes": slopes.tolist()}
            fitted = json.dumps(fit).encode()
            error = mean_squared_error(validation.target, self.predict(fitted, validation.panel, search.threads))
            trials.append(Trial({"alpha": float(alpha)}, float(error), fitted))
        return trials

    def predict(self, fitted: bytes, panel: Panel, threads: int) -> Vector:
        fit = json.loads(fitted)
        own, shared = np.split(np.array(fit["slopes"]), [panel.contracts.shape[1]])
        per_stock = fit["intercept"] + np.einsum("ij,j->i", panel.stocks, shared)
        forecasts: Vector = np.einsum("ij,j->i", panel.contracts, own) + per_stock[panel.stock_row]
        return forecasts
