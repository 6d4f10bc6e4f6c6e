"""Choosing a model's setting on time-ordered folds, and fitting it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from optret_assets.models.estimator import Parameters, Search, Trial
from optret_assets.models.panel import Vector, draw_rows
from optret_assets.settings.models import Effort
from optret_assets.settings.studies.iv_models import MODELS, Family
from optret_assets.studies.iv_panel.learner import Prepared, learner
from optret_assets.studies.iv_panel.preparation import Preparation
from optret_assets.studies.iv_panel.splits import folds

# By effort, the settings that are tried, and the most rows that each fold learns from and is scored on.
TRIALS: dict[Family, dict[Effort, int]] = {
    "linear": {"quick": 12, "standard": 30, "paper": 60},
    "nonlinear": {"quick": 5, "standard": 15, "paper": 40},
}
FOLD_ROWS: dict[Effort, int | None] = {"quick": 50_000, "standard": 250_000, "paper": None}
REACH = 2  # an estimate stays between the training target's least over this and its greatest times this


@dataclass(frozen=True)
class Fit:
    """A fitted model, with all that it needs to estimate other rows. `lowest` and `highest` limit its estimates."""

    name: str
    preparation: Preparation
    fitted: bytes
    lowest: float
    highest: float

    @classmethod
    def of(cls, name: str, preparation: Preparation, rows: Prepared, parameters: Parameters, search: Search) -> "Fit":
        with threadpool_limits(1, "blas"):  # a threaded BLAS adds in an order that depends on the number of threads
            fitted = learner(name).fit(rows, parameters, search)
        lowest, highest = np.exp([rows.target.min(), rows.target.max()])
        return cls(name, preparation, fitted, lowest / REACH, highest * REACH)

    def prepared(self, rows: pd.DataFrame) -> Prepared:
        return Prepared.of(rows, self.preparation, MODELS[self.name].branch)

    def logarithms(self, rows: Prepared, threads: int) -> Vector:
        with threadpool_limits(1, "blas"):
            return learner(self.name).predict(self.fitted, rows, threads)

    def estimates(self, rows: Prepared, threads: int) -> Vector:
        """In volatility points, with no lognormal correction. Far from its data, a polynomial's exponent overflows."""
        return np.exp(np.clip(self.logarithms(rows, threads), np.log(self.lowest), np.log(self.highest)))

    def mse(self, rows: Prepared, threads: int) -> float:
        """In squared volatility points."""
        return float(np.mean((self.estimates(rows, threads) - np.exp(rows.target)) ** 2))


def fit(name: str, rows: pd.DataFrame, preparation: Preparation, parameters: Parameters, search: Search) -> Fit:
    """On all those rows."""
    return Fit.of(name, preparation, Prepared.of(rows, preparation, MODELS[name].branch), parameters, search)


def drawn(rows: pd.DataFrame, most: int | None, seed: int) -> pd.DataFrame:
    """That many at random, in their order; or all, if they are no more."""
    return rows.iloc[draw_rows(len(rows), most, seed)] if most and most < len(rows) else rows


class _Fold:
    def __init__(self, name: str, train: pd.DataFrame, held_out: pd.DataFrame) -> None:
        self._name, self._preparation = name, Preparation.learn(train)
        self._train = Prepared.of(train, self._preparation, MODELS[name].branch)
        self._held_out = Prepared.of(held_out, self._preparation, MODELS[name].branch)

    def mse(self, parameters: Parameters, search: Search) -> float:
        fitted = Fit.of(self._name, self._preparation, self._train, parameters, search)
        return fitted.mse(self._held_out, search.threads)


def tuned(name: str, train: pd.DataFrame, preparation: Preparation, search: Search) -> list[Trial]:
    """The trials, best first by their mean squared error over the folds; none if there is nothing to tune.

    Each fold learns its own preparation. `train` is in order of date.
    """
    from optuna.pruners import NopPruner

    from optret_assets.models.tuning import Attempt, Rung, Schedule, tune

    space, good = learner(name).candidates(len(preparation.apply(train[:1], MODELS[name].branch).names))
    if not space:
        return []
    most = FOLD_ROWS[search.effort]
    parts = [_Fold(name, *(drawn(train[part], most, search.seed) for part in fold)) for fold in folds(train)]

    def scored(attempt: Attempt) -> Trial:
        errors = tuple(fold.mse(attempt.parameters, search) for fold in parts)
        return Trial(attempt.parameters, float(np.mean(errors)), None, errors)

    trials = len(good) if name == "pls" else TRIALS[MODELS[name].family][search.effort]
    # With a pruner, even one that stops nothing, each proposal knows the results of all before it.
    return tune(scored, space, Schedule([Rung(trials)], good, NopPruner), len(train), search)
