"""Everything that a project has built, open for queries."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from optret_assets.errors import OptretError
from optret_assets.lake.database import blank_slate, connect, read_parquet
from optret_assets.lake.freshness import Freshness, name_some
from optret_assets.lake.issued import ISSUED, issued_folder
from optret_assets.lake.machine import Machine
from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.store import Lake
from optret_assets.lake.task import Task
from optret_assets.lake.views import attach
from optret_assets.plan import Plan

CATALOG_WORDS = ("show", "describe", "pragma", "information_schema", "duckdb_", "sqlite_", "pg_", "query", "export")


@dataclass(frozen=True)
class Catalog:
    """`db` has a view for each table in `built`, over its published partitions within the plan."""

    plan: Plan
    pipeline: Pipeline
    db: DuckDBPyConnection
    built: list[str]

    def require(self, *tables: str) -> None:
        for table in tables:
            if table not in self.built:
                raise OptretError(f"{table} has not been built.", f"Build it with `{self.pipeline[table].command}`.")

    @contextmanager
    def task(self, *nodes: Node) -> Iterator[Task]:
        """A task in the first node's partition that sees what the steps of all of them read, as far as it is built."""
        lake = Lake(self.plan.project.lake)
        with blank_slate(self.db) as db:
            for node in nodes:
                for source in self.pipeline[node.table].inputs:
                    read = self.pipeline.read_through(self.plan, node, source)
                    built = [key for key in read if lake.record(source.table, key)]
                    attach(db, lake, self.pipeline, source.table, built, may_be_stale=True)
            yield Task(self.plan, nodes[0].partition, db, Machine.detect(self.plan.settings.compute).alone().threads)

    def stale(self, tables: Iterable[str]) -> str | None:
        """A sentence that names the partitions of those tables which are out of date, if there are any."""
        names = set(tables)
        freshness = Freshness(self.plan, self.pipeline)
        nodes = [node for node in self.pipeline.nodes(self.plan) if node.table in names]
        if not (stale := [node for node in nodes if freshness.state(node).reason]):
            return None
        study = self.pipeline[stale[0].table].study
        command = f"optret status --study {study}" if study else "optret status"
        return f"Not up to date: {name_some(list(map(str, stale)))}. See `{command}`."

    def is_simulated(self, table: str) -> bool:
        """Whether its published rows are, whatever the settings have become since."""
        lake, keys = Lake(self.plan.project.lake), self.plan.partitions(self.pipeline[table].axis)
        return any(record.simulated for key in keys if (record := lake.record(table, key)))


def words_in(query: str) -> set[str] | None:
    """All that may name a table in the query; None if it may ask which tables there are."""
    words = set(re.findall(r"\w+", query.lower()))
    return None if any(word.startswith(CATALOG_WORDS) for word in words) else words


@contextmanager
def open_catalog(plan: Plan, pipeline: Pipeline, only: Collection[str] | None = None) -> Iterator[Catalog]:
    """Open the lake for reading. It also has `issued_forecasts` and, if simulated, `truth`, which no step can see.

    Opening a table takes time, so `only` may name those that are needed.
    """
    lake, built = Lake(plan.project.lake), []
    with connect(Machine.detect(plan.settings.compute).alone()) as db:
        for step in pipeline:
            stored = [step.name, *(source.table for source in step.inputs if step.view)]
            keys = [key for key in plan.partitions(step.axis) if all(lake.record(table, key) for table in stored)]
            if keys:
                built.append(step.name)
            if keys and (only is None or step.name.lower() in only):
                attach(db, lake, pipeline, step.name, keys, may_be_stale=True)
        if plan.project.is_simulated and plan.project.truth.is_file():
            read_parquet(db, [plan.project.truth]).create_view("truth")
            built.append("truth")
        if files := sorted(issued_folder(plan.project).glob("*/*.parquet")):
            read_parquet(db, files).create_view(ISSUED)
            built.append(ISSUED)
        yield Catalog(plan, pipeline, db, built)
