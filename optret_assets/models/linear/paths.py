"""Each linear model's slopes for a whole grid of settings.

Every one of these fits depends on the data only through its covariances. scikit-learn is therefore given a stand-in
of a few hundred rows with exactly the sample's covariances, and returns the fit that it would find on all the rows.
Penalties are per row, as in scikit-learn's `ElasticNet` and `SGDRegressor`; its `Ridge` takes them times the rows.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, Ridge, enet_path

from optret_assets.models.estimator import Parameters
from optret_assets.models.panel import Vector
from optret_assets.models.products import CrossProducts

Path = Iterator[tuple[Parameters, Vector]]
MOST_COMPONENTS = 6
DUALITY_GAP = 1e-11  # as a share of the target's variance
SWEEPS, MOST_ROUNDS = 10, 200
JITTER = 1e-12  # lets a step be solved for where two features are the same


@dataclass(frozen=True)
class StandIn:
    """Rows with a mean of zero and the covariances of a sample."""

    x: Vector
    y: Vector

    @classmethod
    def of(cls, products: CrossProducts) -> "StandIn":
        variances, directions = np.linalg.eigh(products.covariances)
        is_real = variances > variances[-1] * len(variances) * np.finfo(float).eps
        root = (directions[:, is_real] * np.sqrt(variances[is_real] * is_real.sum())).T
        rows = np.vstack([root, -root])
        return cls(np.asfortranarray(rows[:, 1:]), np.ascontiguousarray(rows[:, 0]))

    @property
    def components(self) -> range:
        return range(1, min(MOST_COMPONENTS, int(np.linalg.matrix_rank(self.x))) + 1)


def ridge(data: StandIn, alphas: Vector) -> Path:
    """One singular value decomposition serves every penalty."""
    targets = np.tile(data.y[:, None], len(alphas))
    slopes = Ridge(alphas * len(data.y), fit_intercept=False, solver="svd").fit(data.x, targets).coef_
    return (({"alpha": float(alpha)}, row) for alpha, row in zip(alphas, slopes, strict=True))


def elastic_net(data: StandIn, alphas: Vector, l1_ratio: float) -> Path:
    """From the largest penalty down, each fit starting from the last. Only fits that converge are trials."""
    gram, xy, slopes = np.ascontiguousarray(data.x.T @ data.x), data.x.T @ data.y, np.zeros(data.x.shape[1])
    options = {"precompute": gram, "Xy": xy, "tol": DUALITY_GAP, "max_iter": SWEEPS, "check_input": False}
    for alpha in np.sort(alphas)[::-1]:
        l1, l2 = len(data.y) * alpha * np.array([l1_ratio, 1 - l1_ratio])
        for _ in range(MOST_ROUNDS):
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                _, found, _, [sweeps] = enet_path(
                    data.x, data.y, l1_ratio=l1_ratio, alphas=[alpha], coef_init=slopes, return_n_iter=True, **options
                )
            slopes = found[:, 0].copy()
            if sweeps < SWEEPS:
                yield {"alpha": float(alpha), **({"l1_ratio": float(l1_ratio)} if l1_ratio < 1 else {})}, found[:, 0]
                break
            _solve_for_signs(slopes, gram, xy, l1, l2)


def _solve_for_signs(slopes: Vector, gram: Vector, xy: Vector, l1: float, l2: float) -> None:
    """Move the slopes to the best that have the same signs or are zero.

    Coordinate descent soon finds the signs, but then crawls where features are nearly collinear, as many here are.
    """
    while len(active := np.flatnonzero(slopes)):
        now, curvature = slopes[active], gram[np.ix_(active, active)]
        downhill = xy[active] - curvature @ now - l2 * now - l1 * np.sign(now)
        step = np.linalg.solve(curvature + (l2 + JITTER * gram.max()) * np.eye(len(active)), downhill)
        room = np.divide(-now, step, out=np.full(len(now), np.inf), where=now * step < 0)
        slopes[active] += min(room.min(), 1) * step
        if room.min() >= 1:
            return
        slopes[active[room.argmin()]] = 0


def principal_components(data: StandIn) -> Path:
    """Least squares on the leading components of the features."""
    directions = PCA(svd_solver="full").fit(data.x).components_
    for count in data.components:
        fit = LinearRegression(fit_intercept=False).fit(data.x @ directions[:count].T, data.y)
        yield {"components": count}, fit.coef_ @ directions[:count]


def partial_least_squares(data: StandIn) -> Path:
    """On standardized features, which is scikit-learn's default."""
    for count in data.components:
        yield {"components": count}, PLSRegression(count).fit(data.x, data.y).coef_[0]
