"""Accuracy and H-L within parts of the cross-section. Each part is demeaned and sorted on its own."""

from duckdb import DuckDBPyRelation

from optret_assets.evaluation import sorting, statistics
from optret_assets.evaluation.columns import RESULTS, SCORES
from optret_assets.evaluation.declaring import SCORED, ended, table
from optret_assets.evaluation.indices import COMPONENTS, SUBSAMPLES
from optret_assets.lake.step import Input
from optret_assets.lake.table import Column
from optret_assets.market.columns import CONTRACT_ID, FORMATION_DATE, MODEL
from optret_assets.plan.dates import at_formation
from optret_assets.plan.task import Task

LABELS = table(
    "subsamples",
    "The subsamples of each tested position, in the month in which its period ends. Null where no source can tell.",
    (FORMATION_DATE, CONTRACT_ID),
    (
        Column("side", "varchar", "calls or puts."),
        Column("bucket", "varchar", "Its bucket of maturity and moneyness."),
        Column("size", "varchar", "largest, if among the universe's `largest_stocks` at formation; else others."),
        Column("earnings", "varchar", "with or without an announcement in the holding period."),
        Column("news", "varchar", "with or without news in the holding period."),
        *(Column(index, "varchar", "The quintile in `indices`.") for index in COMPONENTS),
    ),
)
CELL = (
    MODEL,
    Column(
        "split", "varchar", "A column of `subsamples`; or bucket_portfolio, where a stock's bucket is one position."
    ),
    Column("subsample", "varchar", "A value of that column."),
)
SUBSAMPLE_PERIODS = table(
    "subsample_periods", "Each period's errors and H-L return within each subsample.", (FORMATION_DATE, *CELL), RESULTS
)
SUBSAMPLE_SCORES = table("subsample_scores", "Each subsample over all test periods.", CELL, SCORES)


def _labels(task: Task) -> DuckDBPyRelation:
    task.provide_periods(ended(task), with_ends=True)
    task.define("characteristics/held_stocks")
    task.store("characteristics/stocks/held")
    return task.sql("subsamples", largest_stocks=task.settings.evidence.largest_stocks)


def _periods(task: Task) -> DuckDBPyRelation:
    sorting.scored(task)
    entries = task.sql("subsample_entries")
    buckets = sorting.results(task, sorting.pools(task, entries.filter("split = 'bucket'")))
    return sorting.stacked(
        task, sorting.results(task, entries), buckets.select("* replace ('bucket_portfolio' as split)")
    )


STEPS = (
    SUBSAMPLES.when_ended(
        LABELS,
        _labels,
        *map(at_formation, ("positions", "indices", "contract_characteristics", "stocks", "stock_history")),
        *map(Input, ("quarterly_accounts", "news")),
    ),
    SUBSAMPLES.when_ended(SUBSAMPLE_PERIODS, _periods, *SCORED, Input("subsamples")),
    SUBSAMPLES.summary(SUBSAMPLE_SCORES, SUBSAMPLE_PERIODS, statistics.scores),
)
