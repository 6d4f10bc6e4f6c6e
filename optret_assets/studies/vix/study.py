"""The study's steps."""

from collections.abc import Callable
from functools import partial

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.lake.table import Table
from optret_assets.plan.task import Task
from optret_assets.project import ProjectFolder
from optret_assets.settings.studies.vix import NAME
from optret_assets.studies.study import Study
from optret_assets.studies.vix import staging, tables
from optret_assets.studies.vix.fitting import fit_year
from optret_assets.studies.vix.forecasting import NO_FEATURES, forecast_year
from optret_assets.studies.vix.importance import importance
from optret_assets.studies.vix.report import page, result
from optret_assets.studies.vix.settings import settings
from optret_assets.studies.vix.staging import FOLDER

ALL_EARLIER_YEARS = (-100, 0)


def _staged(table: Table, rows: Callable[[DuckDBPyConnection, ProjectFolder], DuckDBPyRelation]) -> Step:
    """It reads the staged tables before it."""
    inputs = tuple(Input(source.name) for source in STAGED[: STAGED.index(table)])
    return _overall(table, build=lambda task: rows(task.db, task.project), inputs=inputs)


def _returns(task: Task) -> DuckDBPyRelation:
    return task.sql(f"{FOLDER}/returns", is_replication=settings(task.project).is_replication)


def _variants(task: Task) -> DuckDBPyRelation:
    return task.sql(f"{FOLDER}/variants", days_a_year=settings(task.project).days_a_year)


def _scores(task: Task) -> DuckDBPyRelation:
    rows = task.db.view("vix_variants").filter(f"delay = 0 and cost_bp = 0 and feature_set != '{NO_FEATURES}'")
    return rows.select(*tables.SCORES.names)


STAGED = (tables.SETTLEMENTS, tables.CURVE, tables.FEATURES)
FEATURES = Input("vix_features")
_yearly = partial(Step, group=NAME, axis=Axis.TEST_YEARS)
_overall = partial(Step, group=NAME, axis=Axis.OVERALL)


def _model_step(model: str) -> Step:
    return _yearly(tables.fits(model), build=partial(fit_year, model), inputs=(FEATURES,))


def _steps(project: ProjectFolder) -> list[Step]:
    models = list(map(_model_step, settings(project).models))
    fitted = (FEATURES, *(Input(model.name, ALL_EARLIER_YEARS) for model in models))
    return [
        _staged(tables.SETTLEMENTS, staging.settlements),
        _staged(tables.CURVE, staging.curve),
        _staged(tables.FEATURES, staging.features),
        *models,
        _yearly(tables.FORECASTS, build=forecast_year, inputs=fitted),
        _overall(tables.RETURNS, build=_returns, inputs=(FEATURES, Input("vix_forecasts"))),
        _overall(tables.VARIANTS, build=_variants, inputs=(Input("vix_returns"),)),
        _overall(tables.SCORES, build=_scores, inputs=(Input("vix_variants"),)),
        _overall(tables.IMPORTANCE, build=importance, inputs=fitted),
    ]


STUDY = Study(
    name=NAME,
    title="Constant-maturity VIX futures",
    subtitle="Next-day returns of six tenors, forecast from the term structure and traded as two portfolios",
    source="Wang et al. (2024), PLoS ONE 19(4) e0302289",
    steps=_steps,
    is_simulated=lambda project: settings(project).is_simulated,
    headline=result.headline,
    sections=page.sections,
    notices=result.notices,
    years=staging.forecast_years,
)
