"""SHAP values of the newest linear and tree models, by the main study's explainers."""

import numpy as np
import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.evaluation.importance.explainers import PER_FIT, Question
from optret_assets.models.panel import Panel
from optret_assets.plan.task import Task
from optret_assets.studies.vix import tables
from optret_assets.studies.vix.design import design
from optret_assets.studies.vix.settings import settings

# The main study's models whose fits have the same format.
EXPLAINED_AS = {"linear": "ridge", "xgboost": "xgb", "lightgbm": "gbr"}
DAYS = 126


def importance(task: Task) -> DuckDBPyRelation:
    """Each feature's mean absolute value over the newest days, in all and after taking off each day's mean."""
    own, features, frames = settings(task.project), task.db.view("vix_features").df(), []
    for feature_set in own.feature_sets:
        data = design(features, feature_set, own.spy_and_tlt)
        newest = data.values[data.is_complete][-DAYS:]
        rows = np.concatenate(newest).astype(np.float32)
        panel = Panel(data.names, rows, rows[:1, :0], np.zeros(len(rows), np.int64))
        for model in (model for model in own.models if model in EXPLAINED_AS):
            fits = task.db.view(tables.fits(model).name).filter(f"feature_set = '{feature_set}'")
            for (fitted,) in fits.order("date desc").limit(1).select("fitted").fetchall():
                question = Question(panel, rows, rows, threads=1)
                values = PER_FIT[EXPLAINED_AS[model]](fitted, question)[:, :-1].reshape(newest.shape)
                sizes = {
                    "shap": np.abs(values).mean(axis=(0, 1)),
                    "shap_across_tenors": np.abs(values - values.mean(axis=1, keepdims=True)).mean(axis=(0, 1)),
                }
                frames.append(pd.DataFrame({"model": model, "feature_set": feature_set, "feature": data.names} | sizes))
    return task.db.from_df(pd.concat(frames)) if frames else task.db.sql(tables.IMPORTANCE.empty)
