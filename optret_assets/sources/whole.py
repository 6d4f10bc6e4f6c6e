"""Staging the sources that are small enough to be one table each: links, accounts, ownership and analysts."""

from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.task import Task
from optret_assets.plan import Plan
from optret_assets.sources import fields
from optret_assets.sources.fields import Source
from optret_assets.sources.layouts import DESCRIBED
from optret_assets.sources.raw import distinct_rows, provide_raw, raw_rows


def whole_inputs(source: Source, plan: Plan, partition: str) -> dict[str, object]:
    """For `Step.uses`."""
    sources = plan.settings.sources
    links = [sources.crsp is None, sources.compustat_links is None, sorted(_layouts(plan, source))]
    return {**raw_rows(plan, source, plan.manifest.months(source.name)), "link sources": links}


def stage_by_query(source: Source, task: Task) -> DuckDBPyRelation:
    """For a source that needs only the SQL file of its name."""
    _provide_whole(task, source)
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


def _provide_whole(task: Task, source: Source) -> None:
    provide_raw(task, source, sorted(task.plan.manifest.months(source.name)))


def _layouts(plan: Plan, source: Source) -> set[str]:
    return {entry.layout for entry in plan.manifest.entries if entry.source == source.name}


def _provide_statements(task: Task, source: Source) -> None:
    """A gvkey looks like a secid or a permno, so one kind of id must never be matched against another."""
    sources = task.plan.settings.sources
    by_gvkey = _layouts(task.plan, source) - {DESCRIBED.name}
    if (by_gvkey or (sources.crsp and getattr(sources, source.name))) and not sources.compustat_links:
        raise OptretError(
            f"The companies of [sources.{source.name}] cannot be matched to stocks.",
            "Add [sources.crsp], [sources.crsp_links] and [sources.compustat_links]. Without CRSP, a file may "
            "instead have a column `company`, and no `gvkey`, that names each stock as the quotes do.",
        )
    _provide_whole(task, source)
    task.db.execute("set variable company_width = ?", [6 if sources.compustat_links else 0])
