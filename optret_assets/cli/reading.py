"""`optret sql`, and what it shares with the other commands that read. They build nothing and scan nothing."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from optret_assets.cli.console import say, show, warn, write_csv
from optret_assets.errors import OptretError
from optret_assets.lake.catalog import Catalog, open_catalog, words_in
from optret_assets.lake.statements import lock_output_settings, targets
from optret_assets.plan import Plan
from optret_assets.project import Project
from optret_assets.protection import require_unprotected
from optret_assets.report import notices
from optret_assets.report.evidence import Evidence
from optret_assets.report.sections import summary
from optret_assets.sources.manifest import Manifest
from optret_assets.sources.scan import has_unscanned_changes
from optret_assets.steps import everything, pipeline, selected


def sql(folder: Path, query: str) -> None:
    """Run the user's query over the project's tables."""
    project = Project.open(folder)
    with open_catalog(Plan(project, Manifest.read(project.lake)), everything(project), words_in(query)) as catalog:
        words = set(re.findall(r"\w+", query.lower()))
        named = [step.name for step in catalog.pipeline if step.name.lower() in words]
        try:
            rows = _execute(catalog, query)
            if rows is not None and sys.stdout.isatty():
                rows.show()
            elif rows is not None:
                write_csv(rows)
        except duckdb.Error as error:
            if isinstance(error, duckdb.CatalogException):
                catalog.require(*(name for name in catalog.damaged if name.lower() in words), *named)
            tables = ", ".join(catalog.built) or "none yet"
            raise OptretError(f"{str(error).strip()}\n", f"Correct the query. The built tables: {tables}.") from None
        warn_if_stale(catalog, named)
        simulated = [name for name in named if catalog.is_simulated(name)]
        is_own_data = named and not simulated and all(catalog.pipeline[name].study for name in named)
        if project.is_simulated and not is_own_data:
            warn(notices.SIMULATED)
        elif simulated:
            warn(f"Simulated data: {', '.join(simulated)}. These results say nothing about real markets.")


def _execute(catalog: Catalog, query: str) -> duckdb.DuckDBPyRelation | None:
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


def show_headline(plan: Plan) -> None:
    """Print the report's first table, with its notices."""
    with open_catalog(plan, pipeline(plan.project)) as catalog:
        evidence = Evidence(catalog.db, plan)
        sheet = summary.headline(evidence)
        show(sheet)
        for text in (sheet.note, *summary.warnings(evidence)):
            say(text)


@contextmanager
def opened(folder: Path, only: Collection[str] | None = None) -> Iterator[Catalog]:
    """The main graph as of its last scan."""
    project = Project.open(folder)
    with open_catalog(Plan(project, Manifest.read(project.lake)), selected(project, []), only) as catalog:
        yield catalog


def warn_if_stale(catalog: Catalog, tables: Iterable[str]) -> bool:
    """Say so if any of those tables may be out of date."""
    if not (built := set(tables) & set(catalog.built)):
        return False
    upstream = catalog.pipeline.leading_to(name for name in built if name in catalog.pipeline)
    if not all(step.study for step in upstream) and has_unscanned_changes(catalog.plan):
        warn("The source files, their settings or optret have changed since this was built. See `optret status`.")
        return True
    if outdated := catalog.stale(built):
        warn(outdated)
    return bool(outdated)
