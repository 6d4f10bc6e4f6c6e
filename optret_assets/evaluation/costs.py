"""Trading costs and margins: as expected at formation, as paid, and what they leave of H-L."""

from duckdb import DuckDBPyRelation

from optret_assets.config import SampleRules, Settings
from optret_assets.evaluation import figures, sorting, statistics
from optret_assets.evaluation.columns import PERFORMANCE, RETURNS, double
from optret_assets.evaluation.declaring import SCORED, Analysis, ended, formed, model_names, table
from optret_assets.lake.step import Input
from optret_assets.lake.table import CONTRACT_ID, FORMATION_DATE, MODEL, Column
from optret_assets.lake.task import Task
from optret_assets.models.names import lead
from optret_assets.sample.dates import at_formation, while_held
from optret_assets.sample.returns import ledger_under, mark_positions
from optret_assets.sample.steps import OPTION_RETURNS

COSTS = Analysis("costs")

AMOUNTS = (
    double("option_cost", "The option's half-spreads in full, over the capital."),
    double("hedge_cost", "The stock's half-spreads in full on the shares traded, over the capital."),
    double("long_fee", "The fee for borrowing the stock if the option is bought, over the capital."),
    double("short_fee", "The same if it is sold."),
)
EXPECTED_COSTS = table(
    "expected_costs",
    "Each forecast position's margins, and the costs expected on its formation date.",
    (FORMATION_DATE, CONTRACT_ID),
    (
        double("capital", "abs(delta * spot - mid): the denominator of its return, dollars per share."),
        double("long_margin", "To buy and hedge it, dollars per share."),
        double("short_margin", "To sell and hedge it, dollars per share."),
        double("leverage", "abs(delta) * spot / mid."),
        *AMOUNTS,
        Column("has_stock_spread", "boolean", "A source has the stock's bid and ask; else `stock_spread` serves."),
    ),
)
EXECUTIONS = table(
    "executions",
    "Each tested position's return and realized costs, for three ways of trading it.",
    (FORMATION_DATE, CONTRACT_ID, Column("execution", "varchar", "plain, late_entry or lagged_hedge.")),
    (
        Column("is_entered", "boolean", "False if a late entry found no usable quote before the exit."),
        double("ret", "The gain over the formation day's capital, before costs."),
        *AMOUNTS,
    ),
)
CASE = (
    MODEL,
    Column("sorting", "varchar", "plain, or cost_aware: by the forecast less its expected cost, where any is left."),
    Column("costs", "varchar", "options; hedged, which adds the hedge; or margined, which is that over the margin."),
    double("share", "Of the quoted spreads that is paid: 0.25, 0.5, 0.75 or 1."),
)
COST_RETURNS = table(
    "cost_returns", "Each featured model's H-L return at each level of costs.", (FORMATION_DATE, *CASE), RETURNS
)
COST_SCORES = table("cost_scores", "Their performance, over the periods with ten positions to sort.", CASE, PERFORMANCE)


def _assumed(settings: Settings) -> dict[str, object]:
    return settings.costs.model_dump(include={"stock_spread", "borrow_fee"})


def _with_margins(settings: Settings) -> dict[str, object]:
    return settings.costs.model_dump(exclude={"effective_spread"})


def expected_costs(task: Task) -> DuckDBPyRelation:
    """The rows of `expected_costs`."""
    task.provide_periods(formed(task.plan, task.partition))
    task.define("evaluation/stock_spreads")
    return task.sql("evaluation/expected_costs", **_with_margins(task.plan.settings))


def _executions(task: Task) -> DuckDBPyRelation:
    mark_positions(task, ended(task.plan, task.partition))
    return executions_under(task, task.plan.settings.sample)


def executions_under(task: Task, rules: SampleRules) -> DuckDBPyRelation:
    """The rows of `executions` for the marked positions."""
    ledger_under(task, rules).create_view("ledger")
    task.define("stock_spreads")
    return task.sql("executions", **_assumed(task.plan.settings))


def _returns(task: Task) -> DuckDBPyRelation:
    sorting.featured_only(task, sorting.scored(task))
    legs = sorting.sort(task, task.sql("cost_entries")).filter("quantile in (1, quantiles)")
    return sorting.portfolios(task, legs).filter("portfolio = 'H-L'").select("* exclude (portfolio)")


EXPECTED = COSTS.at_formation(
    EXPECTED_COSTS, expected_costs, *map(Input, ("positions", "stocks", "stock_history")), settings=_with_margins
)
REALIZED = COSTS.at_exit(
    EXECUTIONS,
    _executions,
    *OPTION_RETURNS.inputs,
    at_formation("filter_verdicts"),
    while_held("stock_history"),
    settings=lambda settings: {**_assumed(settings), "missing_exit": settings.sample.missing_exit},
)
STEPS = (
    COSTS.at_exit(COST_RETURNS, _returns, *SCORED, at_formation("expected_costs"), settings=model_names),
    COSTS.summary(
        COST_SCORES,
        COST_RETURNS,
        statistics.performance,
        lambda task, rows: figures.costs(rows, lead(task.plan.settings.models.names)),
    ),
)
