"""Least squares, the penalized regressions and PLS. Each is solved from cross-products."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from optuna.distributions import FloatDistribution, IntDistribution
from sklearn.cross_decomposition import PLSRegression

from optret_assets.errors import OptretError
from optret_assets.models.estimator import Parameters, Search
from optret_assets.models.linear import paths
from optret_assets.models.linear.paths import StandIn
from optret_assets.models.panel import Vector
from optret_assets.models.tuning import Space
from optret_assets.studies.iv_panel.learner import Prepared
from optret_assets.studies.iv_panel.line import Line
from optret_assets.studies.iv_panel.terms import FIXED, INTERCEPT, available, independent

PENALTIES = FloatDistribution(1e-6, 1, log=True)  # per row, as in scikit-learn's ElasticNet
FIRST_PENALTIES = (1e-4, 1e-3, 1e-2, 1e-1)


class Linear:
    """A fit is a `Line`."""

    def candidates(self, predictors: int) -> tuple[Space, Sequence[Parameters]]:
        return {}, ()

    def predict(self, fitted: bytes, rows: Prepared, threads: int) -> Vector:
        return Line.read(fitted).predict(rows)


@dataclass(frozen=True)
class LeastSquares(Linear):
    """On the terms of that name."""

    name: str

    def fit(self, rows: Prepared, parameters: Parameters, search: Search) -> bytes:
        terms, sums = independent(available(FIXED[self.name], rows.panel), rows.panel, rows.target)
        return Line(terms, np.linalg.solve(sums[:-1, :-1], sums[:-1, -1]).tolist()).written()


@dataclass(frozen=True)
class Penalized(Linear):
    """`l1_ratio` is 0 for ridge and 1 for the lasso. The elastic net tunes it."""

    l1_ratio: float | None

    def candidates(self, predictors: int) -> tuple[Space, Sequence[Parameters]]:
        if self.l1_ratio is not None:
            return {"alpha": PENALTIES}, [{"alpha": alpha} for alpha in FIRST_PENALTIES]
        space = {"alpha": PENALTIES, "l1_ratio": FloatDistribution(0.05, 0.95)}
        return space, [{"alpha": alpha, "l1_ratio": 0.5} for alpha in FIRST_PENALTIES]

    def fit(self, rows: Prepared, parameters: Parameters, search: Search) -> bytes:
        data, alpha = StandIn.of(rows.products), parameters["alpha"]
        if self.l1_ratio == 0:
            path = paths.ridge(data, np.array([alpha, alpha]))  # for one target, scikit-learn drops an axis
        else:
            path = paths.elastic_net(data, np.array([alpha]), self.l1_ratio or parameters["l1_ratio"])
        for _, slopes in path:
            return _through_means(rows, slopes)
        raise OptretError(
            f"A penalized regression did not converge at {parameters}.",
            "Choose another `seed` under [models], or leave the model out of `models` under [studies.iv-panel].",
        )


class PartialLeastSquares(Linear):
    """The principal components keep their variances: standardized, one factor would already be least squares."""

    def candidates(self, predictors: int) -> tuple[Space, Sequence[Parameters]]:
        return {"components": IntDistribution(1, predictors)}, [{"components": n + 1} for n in range(predictors)]

    def fit(self, rows: Prepared, parameters: Parameters, search: Search) -> bytes:
        data, count = StandIn.of(rows.products), min(parameters["components"], len(rows.panel.names))
        return _through_means(rows, PLSRegression(count, scale=False).fit(data.x, data.y).coef_[0])


def _through_means(rows: Prepared, slopes: Vector) -> bytes:
    means, terms = rows.products.means, [INTERCEPT, *((name,) for name in rows.panel.names)]
    return Line(terms, [float(means[0] - means[1:] @ slopes), *slopes.tolist()]).written()


LEARNERS = {
    "ols": LeastSquares("ols"),
    "ols_interactions": LeastSquares("ols_interactions"),
    "ridge": Penalized(0),
    "lasso": Penalized(1),
    "enet": Penalized(None),
    "pls": PartialLeastSquares(),
}
