"""Restricted maximum likelihood for one grouping factor, from each group's cross-products.

The model is y = X b + Z u + e, where a group's u has the covariance s2 L L' and e the variance s2. Given L, both b and
s2 have closed forms, so only L is searched for. No step reads a row, and a singular L is no special case.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from optret_assets.models.panel import Vector

MOST_GRADIENT = 1e-3  # of the deviance per group, at a point that counts as the optimum
EXACT_FIT = 1e-12  # a residual sum of squares under this share of the target's is rounding


@dataclass(frozen=True)
class Sums:
    """With W = [X y]: `ww` is W'W over all `rows`, and `zz` and `zw` hold Z'Z and Z'W for each group."""

    rows: int
    ww: Vector
    zz: Vector
    zw: Vector


@dataclass(frozen=True)
class Estimate:
    """The fit at one L. `effects` has each group's expected u; `gradient` is that of `deviance` in L."""

    coefficients: Vector
    effects: Vector
    covariance: Vector
    residual_variance: float
    deviance: float
    gradient: Vector


def reml(sums: Sums) -> Estimate | None:
    """The best fit; None if the search does not reach it."""
    groups, size = sums.zz.shape[:2]
    lower = np.tril_indices(size)

    def at(values: Vector) -> Estimate:
        root = np.zeros((size, size))
        root[lower] = values
        return _estimate(sums, root)

    def objective(values: Vector) -> tuple[float, Vector]:
        estimate = at(values)
        return estimate.deviance / groups, estimate.gradient[lower] / groups

    found = minimize(objective, np.eye(size)[lower], jac=True, method="BFGS", options={"gtol": 1e-7})
    return at(found.x) if np.abs(found.jac).max() < MOST_GRADIENT else None


def _estimate(sums: Sums, root: Vector) -> Estimate:
    # By Woodbury's identity, the inverse of a group's V = I + Z L L' Z' is I - Z `shrinkage` Z'.
    inner = np.eye(len(root)) + root.T @ sums.zz @ root
    shrinkage = root @ np.linalg.inv(inner) @ root.T
    shrunk = shrinkage @ sums.zw
    wvw = sums.ww - np.tensordot(sums.zw, shrunk, ([0, 1], [0, 1]))
    zvw, zvz = sums.zw - sums.zz @ shrunk, sums.zz - sums.zz @ shrinkage @ sums.zz

    xvx, freedom = wvw[:-1, :-1], sums.rows - len(wvw) + 1
    coefficients = np.asarray(np.linalg.solve(xvx, wvw[:-1, -1]), float)
    to_residual = np.append(-coefficients, 1)
    squares = max(wvw[-1] @ to_residual, EXACT_FIT * sums.ww[-1, -1])
    deviance = np.linalg.slogdet(inner)[1].sum() + np.linalg.slogdet(xvx)[1] + freedom * np.log(squares)

    zvx, zvr = zvw[:, :, :-1], zvw @ to_residual
    explained = np.tensordot(zvx @ np.linalg.inv(xvx), zvx, ([0, 2], [0, 2]))
    gradient = 2 * (zvz.sum(axis=0) - explained - freedom / squares * zvr.T @ zvr) @ root
    variance = float(squares / freedom)
    return Estimate(coefficients, shrunk @ to_residual, variance * root @ root.T, variance, float(deviance), gradient)
