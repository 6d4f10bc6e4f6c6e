"""Building and querying a project from a test."""

import os
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest
from typer.testing import CliRunner

from optret_assets.catalog import open_catalog, words_in
from optret_assets.cli.main import app
from optret_assets.interface.reading import last_scanned, main_tables
from optret_assets.interface.updating import plan_for
from optret_assets.lake.builder import Builder
from optret_assets.lake.freshness import Freshness
from optret_assets.lake.scheduling import ranges
from optret_assets.lake.task import RangeError
from optret_assets.project import ProjectFolder
from optret_assets.sources.scan import scan
from optret_assets.steps import everything, pipeline, selected

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the vendors' data in ../shared is absent")


def plan_of(folder):
    return scan(ProjectFolder.open(folder))


def build(folder, *tables):
    """Build what is stale with the real builder but without Dagster. Returns what was built."""
    project = ProjectFolder.open(folder)
    steps = selected(project, tables)
    plan = plan_for(project, steps)
    builder, freshness, built = Builder(plan, steps), Freshness(plan, steps), {}
    for _, nodes in groupby(steps.nodes(plan), key=lambda node: node.table):
        stale = [node for node in nodes if not freshness.is_fresh_now(node)]
        for together in ranges(stale, freshness):
            try:
                built |= builder.build_together(together)
            except RangeError:
                built |= {node: builder.build(node) for node in together}
    return built


def stale(folder):
    plan = plan_of(folder)
    return {str(node): reason for node, reason in Freshness(plan, pipeline(plan.project)).stale().items()}


def query(folder, sql):
    project = ProjectFolder.open(folder)
    with open_catalog(last_scanned(project), everything(project), words_in(sql)) as catalog:
        return catalog.db.sql(sql).df()


def opened(folder):
    return main_tables(ProjectFolder.open(folder))


def published(folder):
    """The bytes of every published partition."""
    files = (folder / "lake").glob("*/*.parquet")
    return {f"{file.parent.name} {file.stem}": file.read_bytes() for file in files}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def command(*arguments):
    return [str(Path(sys.executable).with_name("optret")), *map(str, arguments)]


def optret(*arguments, **options):
    """Run the installed command."""
    environment = {key: value for key, value in os.environ.items() if key not in ("OPTRET_PROJECT", "DAGSTER_HOME")}
    return subprocess.run(command(*arguments), capture_output=True, text=True, env=environment, **options)


def in_process(folder, *arguments):
    """The standard output of a command that succeeds, without the seconds that a new process takes."""
    result = CliRunner().invoke(app, [*map(str, arguments), "--project", str(folder)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout
