"""The study's steps."""

from dataclasses import asdict
from functools import partial

from duckdb import DuckDBPyRelation

from optret_assets.lake.step import Input, Step
from optret_assets.lake.task import Task
from optret_assets.plan import Axis, Plan
from optret_assets.project import ProjectFolder
from optret_assets.studies.premiums import tables
from optret_assets.studies.premiums.report import page
from optret_assets.studies.premiums.settings import NAME, Mode, PremiumsSettings, modes, schedule, settings
from optret_assets.studies.study import Study, used_keys

FOLDER = "studies/premiums"
MARKET = ("quotes", "stocks", "dividends", "zero_rates", "undeclared_splits")
PAIR_BYTES = 1000  # as a data frame, as inputs and as tensors


def _pairs(task: Task) -> DuckDBPyRelation:
    from optret_assets.studies.premiums import pairs, simulated

    if not task.plan.settings.has_quotes:
        simulated.provide_market(task, task.plan.settings.models.seed)
    return pairs.sampled_pairs(task)


def _network(mode: Mode, task: Task) -> DuckDBPyRelation:
    from optret_assets.studies.premiums import models

    return models.fitted(mode, task)


def _predictions(task: Task) -> DuckDBPyRelation:
    from optret_assets.studies.premiums import models

    return models.predictions(task)


def _speeds(task: Task) -> DuckDBPyRelation:
    from optret_assets.studies.premiums import models

    return models.speeds(task)


def _scores(task: Task) -> DuckDBPyRelation:
    return task.db.view("premiums_errors").filter("moneyness is null and horizon is null").select(*tables.SCORES.names)


def _own(plan: Plan, *keys: str) -> dict[str, object]:
    values = settings(plan.project).model_dump() | asdict(schedule(plan.project))
    return used_keys(plan.project, NAME, values, [*keys, "seed"])


def _sampling(plan: Plan, partition: str) -> dict[str, object]:
    keys = ("underlyings", "puts", "horizons", "train_share", "validation_share", "train_rows", "test_rows")
    return _own(plan, *keys) | {"the first month": plan.settings.has_quotes and plan.span[0]}


def _training(plan: Plan, partition: str) -> dict[str, object]:
    return _own(plan, "scaling", "with_iv", "epochs", "batch_size", "learning_rate", "anneals", "device")


def _steps(project: ProjectFolder) -> list[Step]:
    step = partial(Step, group=NAME, axis=Axis.OVERALL, code=(FOLDER, "macros"))
    market = tuple(map(Input, MARKET)) if project.settings.has_quotes else ()
    in_memory = Input(tables.PAIRS.name, bytes_per_row=PAIR_BYTES)
    networks = [
        step(tables.network(mode), build=partial(_network, mode), inputs=(in_memory,), uses=_training)
        for mode in modes(project)
    ]
    fits = (Input(tables.PAIRS.name), *(Input(network.name) for network in networks))
    priced = (Input(tables.PAIRS.name), Input(tables.PREDICTIONS.name))
    return [
        step(tables.PAIRS, build=_pairs, code=(FOLDER, "macros", "sample"), inputs=market, uses=_sampling),
        *networks,
        step(tables.PREDICTIONS, build=_predictions, inputs=fits, uses=_training),
        step(tables.SPEED, build=_speeds, inputs=fits, uses=_training),
        step(tables.BY_GROUP, build=lambda task: task.sql(f"{FOLDER}/errors"), inputs=priced),
        step(tables.SCORES, build=_scores, inputs=(Input(tables.BY_GROUP.name),)),
    ]


STUDY = Study(
    name=NAME,
    title="Predicting option premiums",
    subtitle="A contract's future bid from a network, against Black-Scholes at realized and at implied volatility",
    source="the article Forecasting Option Premiums with Deep Learning, at emcf.xyz",
    settings=PremiumsSettings,
    steps=_steps,
    is_simulated=lambda project: project.is_simulated or not project.settings.has_quotes,
    headline=page.headline,
    sections=page.sections,
    notices=page.notices,
)
