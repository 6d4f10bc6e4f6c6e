"""Staging the volatility surface: the vendor's on the days that it covers, and else one made from the quotes."""

from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.database import count_rows
from optret_assets.plan.task import Task
from optret_assets.sources import facts, fields, tables
from optret_assets.sources.events import provide_named
from optret_assets.sources.raw import distinct_rows, provide_trading_days
from optret_assets.sources.smiles import computed_surface

# Bounds on the month's median at the money. A wrong unit moves it a hundredfold.
PLAUSIBLE = {"iv": (0.02, 5.0), "strike": (0.2, 5.0)}


def stage_surface(task: Task) -> DuckDBPyRelation:
    """The at-the-money points of each day, and the out-of-the-money ones of each formation date."""
    task.provide_periods(task.formed())
    provide_named(task, fields.SURFACE, task.ask(facts.option_months, task.partition))
    if not task.db.view("raw_surface").limit(1).fetchall():
        task.notes["made from"] = "the quotes"
        return computed_surface(task)
    provide_trading_days(task)
    surface = distinct_rows(task, "incoming_surface", tables.SURFACE.key)
    _check_units(task)
    task.db.execute("create table uncovered as select distinct date from quotes except select date from raw_surface")
    if not count_rows(task.db, "uncovered"):
        task.notes["made from"] = "[sources.surface]"
        return surface
    task.db.execute("alter view quotes rename to all_quotes")
    task.db.sql("from all_quotes semi join uncovered using (date)").create_view("quotes")
    task.notes["made from"] = "[sources.surface], and the quotes on the days that it lacks"
    columns = ", ".join(tables.SURFACE.names)
    return surface.select(columns).union(computed_surface(task).select(columns))


def _check_units(task: Task) -> None:
    [medians] = task.sql("sources/surface_units").fetchall()
    for (name, (low, high)), median in zip(PLAUSIBLE.items(), medians, strict=True):
        if median is None and task.db.view("quotes").limit(1).fetchall():
            raise OptretError(
                f"[sources.surface] has no at-the-money point for any stock with a price in {task.partition}.",
                'Check that it names stocks as the quotes do. For deltas like 0.5, set units = { delta = "decimal" }.',
            )
        if median is not None and not low <= median <= high:
            what = "volatility" if name == "iv" else "strike over the stock price"
            raise OptretError(
                f"The median at-the-money {what} in [sources.surface] is {median:.3g} in {task.partition}.",
                f"Correct units.{name} there.",
            )
