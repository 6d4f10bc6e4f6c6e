"""Boosted trees on raw features, with each library's default settings. A fit is the library's own format."""

import numpy as np

from optret_assets.models.estimator import Trial
from optret_assets.studies.vix.design import TENORS, Array, Design

MOST_TREES = 1000
PATIENCE = 50  # trees without a gain on validation


class XgBoost:
    """As in Qlib, which the study used, the trees that were grown after the best one stay in the model."""

    def fit(self, design: Design, train: range, validation: range, seed: int, epochs: int) -> Trial:
        import xgboost

        rows = xgboost.QuantileDMatrix(*design.sample(train), nthread=1)
        held_out = xgboost.QuantileDMatrix(*design.sample(validation), ref=rows, nthread=1)
        history: dict[str, dict[str, list[float]]] = {}
        booster = xgboost.train(
            {"nthread": 1, "seed": seed},
            rows,
            MOST_TREES,
            evals=[(held_out, "validation")],
            early_stopping_rounds=PATIENCE,
            evals_result=history,
            verbose_eval=False,
        )
        errors = history["validation"]["rmse"]
        return Trial({"trees": len(errors)}, errors[-1] ** 2, bytes(booster.save_raw("ubj")))

    def predict(self, fitted: bytes, design: Design, days: list[int]) -> Array:
        import xgboost

        booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(fitted))
        return _by_day(booster.inplace_predict(np.concatenate(design.values[days])))


class LightGbm:
    """The model ends at its best tree."""

    def fit(self, design: Design, train: range, validation: range, seed: int, epochs: int) -> Trial:
        import lightgbm

        fixed = {"num_threads": 1, "seed": seed, "deterministic": True, "force_col_wise": True, "verbosity": -1}
        rows = lightgbm.Dataset(*design.sample(train), params=fixed)
        booster = lightgbm.train(
            fixed | {"objective": "regression"},
            rows,
            MOST_TREES,
            valid_sets=[rows.create_valid(*design.sample(validation), params=fixed)],
            callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
        )
        error = float(booster.best_score["valid_0"]["l2"])
        return Trial({"trees": booster.best_iteration}, error, booster.model_to_string().encode())

    def predict(self, fitted: bytes, design: Design, days: list[int]) -> Array:
        import lightgbm

        booster = lightgbm.Booster(model_str=fitted.decode())
        return _by_day(booster.predict(np.concatenate(design.values[days]), num_threads=1))


def _by_day(forecasts: object) -> Array:
    return np.asarray(forecasts, dtype=np.float64).reshape(-1, TENORS)


LEARNERS = {"xgboost": XgBoost(), "lightgbm": LightGbm()}
