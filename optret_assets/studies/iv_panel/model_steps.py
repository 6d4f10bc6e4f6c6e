"""The steps that fit the models, score them and predict with them."""

import json
import math
from collections.abc import Iterable
from functools import partial

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.models.estimator import Search
from optret_assets.plan.task import Task
from optret_assets.project import ProjectFolder
from optret_assets.settings.studies.iv_models import MODELS
from optret_assets.studies.iv_panel import explaining, tables
from optret_assets.studies.iv_panel.fitting import Fit, drawn, fit, tuned
from optret_assets.studies.iv_panel.names import ASSET, FEWEST_ASSETS, FOLDER, NAME, TARGET
from optret_assets.studies.iv_panel.preparation import LEAST_PRESENT, Preparation
from optret_assets.studies.iv_panel.rows import (
    BYTES_PER_ROW,
    PREPARED,
    SPLIT,
    labelled,
    predictors,
    split_rows,
    stored_fits,
    stored_preparation,
)
from optret_assets.studies.iv_panel.settings import settings

SCORED_TRAINING_ROWS = 100_000


def _search(task: Task) -> Search:
    models = task.settings.models
    return Search(models.effort, models.seed, task.threads, checkpoints=task.checkpoints())


def _model(name: str, task: Task) -> DuckDBPyRelation:
    train, preparation, search = split_rows(task, is_training=True), stored_preparation(task), _search(task)
    if MODELS[name].family == "mixed" and train[ASSET].nunique() < FEWEST_ASSETS:
        task.notes["not fitted"] = f"A mixed model needs {FEWEST_ASSETS} assets."
        return task.db.sql(tables.model_table(name).empty)
    trials = [(t.parameters, math.sqrt(t.validation_mse)) for t in tuned(name, train, preparation, search)]
    trials = trials or [({}, math.nan)]
    best = fit(name, train, preparation, trials[0][0], search)
    error = math.sqrt(best.mse(best.prepared(drawn(train, SCORED_TRAINING_ROWS, search.seed)), task.threads))
    task.notes.update({"training rows": len(train), "setting": json.dumps(trials[0][0]), "training RMSE": error})
    rows = [
        {"rank": rank, "parameters": json.dumps(parameters), "fold_rmse": fold_rmse}
        for rank, (parameters, fold_rmse) in enumerate(trials, start=1)
    ]
    rows[0] |= {"training_rmse": error, "lowest": best.lowest, "highest": best.highest, "fitted": best.fitted}
    return task.db.from_arrow(pa.Table.from_pylist(rows))


def _beside(task: Task, baselines: str, fits: Iterable[Fit], rows: pd.DataFrame) -> DuckDBPyRelation:
    """The fits' estimates for the rows, together with those of a query."""
    task.sql(f"{FOLDER}/{baselines}").select(*tables.ESTIMATES.names).to_table("estimates")
    keys = pa.Table.from_pandas(rows[list(tables.KEY)], preserve_index=False)
    for one in fits:
        estimates = one.estimates(one.prepared(rows), task.threads)
        columns = [pa.repeat(one.name, len(rows)), *keys.columns, estimates]
        task.db.from_arrow(pa.table(columns, tables.ESTIMATES.names)).insert_into("estimates")
    return task.db.table("estimates")


def _estimates(task: Task) -> DuckDBPyRelation:
    return _beside(task, "baselines", stored_fits(task), split_rows(task, is_training=False))


def _scores(query: str, task: Task) -> DuckDBPyRelation:
    task.define(f"{FOLDER}/errors")
    return task.sql(f"{FOLDER}/{query}")


def _chosen(task: Task) -> dict[str, str]:
    """The models that predict, with their settings: by default the best nonlinear one and the best of the others."""
    ranked = task.db.sql("select model from iv_panel_scores order by rmse, model").fetchall()
    names = [name for (name,) in ranked if name in MODELS]
    best = {MODELS[name].family == "nonlinear": name for name in reversed(names)}
    chosen = [name for name in settings(task.project).predict_with or best.values() if name in names]
    query = "select parameters from {} where rank = 1"
    return {name: task.db.sql(query.format(tables.model_table(name).name)).fetchall()[0][0] for name in chosen}


def _predictions(task: Task) -> DuckDBPyRelation:
    rows = predictors(task, task.db.view(tables.UNLABELLED.name).select(f"*, null::double as {TARGET}"))
    if rows.empty:
        return task.db.sql(tables.PREDICTIONS.empty)
    known = predictors(task, labelled(task))
    preparation = Preparation.learn(known)
    if lacking := [name for name in preparation.used.index if rows[name].notna().mean() < LEAST_PRESENT]:
        raise OptretError(
            f"Most unlabelled rows have no {', '.join(lacking)}, which the models use.",
            "Fill in the columns that these come from, or empty them in the labelled files too.",
        )
    chosen = _chosen(task).items()
    fits = (fit(name, known, preparation, json.loads(parameters), _search(task)) for name, parameters in chosen)
    return _beside(task, "last_known", fits, rows)


def model_steps(project: ProjectFolder) -> list[Step]:
    """A step for each configured model, and those that read them all."""
    step = partial(Step, group=NAME, axis=Axis.OVERALL)
    models = [
        step(tables.model_table(name), build=partial(_model, name), inputs=PREPARED)
        for name in settings(project).models
    ]
    fitted = (*PREPARED, *(Input(model.name) for model in models))
    scored = (*(Input(source.table) for source in SPLIT), Input(tables.ESTIMATES.name))
    return [
        *models,
        step(tables.ESTIMATES, build=_estimates, inputs=fitted),
        step(tables.SCORES, build=partial(_scores, "scores"), inputs=scored),
        step(tables.DAILY_SCORES, build=partial(_scores, "daily_scores"), inputs=scored),
        step(tables.COEFFICIENTS, build=explaining.coefficients, inputs=fitted[len(SPLIT) :]),
        step(tables.VARIANCES, build=explaining.variances, inputs=fitted[len(SPLIT) :]),
        step(tables.SHAP, build=explaining.shap_values, inputs=fitted),
        step(
            tables.PREDICTIONS,
            build=_predictions,
            inputs=(*fitted, Input(tables.UNLABELLED.name, bytes_per_row=BYTES_PER_ROW), Input(tables.SCORES.name)),
        ),
    ]
