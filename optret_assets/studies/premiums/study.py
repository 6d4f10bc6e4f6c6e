"""The study's steps."""

from functools import partial

from duckdb import DuckDBPyRelation

from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.plan.task import Task
from optret_assets.project import ProjectFolder
from optret_assets.settings.studies.premiums import NAME, Mode
from optret_assets.studies.premiums import tables
from optret_assets.studies.premiums.report import page
from optret_assets.studies.premiums.settings import modes
from optret_assets.studies.study import Study

FOLDER = "studies/premiums"
MARKET = ("quotes", "stocks", "dividends", "zero_rates", "undeclared_splits")
PAIR_BYTES = 1000  # as a data frame, as inputs and as tensors


def _pairs(task: Task) -> DuckDBPyRelation:
    from optret_assets.studies.premiums import pairs, simulated

    if not task.settings.has_quotes:
        simulated.provide_market(task, task.settings.models.seed)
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


def _steps(project: ProjectFolder) -> list[Step]:
    step = partial(Step, group=NAME, axis=Axis.OVERALL)
    market = tuple(map(Input, MARKET)) if project.settings.has_quotes else ()
    in_memory = Input(tables.PAIRS.name, bytes_per_row=PAIR_BYTES)
    networks = [
        step(tables.network(mode), build=partial(_network, mode), inputs=(in_memory,)) for mode in modes(project)
    ]
    fits = (Input(tables.PAIRS.name), *(Input(network.name) for network in networks))
    priced = (Input(tables.PAIRS.name), Input(tables.PREDICTIONS.name))
    return [
        step(tables.PAIRS, build=_pairs, inputs=market),
        *networks,
        step(tables.PREDICTIONS, build=_predictions, inputs=fits),
        step(tables.SPEED, build=_speeds, inputs=fits),
        step(tables.BY_GROUP, build=lambda task: task.sql(f"{FOLDER}/errors"), inputs=priced),
        step(tables.SCORES, build=_scores, inputs=(Input(tables.BY_GROUP.name),)),
    ]


STUDY = Study(
    name=NAME,
    title="Predicting option premiums",
    subtitle="A contract's future bid from a network, against Black-Scholes at realized and at implied volatility",
    source="the article Forecasting Option Premiums with Deep Learning, at emcf.xyz",
    steps=_steps,
    is_simulated=lambda project: project.is_simulated or not project.settings.has_quotes,
    headline=page.headline,
    sections=page.sections,
    notices=page.notices,
)
