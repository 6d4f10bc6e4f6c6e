"""Boosted trees under the clusters' loss, which LightGBM gets as a custom objective."""

from typing import Any, ClassVar

import lightgbm
import numpy as np
from threadpoolctl import threadpool_limits

from optret_assets.models.estimator import Parameters, Search
from optret_assets.models.gls.member import Learned, Member, Problem
from optret_assets.models.panel import Matrix, Panel, Vector
from optret_assets.models.trees.light import LightTrees, PanelRows, repeatable, saved
from optret_assets.settings.models import Effort

RATES: dict[Effort, float] = {"quick": 0.1, "standard": 0.07, "paper": 0.03}
MOST_STEPS, PATIENCE = 25.0, 2.5  # trees times the rate
SHAPE = {"num_leaves": 31, "feature_fraction": 0.3, "max_bin": 31, "bin_construct_sample_cnt": 20_000}


class Trees(Member):
    """The validation rows decide the number of trees."""

    most_rows: ClassVar = {"quick": 300_000, "standard": 800_000, "paper": 4_000_000}
    # LightGBM knows only the diagonal of the Hessian. At the full variance, its steps between stocks are too short.
    settings = ({"clustering": 0.25}, {"clustering": 0.05})

    def first_fit(self, train: Problem, validation: Problem, setting: Parameters, search: Search) -> Learned:
        rate = RATES[search.effort]
        parameters = SHAPE | {"learning_rate": rate, "min_data_in_leaf": min(100, max(5, len(train.target) // 100))}
        return _boosted(train, validation, parameters | {"trees": round(MOST_STEPS / rate)}, search)

    def refit(self, first: Learned, both: Problem, search: Search) -> Learned:
        return _boosted(both, None, first.parameters, search)

    def output(self, model: bytes, panel: Panel, threads: int) -> Vector:
        return LightTrees("gbr").predict(model, panel, threads)

    def contributions(self, model: bytes, rows: Matrix, background: Matrix, threads: int) -> Vector:
        booster = lightgbm.Booster(model_str=model.decode())
        return np.asarray(booster.predict(rows, pred_contrib=True, num_threads=threads))


def _boosted(train: Problem, validation: Problem | None, parameters: Parameters, search: Search) -> Learned:
    level, curvature, curve = train.best_multiple(np.ones(len(train.target))), np.square(train.loading), []

    def objective(output: Vector, _: lightgbm.Dataset) -> tuple[Vector, Vector]:
        return train.loading * train.clusters.weighted(train.errors(output + level)), curvature

    def loss(output: Any, _: Any) -> tuple[str, float, bool]:
        assert validation
        errors = validation.errors(output + level)
        curve.append(validation.mse(output + level))
        return "loss", validation.clusters.product(errors, errors), False

    own = {name: parameters[name] for name in (*SHAPE, "learning_rate", "min_data_in_leaf")}
    settings = own | {"seed": search.seed, "feature_pre_filter": False, "metric": "None"} | repeatable(search.threads)
    rows = lightgbm.Dataset(PanelRows(train.panel), train.target, feature_name=train.panel.names, params=settings)
    held_out = (
        [rows.create_valid(PanelRows(validation.panel), validation.target, params=settings)] if validation else []
    )
    with threadpool_limits(search.threads, "openmp"):  # binning from batches ignores `num_threads`
        for dataset in (rows, *held_out):
            dataset.construct()
    stopping = [lightgbm.early_stopping(round(PATIENCE / own["learning_rate"]), verbose=False)] if validation else []
    booster = lightgbm.train(
        settings | {"objective": objective}, rows, parameters["trees"], held_out, feval=loss, callbacks=[*stopping]
    )
    return Learned(
        saved(booster), level, parameters | {"trees": booster.best_iteration or parameters["trees"]}, (*curve,)
    )


ESTIMATORS = dict.fromkeys(("g_gbr", "t_gbr"), Trees())
