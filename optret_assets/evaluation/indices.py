"""The indices of frictions and of mispricing, and the double sorts on them."""

from duckdb import DuckDBPyRelation

from optret_assets.evaluation import sorting, statistics
from optret_assets.evaluation.columns import PERFORMANCE, RETURNS, double
from optret_assets.evaluation.declaring import SCORED, Analysis, formed, table
from optret_assets.lake.step import Input
from optret_assets.lake.table import Column
from optret_assets.market.columns import CONTRACT_ID, FORMATION_DATE, MODEL, UNDERLYING
from optret_assets.plan.task import Task
from optret_assets.settings.model_names import lead

SUBSAMPLES = Analysis("subsamples")

# In the order of sql/evaluation/indices.sql. A component marked "less" counts the other way round.
COMPONENTS = {
    "stock_frictions": {
        "idiovol": "The characteristic.",
        "mve": "The characteristic; less.",
        "age": "The characteristic; less.",
        "ownership": "Share held by institutions, at the last quarter's end whose filings were due; less.",
        "analysts": "Analysts in the latest count of the last 45 days; less.",
    },
    "option_frictions": {
        "optspread": "The characteristic.",
        "margin": "The short margin over the mid.",
        "doi": "The characteristic; less.",
        "bucket_vol": "The characteristic; less.",
        "ivvol": "The characteristic.",
        "kurtosis": "Excess kurtosis of the stock's daily returns over 91 days; needs 30 of them.",
        "baspread": "The characteristic.",
    },
    "mispricing": {
        "volatility_gap": "abs(ivrv).",
        "price_gap": "Absolute mean log ratio of the stock's short-term at-the-money mids to Black-Scholes.",
        "forecast_size": "The lead model's absolute forecast.",
    },
}

INDICES = table(
    "indices",
    "Each forecast position's quintile of the three indices on its formation date, and their components.",
    (FORMATION_DATE, CONTRACT_ID),
    (
        UNDERLYING,
        *(
            Column(index, "integer", "1 (least) to 5; null without over half of its components.")
            for index in COMPONENTS
        ),
        *(double(name, f"Of {index}. {text}") for index, parts in COMPONENTS.items() for name, text in parts.items()),
    ),
)
CELL = (
    MODEL,
    Column("split", "varchar", f"The index: {', '.join(COMPONENTS)}."),
    Column("subsample", "varchar", "Its quintile, or H-L for the results of 5 less those of 1."),
    Column("portfolio", "varchar", "The quintile of the forecasts within it, or H-L for 5 minus 1."),
)
DOUBLE_SORT_RETURNS = table(
    "double_sort_returns",
    "Quintiles of each featured model's forecasts within each quintile of an index, equally weighted.",
    (FORMATION_DATE, *CELL),
    RETURNS,
)
DOUBLE_SORT_SCORES = table("double_sort_scores", "Their performance.", CELL, PERFORMANCE)


def _indices(task: Task) -> DuckDBPyRelation:
    task.provide_periods(formed(task))
    sorting.of_models(task.db.view("forecasts"), [lead(task.settings.models.names)]).create_view("lead_forecasts")
    task.define("characteristics/held_stocks")
    task.store("characteristics/stocks/held", "stock_frictions", "index_components")
    return task.sql("indices")


def _double_sorts(task: Task) -> DuckDBPyRelation:
    sorting.scored(task)
    entries = sorting.featured_only(task, task.sql("subsample_entries").filter(f"split in {tuple(COMPONENTS)}"))
    sorts = sorting.portfolios(task, sorting.sort(task, entries.select("* replace (1 as weight, 5 as quantiles)")))
    sorts.create_view("double_sorts")
    return sorting.stacked(task, sorts, task.sql("index_differences"))


FAMILIES = ("contract", "bucket", "surface", "stock", "accounting")
AT_FORMATION = SUBSAMPLES.when_formed(
    INDICES,
    _indices,
    *map(Input, ("positions", "forecasts", "expected_costs", "stocks", "rates", "ownership", "analysts")),
    *(Input(f"{family}_characteristics") for family in FAMILIES),
    Input("stock_history", (-5, 0)),
)
STEPS = (
    SUBSAMPLES.when_ended(DOUBLE_SORT_RETURNS, _double_sorts, *SCORED, Input("subsamples")),
    SUBSAMPLES.summary(DOUBLE_SORT_SCORES, DOUBLE_SORT_RETURNS, statistics.performance),
)
