"""Boosted trees in XGBoost, grown level by level with the settings of GBR, on a CUDA GPU if there is one."""

import json
import warnings
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
import xgboost

from optret_assets.models.estimator import Search, Trial
from optret_assets.models.panel import Panel, Vector
from optret_assets.models.sample import Sample
from optret_assets.models.trees.space import BINS, PATIENCE, ROWS_PER_BIN, learning_rates, schedule, sized, space
from optret_assets.models.tuning import Attempt, tune

NAMES = {
    "num_leaves": "max_leaves",
    "min_data_in_leaf": "min_child_weight",
    "feature_fraction": "colsample_bytree",
    "bagging_fraction": "subsample",
    "lambda_l1": "reg_alpha",
    "lambda_l2": "reg_lambda",
}
SCORED_EVERY = 8  # trees; XGBoost unpacks all of a row's features to predict, which costs more than growing a tree


class XgbTrees:
    """A fit is XGBoost's UBJSON format. Forecasts are made on the CPU."""

    def search(self, train: Sample, validation: Sample, search: Search) -> list[Trial]:
        grower = _Grower(train, validation, search)
        return tune(grower.fit, space("xgb", search.effort), schedule("xgb", search.effort), len(train), search)

    def predict(self, fitted: bytes, panel: Panel, threads: int) -> Vector:
        booster = xgboost.Booster({"nthread": threads}, model_file=bytearray(fitted))
        return panel.forecast_with(booster.inplace_predict)


@cache
def has_gpu() -> bool:
    """XGBoost has no call for this. Asked for a GPU that it lacks, it warns and takes the CPU."""
    with warnings.catch_warnings(action="ignore"):
        booster = xgboost.train({"device": "cuda", "nthread": 1}, xgboost.DMatrix([[0.0], [1.0]], [0.0, 1.0]), 1)
    return bool(json.loads(booster.save_config())["learner"]["generic_param"]["device"] != "cpu")


class _Batches(xgboost.DataIter):
    def __init__(self, sample: Sample) -> None:
        super().__init__()
        self._sample = sample
        self.reset()

    def reset(self) -> None:
        self._left = iter(self._sample.panel.batches())

    def next(self, input_data: Callable[..., None]) -> bool:
        if batch := next(self._left, None):
            input_data(data=self._sample.panel.dense(batch), label=self._sample.target[batch])
        return batch is not None


class _Grower:
    """XGBoost cannot take some rows of a binned matrix, so each draw of rows is binned when it is first needed."""

    def __init__(self, train: Sample, validation: Sample, search: Search) -> None:
        self._train, self._validation, self._search = train, validation, search
        self._device = "cuda" if search.device == "auto" and has_gpu() else "cpu"
        self._newest: dict[tuple[int, int], xgboost.DMatrix] = {}

    def _bin(self, sample: Sample, like: xgboost.DMatrix | None) -> xgboost.DMatrix:
        bins, threads = BINS[self._search.effort], self._search.threads
        return xgboost.QuantileDMatrix(_Batches(sample), max_bin=bins, ref=like, nthread=threads if like else 1)

    @cached_property
    def _bins(self) -> xgboost.DMatrix:
        return self._bin(self._train.draw(ROWS_PER_BIN * BINS[self._search.effort], self._search.seed), None)

    @cached_property
    def _held_out(self) -> xgboost.DMatrix:
        return self._bin(self._validation, self._bins)

    def _drawn(self, attempt: Attempt) -> xgboost.DMatrix:
        key = attempt.rows, attempt.rows_seed * (attempt.rows < len(self._train))
        if key not in self._newest:
            self._newest.clear()
            self._newest[key] = self._bin(self._train.draw(*key), self._bins)
        return self._newest[key]

    def fit(self, attempt: Attempt) -> Trial:
        parameters = {NAMES.get(name, name): value for name, value in sized(attempt, self._search.effort).items()}
        train = self._drawn(attempt)
        fixed: dict[str, Any] = {
            "max_bin": BINS[self._search.effort],
            "base_score": float(np.mean(self._train.target)),
            "seed": attempt.seed,
            "nthread": self._search.threads,
            "device": self._device,
        }
        # `xgboost.train` accepts only a validation set that was binned like the very matrix that it trains on.
        booster = xgboost.Booster(fixed | parameters, [train, self._held_out])
        errors: dict[int, float] = {}
        for tree, rate in enumerate(learning_rates(parameters["learning_rate"], attempt.steps), start=1):
            booster.set_param({"learning_rate": rate})
            booster.update(train, tree)
            if tree % SCORED_EVERY == 0 or tree == attempt.steps:
                errors[tree] = self._validation.mse(booster.predict(self._held_out))
                trees = min(errors, key=errors.__getitem__)
                if tree - trees >= PATIENCE:
                    break
        curve = tuple(errors.get(count) for count in range(1, tree + 1))
        parameters |= {"trees": trees, "rows": attempt.rows, "device": self._device}
        return Trial(parameters, errors[trees], bytes(booster[:trees].save_raw("ubj")), curve)


ESTIMATORS = {"xgb": XgbTrees()}
