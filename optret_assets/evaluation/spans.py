"""Accuracy and H-L over parts of the test sample: each year and month, and each state of the economy."""

import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.evaluation import statistics
from optret_assets.evaluation.columns import SCORES
from optret_assets.evaluation.declaring import all_ended, summarized, table
from optret_assets.evaluation.indices import SUBSAMPLES
from optret_assets.evaluation.quality import QUALITY
from optret_assets.lake.table import Column
from optret_assets.market.columns import MODEL
from optret_assets.plan.task import Task

READS = ("forecast_errors", "portfolio_returns")

CALENDAR_SCORES = table(
    "calendar_scores",
    "Each model in each year and each month, over the periods that were due to end in it.",
    (MODEL, Column("unit", "varchar", "year or month."), Column("span", "varchar", "Like 2020, or 2020-03.")),
    SCORES,
)
STATE_SCORES = table(
    "state_scores",
    "Each model over the periods that ended in each state of the economy.",
    (
        MODEL,
        Column("series", "varchar", "Its name in `states`."),
        Column("state", "varchar", "A label; or for numbers, high (above the test periods' median) or low."),
    ),
    SCORES,
)


def _periods(task: Task) -> DuckDBPyRelation:
    task.provide_periods(all_ended(task), with_ends=True)
    return task.sql("high_low_periods")


def _by_calendar(task: Task) -> DuckDBPyRelation:
    periods = _periods(task).join(task.db.table("periods"), "formation_date").df()
    forms = {"year": "%Y", "month": "%Y-%m"}
    spans = [periods.assign(unit=unit, span=periods["due_date"].dt.strftime(form)) for unit, form in forms.items()]
    return summarized(task, CALENDAR_SCORES, pd.concat(spans), statistics.scores)


def _by_state(task: Task) -> DuckDBPyRelation:
    periods = _periods(task).join(task.sql("period_states"), "formation_date")
    return summarized(task, STATE_SCORES, periods.df(), statistics.scores)


STEPS = (
    QUALITY.overall(CALENDAR_SCORES, _by_calendar, *READS),
    SUBSAMPLES.overall(STATE_SCORES, _by_state, *READS, "states"),
)
