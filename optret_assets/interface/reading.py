"""Reading the tables as of the last scan. Nothing here builds or scans."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

import duckdb
import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.catalog import Catalog, open_catalog, words_in
from optret_assets.errors import OptretError, did_you_mean, name_some
from optret_assets.interface import Notify
from optret_assets.lake.pipeline import Node
from optret_assets.lake.statements import lock_output_settings, targets
from optret_assets.lake.table import quote
from optret_assets.lake.views import attach
from optret_assets.plan import Plan
from optret_assets.plan.manifest import Manifest
from optret_assets.project import ProjectFolder
from optret_assets.protection import require_unprotected
from optret_assets.report.notices import SIMULATED
from optret_assets.sources.scan import has_unscanned_changes
from optret_assets.steps import everything, selected


def last_scanned(project: ProjectFolder) -> Plan:
    """The plan, without a look at the source files."""
    return Plan(project, Manifest.read(project.lake))


def main_tables(project: ProjectFolder, only: Collection[str] | None = None) -> AbstractContextManager[Catalog]:
    """Open the main graph's tables, or only those."""
    return open_catalog(last_scanned(project), selected(project, []), only)


@contextmanager
def querying(project: ProjectFolder, query: str, notify: Notify) -> Iterator[DuckDBPyRelation | None]:
    """The rows of a user's query, which are fetched only as the block reads them."""
    with open_catalog(last_scanned(project), everything(project), words_in(query)) as catalog:
        words = set(re.findall(r"\w+", query.lower()))
        named = [step.name for step in catalog.pipeline if step.name.lower() in words]
        try:
            yield _execute(catalog, query)
        except duckdb.Error as error:
            if isinstance(error, duckdb.CatalogException):
                catalog.require(*(name for name in catalog.damaged if name.lower() in words), *named)
            tables = ", ".join(catalog.built) or "none yet"
            raise OptretError(f"{str(error).strip()}\n", f"Correct the query. The built tables: {tables}.") from None
        tell_of_tables(catalog, named, notify)


def table(project: ProjectFolder, name: str, partitions: list[str] | None, notify: Notify) -> pd.DataFrame:
    """A table's rows, in the order of its key."""
    steps = everything(project)
    with open_catalog(last_scanned(project), steps, [name.lower()] if partitions is None else []) as catalog:
        known = [*(step.name for step in steps), *catalog.built, *catalog.damaged]
        if name not in known:
            raise OptretError(
                f"There is no table named {name}.", f"{did_you_mean(name, known)}docs/tables.md lists them."
            )
        catalog.require(name)
        if partitions is not None:
            _attach_partitions(catalog, name, partitions)
        rows = catalog.db.view(name)
        if name in steps:
            rows = rows.order(", ".join(quote(column) for column in steps[name].table.key))
        tell_of_tables(catalog, [name] if name in steps else [], notify)
        frame: pd.DataFrame = rows.df()
        return frame


def tell_of_tables(catalog: Catalog, tables: Collection[str], notify: Notify) -> None:
    """Say if they may be out of date, or are simulated."""
    warn_if_stale(catalog, tables, notify)
    simulated = [name for name in tables if catalog.is_simulated(name)]
    is_own_data = tables and not simulated and all(catalog.pipeline[name].study for name in tables)
    if catalog.plan.project.is_simulated and not is_own_data:
        notify(SIMULATED)
    elif simulated:
        notify(f"Simulated data: {', '.join(simulated)}. These results say nothing about real markets.")


def warn_if_stale(catalog: Catalog, tables: Iterable[str], notify: Notify) -> bool:
    """Say so if any of those tables may be out of date."""
    if not (built := set(tables) & set(catalog.built)):
        return False
    upstream = catalog.pipeline.leading_to(name for name in built if name in catalog.pipeline)
    if not all(step.study for step in upstream) and has_unscanned_changes(catalog.plan):
        notify("The source files, their settings or optret have changed since this was built. See `optret status`.")
        return True
    if outdated := catalog.stale(built):
        notify(outdated)
    return bool(outdated)


def _attach_partitions(catalog: Catalog, name: str, partitions: list[str]) -> None:
    if name not in catalog.pipeline:
        raise OptretError(f"{name} has no partitions.", "Read the whole table.")
    step, keys = catalog.pipeline[name], catalog.plan.partitions(catalog.pipeline[name].axis)
    if missing := [str(Node(name, key)) for key in partitions if key not in keys or not catalog.lake.record(name, key)]:
        raise OptretError(
            f"Not built: {name_some(missing)}.",
            f"Its partitions run from {keys[0]} to {keys[-1]}, and `{step.command}` builds them.",
        )
    attach(catalog.db, catalog.lake, catalog.pipeline, name, sorted(set(partitions)), may_be_stale=True)


def _execute(catalog: Catalog, query: str) -> DuckDBPyRelation | None:
    """The last statement's rows. Each is checked just before it runs, since its path may depend on those before."""
    db = catalog.db
    lock_output_settings(db)
    statements = db.extract_statements(query)
    for statement in statements:
        for path, is_folder in targets(db, statement):
            require_unprotected(catalog.plan.project, path, is_folder=is_folder)
        if statement is statements[-1]:
            return db.sql(statement.query)
        db.execute(statement.query)
    return None
