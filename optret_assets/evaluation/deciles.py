"""The decile portfolios: what they earn, what they hold, and how long they keep it."""

import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.evaluation import figures, sorting, statistics
from optret_assets.evaluation.columns import DECILE, OTHER, PERFORMANCE, PERIODS, PORTFOLIO, RETURNS, P, double, p_value
from optret_assets.evaluation.declaring import SCORED, Analysis, all_ended, summarized, table
from optret_assets.evaluation.inference import NeweyWest
from optret_assets.lake.notes import Chart
from optret_assets.lake.step import Step
from optret_assets.lake.table import Column, Table
from optret_assets.market.columns import CONTRACT_ID, FORMATION_DATE, MODEL
from optret_assets.plan.task import Task
from optret_assets.settings.model_names import featured

PORTFOLIOS = Analysis("portfolios")

PORTFOLIO_RETURNS = table(
    "portfolio_returns",
    "Deciles of each model's forecasts, weighted by dollar open interest. Each decile is bought.",
    (FORMATION_DATE, MODEL, PORTFOLIO),
    RETURNS,
)
PORTFOLIO_SCORES = table(
    "portfolio_scores", "Each portfolio's performance over all test periods.", (MODEL, PORTFOLIO), PERFORMANCE
)
PORTFOLIO_COMPARISONS = table(
    "portfolio_comparisons",
    "Each model's H-L return less each other's, in a paired test.",
    (MODEL, OTHER),
    (
        PERIODS,
        double("difference", "Mean difference, before costs."),
        double("t", "Its Newey-West t-statistic; null under 24 periods."),
        P,
        double("net_difference", "Mean difference after costs."),
        double("net_t", "Its t-statistic."),
        p_value("net_p", "net_t"),
    ),
)
PORTFOLIO_MEMBERS = table(
    "portfolio_members",
    "The positions in each featured model's deciles.",
    (FORMATION_DATE, MODEL, CONTRACT_ID),
    (
        DECILE,
        double("weight", "Its share of the decile's dollar open interest."),
        double("forecast", "The model's forecast."),
        double("ret", "The return, before costs."),
    ),
)
PORTFOLIO_COMPOSITION = table(
    "portfolio_composition",
    "What each featured model's deciles hold: simple means over their positions, then over periods.",
    (MODEL, DECILE),
    (
        double("contracts", "Number of positions."),
        double("stocks", "Number of different stocks."),
        double("same_decile", "For the mean position, the share of its stock's positions that are in its decile."),
        double("turnover", "Share of the weight that is in other contracts on the next formation date."),
        double("moneyness", "Strike over stock price."),
        double("days", "Calendar days to expiry."),
        double("iv", "Implied volatility."),
        double("calls", "Share of calls."),
        double("positive", "Share of positive returns."),
        double("right_sign", "Share of returns that had their forecast's sign."),
        double("spread", "Ask minus bid, over the mid."),
        double("open_interest", "The decile's share of all open contracts."),
        double("delta", "Delta."),
        double("gamma", "Per 1% of the stock price."),
        double("vega", "Over the stock price."),
        double("theta", "Per year, over the stock price."),
        double("leverage", "Embedded leverage."),
    ),
)
PORTFOLIO_TRANSITIONS = table(
    "portfolio_transitions",
    "Where a stock's bucket is on the next formation date, by the decile that holds most of its contracts.",
    (MODEL, DECILE, Column("next_decile", "integer", "On the next formation date.")),
    (Column("buckets", "bigint", "How often that happened."), double("share", "Of all that left `decile` or stayed.")),
)


def _returns(task: Task) -> DuckDBPyRelation:
    return sorting.portfolios(task, sorting.sort(task, sorting.scored(task)))


def _members(task: Task) -> DuckDBPyRelation:
    sorting.sort(task, sorting.featured_only(task, sorting.scored(task))).to_table("members")
    return task.sql("portfolio_members")


def _differences(periods: pd.DataFrame, test: NeweyWest) -> statistics.Statistics:
    gross, net = (statistics.describe(periods[name] - periods[f"{name}_other"], test) for name in ("ret", "net"))
    return gross | {"difference": gross["mean"], "net_difference": net["mean"], "net_t": net["t"], "net_p": net["p"]}


def _comparisons(task: Task) -> DuckDBPyRelation:
    spreads = task.db.view("portfolio_returns").filter("portfolio = 'H-L'").df()
    both = spreads.merge(spreads.rename(columns={"model": "other"}), on="formation_date", suffixes=("", "_other"))
    return summarized(task, PORTFOLIO_COMPARISONS, both[both["model"] != both["other"]], _differences)


def _from_members(table: Table) -> Step:
    def build(task: Task) -> DuckDBPyRelation:
        task.provide_periods(all_ended(task), with_ends=True)
        task.store("successive_periods")
        return task.sql(table.name)

    return PORTFOLIOS.overall(table, build, "portfolio_members", "contract_characteristics")


def _chart(task: Task, rows: pd.DataFrame) -> Chart:
    return figures.deciles(rows, featured(task.settings.models.names))


STEPS = (
    PORTFOLIOS.when_ended(PORTFOLIO_RETURNS, _returns, *SCORED),
    PORTFOLIOS.when_ended(PORTFOLIO_MEMBERS, _members, *SCORED),
    PORTFOLIOS.summary(PORTFOLIO_SCORES, PORTFOLIO_RETURNS, statistics.performance, _chart),
    PORTFOLIOS.overall(PORTFOLIO_COMPARISONS, _comparisons, "portfolio_returns"),
    _from_members(PORTFOLIO_COMPOSITION),
    _from_members(PORTFOLIO_TRANSITIONS),
)
