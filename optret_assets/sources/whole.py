"""Staging the sources that are small enough to be one table each: links, accounts, holders, news and states."""

from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.plan.task import Task
from optret_assets.sources import facts, fields
from optret_assets.sources.events import provide_named
from optret_assets.sources.fields import Source
from optret_assets.sources.layouts import DESCRIBED
from optret_assets.sources.raw import distinct_rows, provide_raw

MOST_SERIES, MOST_LABELS = 50, 12
USUAL_VIX = (5, 90)


def stage_by_query(source: Source, task: Task) -> DuckDBPyRelation:
    """For a source that needs only the SQL file of its name."""
    provide_raw(task, source)
    return task.sql(f"sources/{source.name}")


def stage_annual(task: Task) -> DuckDBPyRelation:
    """The usual annual statements."""
    _provide_statements(task, fields.ANNUAL)
    return distinct_rows(task, "incoming_annual", ("company", "datadate"))


def stage_quarterly(task: Task) -> DuckDBPyRelation:
    """The usual quarterly statements."""
    _provide_statements(task, fields.QUARTERLY)
    distinct_rows(task, "incoming_quarterly", ("company", "datadate", "fyearq", "fqtr"))
    return task.sql("sources/quarterly_accounts")


def stage_news(task: Task) -> DuckDBPyRelation:
    """The days with news."""
    provide_named(task, fields.NEWS, None)
    return task.sql("sources/news")


def stage_vix(task: Task) -> DuckDBPyRelation:
    """Its closes, which must be in points."""
    provide_raw(task, fields.VIX)
    closes = distinct_rows(task, "incoming_vix", ("date",))
    [(usual,)] = closes.aggregate("median(close)").fetchall()
    if usual is not None and not USUAL_VIX[0] <= usual <= USUAL_VIX[1]:
        raise OptretError(
            f"The median close in [sources.vix] is {usual:g}, which is no level of the VIX.",
            'Check the file. If it has decimals like 0.2, set units = { close = "decimal" } there.',
        )
    return closes


def stage_states(task: Task) -> DuckDBPyRelation:
    """Each series must be of a few labels, or of numbers. The VIX is one."""
    provide_raw(task, fields.STATES)
    states = distinct_rows(task, "incoming_states", ("series", "date"))
    kinds = states.aggregate("series, count(distinct state), count(value)", "series").order("series").fetchall()
    if task.settings.sources.states and not task.ask(facts.has_values, "states", None, ["state", "value"]):
        raise OptretError(
            "[sources.states] has no row with a `state` or a `value`.",
            'Name the column of labels or of numbers there: columns = { value = "its name in the file" }.',
        )
    if len(kinds) > MOST_SERIES:
        raise OptretError(f"[sources.states] has {len(kinds):,} series.", f"Keep at most {MOST_SERIES}.")
    for series, labels, numbers in kinds:
        if labels and numbers:
            raise OptretError(f"{series!r} in [sources.states] has both labels and numbers.", "Keep one of the two.")
        if labels > MOST_LABELS:
            raise OptretError(
                f"{series!r} in [sources.states] has {labels:,} different labels, and the limit is {MOST_LABELS}.",
                "Numbers belong in the column `value`, which is split at its median.",
            )
    return states


def _provide_statements(task: Task, source: Source) -> None:
    """A gvkey looks like a secid or a permno, so one kind of id must never be matched against another."""
    sources = task.settings.sources
    by_gvkey = task.ask(facts.layouts, source.name, None) - {DESCRIBED.name}
    if (by_gvkey or (sources.crsp and getattr(sources, source.name))) and not sources.compustat_links:
        raise OptretError(
            f"The companies of [sources.{source.name}] cannot be matched to stocks.",
            "Add [sources.crsp], [sources.crsp_links] and [sources.compustat_links]. Without CRSP, a file may "
            "instead have a column `company`, and no `gvkey`, that names each stock as the quotes do.",
        )
    provide_raw(task, source)
    task.db.execute("set variable currency = ?", [task.settings.market.currency])
    task.db.execute("set variable company_width = ?", [6 if sources.compustat_links else 0])
