"""How much of H-L rests on one position, one stock or one period."""

from typing import Any

import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.evaluation import sorting, statistics
from optret_assets.evaluation.audit import AUDIT
from optret_assets.evaluation.columns import P, T, double
from optret_assets.evaluation.declaring import SCORED, summarized, table
from optret_assets.evaluation.inference import NeweyWest
from optret_assets.lake.table import Column
from optret_assets.market.columns import FORMATION_DATE, MODEL, UNDERLYING
from optret_assets.plan.task import Task

LEG = Column("leg", "varchar", "long for decile 10, or short for decile 1.")

LEG_STOCKS = table(
    "leg_stocks",
    "Each stock's weight in each leg of H-L, and what H-L owes to it.",
    (FORMATION_DATE, MODEL, LEG, UNDERLYING),
    (
        double("weight", "Its share of the leg's weight."),
        double("effect", "What H-L loses if the rest of the leg replaces the stock. An empty leg earns zero."),
        Column("contract_id", "varchar", "The stock's position with the largest absolute effect."),
        double("position_effect", "What H-L loses if the rest of the leg replaces that position."),
    ),
)
CONCENTRATION_PERIODS = table(
    "concentration_periods",
    "The largest stock in each leg of H-L, in each period.",
    (FORMATION_DATE, MODEL, LEG),
    (
        UNDERLYING,
        double("largest_weight", "Its share of the leg's weight."),
        Column("stocks", "integer", "Stocks with a weight in the leg."),
    ),
)
CONCENTRATION_SCORES = table(
    "concentration_scores",
    "The same over all test periods.",
    (MODEL, LEG),
    (
        double("stocks", "Mean number of stocks with a weight in the leg."),
        double("largest_weight", "Mean share of each period's largest stock."),
        double("peak_weight", "The highest share that a stock ever had."),
        Column("peak_underlying", "varchar", "That stock."),
        Column("peak_date", "date", "The formation date on which it had that share."),
    ),
)
INFLUENCE_SCORES = table(
    "influence_scores",
    "H-L without the one position, stock or period that moves its mean most. The deciles are not sorted anew.",
    (MODEL, Column("unit", "varchar", "What is left out: position, stock or period.")),
    (
        Column("underlying", "varchar", "The stock, or that of the position; null for a period."),
        Column("contract_id", "varchar", "The position; otherwise null."),
        Column("formed_on", "date", "The formation date of the position or the period; null for a stock."),
        double("high_low", "Mean H-L return without it, before costs."),
        T,
        P,
        Column("is_decisive", "boolean", "Leaving it out changes the mean H-L by more than half of its size."),
    ),
)


def is_decisive(plain: float, changed: float) -> bool:
    """Whether a change moves a mean return by more than half of its size, in either direction."""
    return abs(changed - plain) > abs(plain) / 2


def _leg_stocks(task: Task) -> DuckDBPyRelation:
    sorting.sort(task, sorting.scored(task)).create_view("members")
    return task.sql("leg_stocks")


def _without(periods: pd.DataFrame, test: NeweyWest) -> dict[str, Any]:
    found = statistics.describe(periods["high_low"], test)
    left_out = {name: periods[name].iloc[0] for name in ("underlying", "contract_id", "formed_on")}
    verdict = {"high_low": found["mean"], "is_decisive": is_decisive(periods["ret"].mean(), found["mean"])}
    return found | left_out | verdict


def influence(task: Task) -> DuckDBPyRelation:
    """The rows of `influence_scores`."""
    return summarized(task, INFLUENCE_SCORES, task.sql("influence_periods").df(), _without)


STEPS = (
    AUDIT.when_ended(LEG_STOCKS, _leg_stocks, *SCORED),
    AUDIT.overall(CONCENTRATION_PERIODS, lambda task: task.sql("concentration_periods"), "leg_stocks"),
    AUDIT.overall(CONCENTRATION_SCORES, lambda task: task.sql("concentration_scores"), "concentration_periods"),
    AUDIT.overall(INFLUENCE_SCORES, influence, "leg_stocks", "portfolio_returns"),
)
