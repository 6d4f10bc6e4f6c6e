"""Fitting one model for one year of the walk-forward."""

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.models.checkpoints import Checkpoints, to_json
from optret_assets.plan.task import Task
from optret_assets.settings.studies.vix import NETWORKS
from optret_assets.studies.vix import tables
from optret_assets.studies.vix.design import TENORS, Design, design
from optret_assets.studies.vix.learners import learner
from optret_assets.studies.vix.schedule import MIN_TRAIN_DAYS, Window, windows
from optret_assets.studies.vix.settings import settings

MIN_VALIDATION_DAYS = 20


def known_features(task: Task) -> pd.DataFrame:
    """`vix_features` up to the end of the task's year."""
    rows: pd.DataFrame = task.db.view("vix_features").filter(f"year(date) <= {int(task.partition)}").df()
    return rows


def fit_year(model: str, task: Task) -> DuckDBPyRelation:
    """The fits that are first used in the year, on each feature set."""
    own, features = settings(task.project), known_features(task)
    due = windows(features.groupby("date")["is_test"].any(), own.days_between_fits(model), int(task.partition))
    checkpoints, rows = Checkpoints(task.checkpoints()), []
    for number, feature_set in enumerate(own.feature_sets):
        data = design(features, feature_set, own.spy_and_tlt)
        for window in due:
            if not _can_fit(model, feature_set, data, window):
                continue
            day, key = data.days[window.start].date(), window.start * len(own.feature_sets) + number
            if not (trial := checkpoints.recall(0, key)):
                seed = task.settings.models.seed + day.toordinal()
                trial = learner(model).fit(
                    data, window.train, window.validation, seed, own.epochs if model in NETWORKS else 0
                )
                checkpoints.keep(key, trial)
            rows.append(
                {
                    "feature_set": feature_set,
                    "date": day,
                    "last_train_date": data.days[window.train[-1]].date(),
                    "last_validation_date": data.days[window.validation[-1]].date(),
                    "train_rows": len(data.labelled(window.train)[0]),
                    "validation_mse": trial.validation_mse,
                    "parameters": to_json(trial.parameters),
                    "features": data.names,
                    "fitted": trial.fitted,
                }
            )
    task.notes["fits"] = len(rows)
    return task.db.from_arrow(pa.Table.from_pylist(rows)) if rows else task.db.sql(tables.fits(model).empty)


def _can_fit(model: str, feature_set: str, data: Design, window: Window) -> bool:
    """After a long gap there is nothing to stop early on, and the fit before it stays in use."""
    train_days, validation_days = (len(data.labelled(days)[0]) // TENORS for days in (window.train, window.validation))
    if train_days < MIN_TRAIN_DAYS // 2:
        raise OptretError(
            f"Only {train_days} training days before {data.days[window.start]:%Y-%m-%d} have every feature of the set "
            f"{feature_set}, whose shortest window needs four days in five, with values that differ.",
            "Fill the gaps in the data, or under [studies.vix] set a later first_test_month or other feature_sets.",
        )
    return model == "linear" or validation_days >= MIN_VALIDATION_DAYS
