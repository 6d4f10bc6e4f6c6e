"""The dividends that an option's price allows for: those declared, and those projected from earlier ones."""

from datetime import date

import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.lake.basis import fact
from optret_assets.lake.partitions import Axis
from optret_assets.months import first_day, shift
from optret_assets.plan import Plan
from optret_assets.plan.task import Task
from optret_assets.sources.fields import NOTICE_MONTHS

SPLITS = pa.schema({"underlying": pa.string(), "date": pa.date32(), "ratio": pa.float64()})


def provide_splits(task: Task) -> None:
    """Make the view `splits`, of those that any source declares. The step needs the input `events`."""
    rows = [dict(zip(SPLITS.names, split, strict=True)) for split in sorted(set(task.ask_each(factor_splits)))]
    task.provide("factor_splits", pa.Table.from_pylist(rows, SPLITS))
    task.define("sources/splits")


def provide_coming_dividends(task: Task, valued_days: DuckDBPyRelation) -> None:
    """Make the table `coming_dividends`, for rows of `underlying`, `date` and `close`."""
    provide_splits(task)
    valued_days.create_view("valued_days")
    reach = task.by_month(lambda month: (first_day(month.partition), month.ask(oldest_dividend_day, month.partition)))
    task.provide("dividend_reach", pa.table(list(zip(*reach, strict=True)), ["month", "known_since"]))
    task.store("sources/coming_dividends")


@fact("the first month")
def oldest_dividend_day(plan: Plan, month: str) -> date:
    """The earliest `known_date` in the year of dividends that the month reads. The first partition has older ones."""
    oldest = shift(month, -NOTICE_MONTHS)
    return first_day(oldest) if oldest > plan.partitions(Axis.MONTHS)[0] else date.min


@fact("splits in [sources.stocks]")
def factor_splits(plan: Plan, month: str) -> list[tuple[str, date, float]]:
    """Those that a cumulative factor shows, as far back as a dividend that is projected may lie."""
    first, roster = shift(month, -NOTICE_MONTHS - 1), plan.manifest.roster
    return [
        (roster.spelling("stocks", name), date.fromisoformat(day), ratio)
        for name, day, ratio in roster.splits
        if first <= day[:7] <= month
    ]
