"""The study's steps."""

from collections.abc import Callable, Sequence
from functools import partial

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.lake.step import Input, Step, Uses
from optret_assets.lake.table import Table
from optret_assets.lake.task import Task
from optret_assets.plan import Axis
from optret_assets.project import ProjectFolder
from optret_assets.sources import direct
from optret_assets.studies.files import contents
from optret_assets.studies.study import Study, Years, used_keys
from optret_assets.studies.vix import staging, tables
from optret_assets.studies.vix.fitting import fit_year
from optret_assets.studies.vix.forecasting import NO_FEATURES, forecast_year
from optret_assets.studies.vix.importance import importance
from optret_assets.studies.vix.learners import NETWORKS
from optret_assets.studies.vix.report import page, result
from optret_assets.studies.vix.settings import FILE_KEYS, NAME, VixSettings, settings
from optret_assets.studies.vix.staging import FOLDER

ALL_EARLIER_YEARS = (-100, 0)
LEARNING = (FOLDER, f"{FOLDER}/learners")
SHAPING = ("mode", "spy_and_tlt", "first_test_month")
DESIGN = ("feature_sets", "spy_and_tlt")


def _used(project: ProjectFolder, keys: Sequence[str]) -> dict[str, object]:
    """Those settings, and the content of the files that they name."""
    own = settings(project)
    used = used_keys(project, NAME, own.model_dump(), keys)
    for key in sorted(set(keys) & set(FILE_KEYS)):
        named = getattr(own, key)
        patterns = [pattern for group in named.groups for pattern in group.files] if named else []
        used |= contents(project, patterns, f"studies.vix.{key}")
        used["the simulated market"] = own.is_simulated and [project.settings.models.seed]
    return used


def _uses(*keys: str) -> Uses:
    return lambda plan, partition: _used(plan.project, keys)


def _staged(table: Table, rows: Callable[[DuckDBPyConnection, ProjectFolder], DuckDBPyRelation], *more: str) -> Step:
    """`more` are the settings that it uses. It reads the staged tables before it."""
    earlier = STAGED[: STAGED.index(table)]
    code, inputs = (FOLDER, *direct.CODE), tuple(Input(source.name) for source in earlier)
    return Step(table, NAME, Axis.OVERALL, lambda task: rows(task.db, task.plan.project), code, inputs, _uses(*more))


def _returns(task: Task) -> DuckDBPyRelation:
    return task.sql(f"{FOLDER}/returns", is_replication=settings(task.plan.project).is_replication)


def _variants(task: Task) -> DuckDBPyRelation:
    return task.sql(f"{FOLDER}/variants", days_a_year=settings(task.plan.project).days_a_year)


def _scores(task: Task) -> DuckDBPyRelation:
    rows = task.db.view("vix_variants").filter(f"delay = 0 and cost_bp = 0 and feature_set != '{NO_FEATURES}'")
    return rows.select(*tables.SCORES.names)


STAGED = (tables.SETTLEMENTS, tables.CURVE, tables.FEATURES)
FEATURES = Input("vix_features")
_yearly = partial(Step, group=NAME, axis=Axis.TEST_YEARS, code=LEARNING)
_overall = partial(Step, group=NAME, axis=Axis.OVERALL, code=(FOLDER, "macros"))


def _model_step(model: str) -> Step:
    schedule = ("network_refit_days", "epochs") if model in NETWORKS else ("refit_days",)
    uses = _uses(*DESIGN, *schedule, "seed")
    return _yearly(tables.fits(model), build=partial(fit_year, model), inputs=(FEATURES,), uses=uses)


def _steps(project: ProjectFolder) -> list[Step]:
    models = list(map(_model_step, settings(project).models))
    fitted = (FEATURES, *(Input(model.name, ALL_EARLIER_YEARS) for model in models))
    weighing = _uses(*DESIGN, "models", "mode", "risk_aversion", "covariance")
    explaining = (*LEARNING, "evaluation/importance")
    return [
        _staged(tables.SETTLEMENTS, staging.settlements, "settlements"),
        _staged(tables.CURVE, staging.curve, "mode"),
        _staged(tables.FEATURES, staging.features, "features", "prices", "indices", *SHAPING),
        *models,
        _yearly(tables.FORECASTS, build=forecast_year, inputs=fitted, uses=weighing),
        _overall(tables.RETURNS, build=_returns, inputs=(FEATURES, Input("vix_forecasts")), uses=_uses("mode")),
        _overall(tables.VARIANTS, build=_variants, inputs=(Input("vix_returns"),), uses=_uses("mode")),
        _overall(tables.SCORES, build=_scores, inputs=(Input("vix_variants"),)),
        _overall(tables.IMPORTANCE, build=importance, code=explaining, inputs=fitted, uses=_uses(*DESIGN, "models")),
    ]


STUDY = Study(
    name=NAME,
    title="Constant-maturity VIX futures",
    subtitle="Next-day returns of six tenors, forecast from the term structure and traded as two portfolios",
    source="Wang et al. (2024), PLoS ONE 19(4) e0302289",
    settings=VixSettings,
    steps=_steps,
    is_simulated=lambda project: settings(project).is_simulated,
    headline=result.headline,
    sections=page.sections,
    notices=result.notices,
    years=Years(staging.forecast_years, partial(_used, keys=(*FILE_KEYS, *SHAPING))),
)
