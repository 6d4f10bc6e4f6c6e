"""The five linear estimators and their grids. They are fitted and scored without reading a row of the panel."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from optret_assets.models.estimator import Search, Trial
from optret_assets.models.linear import paths
from optret_assets.models.linear.paths import Path, StandIn
from optret_assets.models.panel import Panel, Vector
from optret_assets.models.sample import Sample
from optret_assets.settings.models import Effort

# `paper` spreads the paper's 256 trials evenly over its space, which suits 12 million rows. Smaller samples need a
# heavier L2 penalty, so the other efforts go further. An elastic net's entry pairs each L1 ratio with its penalties.
RIDGE: dict[Effort, Vector] = {
    "quick": np.logspace(-6, 2, 65),
    "standard": np.logspace(-6, 2, 65),
    "paper": np.logspace(-6, -2, 256),
}
LASSO: dict[Effort, Vector] = {
    "quick": np.logspace(-5, -2, 49),
    "standard": np.logspace(-6, -2, 65),
    "paper": np.logspace(-6, -2, 256),
}
ELASTIC_NET: dict[Effort, dict[float, Vector]] = {
    "quick": {ratio: np.logspace(-5, -2, 25) / ratio for ratio in (0.1, 0.01)},
    "standard": {ratio: np.logspace(-6, -2, 33) / ratio for ratio in (0.5, 0.1, 0.01, 0.001)},
    "paper": {(index + 0.5) / 16: np.logspace(-6, -2, 16) for index in range(16)},
}


@dataclass(frozen=True)
class Linear:
    """A fit is JSON: an `intercept`, and `slopes` in the order of the features."""

    path: Callable[[StandIn, Effort], Path]

    def search(self, train: Sample, validation: Sample, search: Search) -> list[Trial]:
        trials, means = [], train.products.means
        # A threaded BLAS adds in an order that depends on the number of threads.
        with threadpool_limits(1, "blas"):
            for parameters, slopes in self.path(StandIn.of(train.products), search.effort):
                intercept = float(means[0] - means[1:] @ slopes)
                fitted = json.dumps({"intercept": intercept, "slopes": slopes.tolist()}).encode()
                trials.append(Trial(parameters, validation.products.mse(intercept, slopes), fitted))
        return trials

    def predict(self, fitted: bytes, panel: Panel, threads: int) -> Vector:
        fit = json.loads(fitted)
        own, shared = np.split(np.array(fit["slopes"]), [panel.contracts.shape[1]])
        per_stock = fit["intercept"] + np.einsum("ij,j->i", panel.stocks, shared)
        forecasts: Vector = np.einsum("ij,j->i", panel.contracts, own) + per_stock[panel.stock_row]
        return forecasts


def _elastic_nets(data: StandIn, effort: Effort) -> Path:
    for l1_ratio, alphas in ELASTIC_NET[effort].items():
        yield from paths.elastic_net(data, alphas, l1_ratio)


ESTIMATORS = {
    "ridge": Linear(lambda data, effort: paths.ridge(data, RIDGE[effort])),
    "lasso": Linear(lambda data, effort: paths.elastic_net(data, LASSO[effort], 1)),
    "enet": Linear(_elastic_nets),
    "pcr": Linear(lambda data, effort: paths.principal_components(data)),
    "pls": Linear(lambda data, effort: paths.partial_least_squares(data)),
}
