"""What it costs to borrow each stock: the source's fee where there is one, and else the one that the options imply."""

from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.months import months_between, shift
from optret_assets.plan.task import Task
from optret_assets.sources import fields
from optret_assets.sources.events import provide_named
from optret_assets.sources.raw import distinct_rows

LASTS_DAYS = 35  # so that a monthly file serves
COSTLY_FEE = 0.01  # a year; most stocks cost about a third of that
LARGEST_USUAL_FEE = 0.2  # in percent, that of an ordinary stock is above it


def borrow_fees(task: Task) -> DuckDBPyRelation:
    """The month's rows of `borrow_fees`."""
    provide_named(task, fields.BORROW_FEES, months_between(shift(task.partition, -2), task.partition))
    [(usual,)] = distinct_rows(task, "incoming_fees", ("underlying", "date")).aggregate("median(fee)").fetchall()
    source = task.settings.sources.borrow_fees
    if source and (usual or 0) > LARGEST_USUAL_FEE and not any("fee" in group.units for group in source.groups):
        raise OptretError(
            f"The median fee in [sources.borrow_fees] is {usual:g} up to {task.partition}, which may be a percentage.",
            'Set units = { fee = "percent" } or "decimal" there.',
        )
    return task.sql("sample/borrow_fees", lasts_days=LASTS_DAYS, implied_fees=task.settings.costs.implied_fees)
