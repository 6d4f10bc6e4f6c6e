"""The study's steps."""

from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.plan.task import Task
from optret_assets.settings.studies.pricing import NAME
from optret_assets.studies.pricing import grid, tables
from optret_assets.studies.pricing.report import page
from optret_assets.studies.pricing.settings import settings
from optret_assets.studies.study import Study

FOLDER = "studies/pricing"


def _grid(task: Task) -> DuckDBPyRelation:
    own = settings(task.project)
    task.provide("draws", grid.draws(own.train_share, own.test_rows, own.noise, task.settings.models.seed))
    return task.sql(f"{FOLDER}/grid")


def _predictions(task: Task) -> DuckDBPyRelation:
    from optret_assets.studies.pricing.learners import predictions

    points = task.db.view("pricing_grid")
    train, test = (points.filter(f"split = '{name}'").order("point").df() for name in ("train", "test"))
    rows = train[grid.INPUTS].to_numpy(), train["observed"].to_numpy(), test[grid.INPUTS].to_numpy()
    seed = task.settings.models.seed
    found = [
        {"model": [model] * len(test), "point": test["point"], "prediction": predictions(model, *rows, seed)}
        for model in dict.fromkeys(settings(task.project).models)
    ]
    return task.db.from_arrow(pa.concat_tables(map(pa.table, found)))


def _errors(task: Task, *, by_moneyness: bool) -> DuckDBPyRelation:
    rows = task.sql(f"{FOLDER}/errors")
    if by_moneyness:
        return rows.filter("moneyness is not null")
    return rows.filter("moneyness is null").select(*tables.SCORES.names)


_step = partial(Step, group=NAME, axis=Axis.OVERALL)
PRICED = (Input("pricing_grid"), Input("pricing_predictions"))
STEPS = (
    _step(tables.GRID, build=_grid),
    _step(tables.PREDICTIONS, build=_predictions, inputs=PRICED[:1]),
    _step(tables.SCORES, build=partial(_errors, by_moneyness=False), inputs=PRICED),
    _step(tables.BY_MONEYNESS, build=partial(_errors, by_moneyness=True), inputs=PRICED),
)

STUDY = Study(
    name=NAME,
    title="Learning Black-Scholes",
    subtitle="Four learners see noisy prices of European calls, and are scored against the formula",
    source="the chapter Option Pricing via Machine Learning of Tidy Finance",
    steps=lambda project: STEPS,
    is_simulated=lambda project: True,
    headline=page.headline,
    sections=page.sections,
)
