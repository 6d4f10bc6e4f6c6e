"""Other ways to trade the same forecasts: across and within stocks, and per unit of margin or of leverage."""

from duckdb import DuckDBPyRelation

from optret_assets.evaluation import sorting, statistics
from optret_assets.evaluation.columns import PERFORMANCE, PORTFOLIO, RETURNS
from optret_assets.evaluation.deciles import PORTFOLIOS
from optret_assets.evaluation.declaring import SCORED, table
from optret_assets.lake.step import Input
from optret_assets.lake.table import Column
from optret_assets.market.columns import FORMATION_DATE, MODEL
from optret_assets.plan.dates import at_formation
from optret_assets.plan.task import Task

STRATEGIES = {
    "across_stocks": "Stocks sorted, each with all its options",
    "within_stocks": "Options sorted within each stock",
    "equal_weights": "Equal weights",
    "margin_scaled": "Per unit of margin",
    "delevered_contracts": "Over each contract's leverage",
    "delevered_deciles": "Over each decile's leverage",
}
STRATEGY = Column("strategy", "varchar", f"One of {', '.join(STRATEGIES)}.")

STRATEGY_RETURNS = table(
    "strategy_returns",
    "Each featured model's deciles under other sorts, weights and denominators.",
    (FORMATION_DATE, MODEL, STRATEGY, PORTFOLIO),
    RETURNS,
)
STRATEGY_SCORES = table("strategy_scores", "Their performance.", (MODEL, STRATEGY, PORTFOLIO), PERFORMANCE)


def _returns(task: Task) -> DuckDBPyRelation:
    entries = sorting.featured_only(task, sorting.scored(task))
    stocks = sorting.pools(task, sorting.with_cell(entries, "strategy := 'across_stocks'"))
    across = sorting.portfolios(task, sorting.sort(task, stocks))
    within = sorting.sort(task, sorting.with_cell(entries, "stock := underlying"))
    sorting.portfolios(task, within).create_view("by_stock")
    rescaled = sorting.portfolios(task, task.sql("rescaled_entries"))
    return sorting.stacked(task, across, task.sql("within_stocks"), rescaled)


STEPS = (
    PORTFOLIOS.when_ended(
        STRATEGY_RETURNS,
        _returns,
        *SCORED,
        at_formation("expected_costs"),
        Input("portfolio_members"),
    ),
    PORTFOLIOS.summary(STRATEGY_SCORES, STRATEGY_RETURNS, statistics.performance),
)
