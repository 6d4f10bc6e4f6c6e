"""From a day's six forecasts to weights."""

from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from optret_assets.errors import OptretError
from optret_assets.studies.vix.design import TENORS, Array

SPAN, SAMPLE_DAYS = 20, 60
MAX_WEIGHT, MAX_GROSS, MAX_NET = 1, 3, 2
MAX_DAILY_VOLATILITY = 0.30 / 252**0.5
PERCENT = 100  # the solver's tolerances suit numbers near one


def long_short(forecasts: Array) -> Array:
    """By day: a half on the highest forecast, less a half on the lowest. Ties share it, so equal forecasts are flat."""
    highest, lowest = (forecasts == extreme(forecasts, axis=1, keepdims=True) for extreme in (np.max, np.min))
    long, short = (chosen / np.maximum(chosen.sum(axis=1, keepdims=True), 1) for chosen in (highest, lowest))
    weights: Array = (long - short) / 2
    return weights


def covariances(returns: pd.DataFrame, kind: str) -> Array:
    """A matrix for each day, from the returns up to and including its own. It is NaN until there are enough."""
    window = returns.ewm(span=SPAN) if kind == "weighted" else returns.rolling(SAMPLE_DAYS, SAMPLE_DAYS // 2)
    return window.cov().to_numpy().reshape(-1, TENORS, TENORS)


class MeanVariance:
    """The paper's C-MVO, its equation 16. The problem is compiled once, and solved for each day."""

    def __init__(self, risk_aversion: float) -> None:
        cp: Any = import_module("cvxpy")  # slow to load, and its functions have no types

        self._weights = weights = cp.Variable(TENORS)
        self._expected, self._root = cp.Parameter(TENORS), cp.Parameter((TENORS, TENORS))
        risks = self._root @ weights
        self._problem = cp.Problem(
            cp.Maximize(self._expected @ weights - risk_aversion / PERCENT * cp.sum_squares(risks)),
            [
                cp.abs(weights) <= MAX_WEIGHT,
                cp.norm1(weights) <= MAX_GROSS,
                cp.abs(cp.sum(weights)) <= MAX_NET,
                cp.norm(risks) <= PERCENT * MAX_DAILY_VOLATILITY,
            ],
        )

    def weights(self, forecasts: Array, covariance: Array) -> Array:
        """For one day. They are zero without forecasts or a covariance."""
        from cvxpy import SolverError

        if not (np.isfinite(forecasts).all() and np.isfinite(covariance).all()):
            return np.zeros(TENORS)
        # Not Cholesky's root: the matrix is singular at first, and can be indefinite where returns are missing.
        variances, directions = np.linalg.eigh(covariance)
        self._root.value = PERCENT * (directions * np.sqrt(variances.clip(0))).T
        self._expected.value = PERCENT * forecasts
        try:
            self._problem.solve(solver="CLARABEL", warm_start=False)
            is_solved = self._weights.value is not None
        except SolverError:
            is_solved = False
        if not is_solved:
            raise OptretError(
                f"No portfolio was found for forecasts of up to {np.abs(forecasts).max():.3g} a day and a daily "
                f"volatility of {variances.max() ** 0.5:.3g}.",
                "Look in `vix_features` for a price or a return in the wrong unit.",
            )
        return np.asarray(self._weights.value, dtype=np.float64)
