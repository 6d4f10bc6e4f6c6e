"""Building one partition: read its inputs, run its step, check the rows, publish them."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.errors import OptretError, TimeLimitError, name_some
from optret_assets.lake.basis import Basis, digest, recording
from optret_assets.lake.code import Version
from optret_assets.lake.database import blank_slate, connect
from optret_assets.lake.expectations import Verdict
from optret_assets.lake.files import file_hash
from optret_assets.lake.freshness import Freshness
from optret_assets.lake.machine import GB, Machine
from optret_assets.lake.notes import Note
from optret_assets.lake.partitions import BasePlan
from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.repairs import Repair
from optret_assets.lake.slots import reserved
from optret_assets.lake.store import Lake, Record
from optret_assets.lake.table import Table, conform, quote
from optret_assets.lake.task import BaseTask
from optret_assets.lake.views import attach

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 24
UNREADABLE = ("Failed to read file", "TProtocolException", "Out of buffer")  # DuckDB's words for damaged Parquet


@dataclass(frozen=True)
class Built:
    """A published partition."""

    record: Record
    verdicts: list[Verdict] = field(default_factory=list)
    notes: dict[str, Note] = field(default_factory=dict)
    preview: pd.DataFrame | None = field(default=None, compare=False)


class RejectedError(OptretError):
    """The rows failed a suite. The partition keeps what it held."""

    def __init__(self, cause: str, remedy: str, verdicts: list[Verdict]) -> None:
        super().__init__(cause, remedy)
        self.verdicts = verdicts


class Builder:
    """Builds the partitions of one plan. The UI and the command line both go through it."""

    def __init__(self, plan: BasePlan, pipeline: Pipeline, machine: Machine | None = None) -> None:
        self.plan = plan
        self.pipeline = pipeline
        self.lake = plan.lake
        self.machine = machine or plan.machine
        self._freshness = Freshness(plan, pipeline)
        self._timed_out: dict[str, TimeLimitError] = {}

    @cached_property
    def _db(self) -> DuckDBPyConnection:
        return connect(self.machine, self.lake.folder)

    def is_fresh(self, node: Node) -> bool:
        return self._freshness.is_fresh_now(node)

    def build(self, node: Node) -> Built:
        with _explained(node, self.lake), self.lake.building(*node):
            return self._build_locked(node)

    def build_if_stale(self, node: Node) -> Built | None:
        """Another run may have built it while this one waited for the lock."""
        with _explained(node, self.lake), self.lake.building(*node):
            return None if self.is_fresh(node) else self._build_locked(node)

    def _build_locked(self, node: Node) -> Built:
        if node.table in self._timed_out:
            raise self._timed_out[node.table]
        self._require_fresh_inputs(node)
        version, _ = self._freshness.code(node.table)
        inputs = self._freshness.inputs(node)
        given = self._freshness.given(node.table, inputs)
        with (
            self._room_for(node) as threads,
            blank_slate(self._db) as db,
            self.lake.scratch(*node, digest(given)) as scratch,
        ):
            task = self.pipeline.task_type(self.plan, node.partition, db, threads, inputs, scratch)
            try:
                return self._build(task, node, given, version)
            except TimeLimitError as error:
                self._timed_out[node.table] = error
                raise

    def _require_fresh_inputs(self, node: Node) -> None:
        if node.partition not in self.plan.partitions(self.pipeline[node.table].axis):
            raise OptretError(f"{node} is outside the study's data and settings.", "Reload the definitions.")
        self._freshness.look_again()
        state = self._freshness.state(node)
        if state.obstacle:
            raise state.obstacle
        if state.waits_for:
            reasons = [f"{source} ({self._freshness.state(source).reason})" for source in state.waits_for]
            raise OptretError(
                f"{node} reads partitions that are not up to date: {name_some(reasons)}.",
                f"`{self.pipeline[node.table].command}` builds everything in order.",
            )

    def _require_unchanged_inputs(self, node: Node) -> None:
        """A run under other files or settings may have replaced one. The record would then name the wrong rows."""
        for source in self.pipeline.upstream(self.plan, node):
            seen, found = self._freshness.state(source).record, self.lake.record(*source)
            if seen and (not found or found.fingerprint != seen.fingerprint):
                raise OptretError(f"Another run changed {source} while this one built {node}.", "Run again.")
            if self.pipeline[source.table].view:
                self._require_unchanged_inputs(source)

    def _room_for(self, node: Node) -> AbstractContextManager[int]:
        """Wait until the machine has the memory for a heavy step. Gives the threads that the step may use."""
        step = self.pipeline[node.table]
        if not step.is_heavy:
            return nullcontext(self.machine.threads)
        needed = sum(
            source.bytes_per_row * record.rows
            for source in step.inputs
            for partition in self.pipeline.read_through(self.plan, node, source)
            if (record := self._freshness.state(Node(source.table, partition)).record)
        )
        if needed > self.machine.memory:
            less = "give the study fewer rows" if step.study else "set a later `start` under [study]"
            raise OptretError(
                f"{node} needs about {needed / GB:.1f} GB of memory, and may use {self.machine.memory / GB:.1f} GB.",
                f"Raise `memory_gb` under [compute] if the machine has more, or {less}.",
            )
        return reserved(self.machine, needed, self.lake.work)

    def _build(self, task: BaseTask, node: Node, given: Basis, version: Version) -> Built:
        step, db = self.pipeline[node.table], task.db
        for source in step.inputs:
            attach(db, self.lake, self.pipeline, source.table, self.pipeline.read_through(self.plan, node, source))
        with recording(self.plan) as asked:
            version.depend_on_libraries()
            task.begin()
            candidate = step.build(task) if step.view else conform(db, step.build(task), step.table)
            verdicts = [suite.validate(task) for suite in step.suites]
        if step.view:
            return self._publish_view(task, node, candidate, asked | given)
        for verdict in verdicts:
            if verdict.failure and verdict.is_blocking:
                example = f" ({verdict.place})" if verdict.place else ""
                cause = f"{node} was not published: {verdict.failure.cause}{example}."
                raise RejectedError(cause, verdict.failure.remedy, verdicts)

        # A sum of row hashes does not depend on the order in which threads reach the rows.
        [(rows, row_hashes)] = db.sql("select count(*), sum(hash(hash(*columns(*)))) from candidate").fetchall()
        fingerprint = digest([step.table.names, rows, row_hashes])
        repair, written = Repair(self.lake), file_hash(step.file) if step.file else None
        warnings = {verdict.suite: verdict.failure.name for verdict in verdicts if verdict.failure}
        timeline = _timeline(candidate, step.table)
        record = Record(fingerprint, rows, asked | given, step.is_simulated, timeline, written, warnings)
        self._require_unchanged_inputs(node)
        if step.archive:
            step.archive(self.plan, candidate)
        earlier = self.lake.record(*node)
        is_changed = earlier.fingerprint != fingerprint if earlier else not self.lake.is_damaged(*node)
        if is_changed and not step.study:
            repair.keep(node, self.plan.state)
        self.lake.publish(db, candidate, *node, record)
        if step.file and not step.study:  # the report, which follows all else
            repair.finish()
        return Built(record, verdicts, task.notes, _preview(candidate, step.table))

    def _publish_view(self, task: BaseTask, node: Node, rows: DuckDBPyRelation, basis: Basis) -> Built:
        """A view stores only its record. Its rows change exactly when those of its inputs do."""
        table = self.pipeline[node.table].table
        [(count,)] = rows.count("*").fetchall()
        fingerprint = digest(list(task.inputs.values()))
        record = Record(fingerprint, count, basis, self.pipeline[node.table].is_simulated)
        key = ", ".join(table.key)
        self.lake.publish(task.db, rows.select(key).limit(0), *node, record)
        return Built(record, [], {}, _preview(rows.order(key), table))


@contextmanager
def _explained(node: Node, lake: Lake) -> Iterator[None]:
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        raise OptretError(
            f"{node} ran out of memory: {str(error).splitlines()[0]}.",
            "Lower `workers` or raise `memory_gb` under [compute], and check that the disk has room.",
        ) from error
    except (duckdb.IOException, OSError) as error:
        raise OptretError(
            f"{node} could not be built: {_last_words(error)}.",
            "Check that the project's folder is writable and its disk has room, then run again.",
        ) from error
    except duckdb.Error as error:
        if not any(words in str(error) for words in UNREADABLE):
            raise
        # A failing disk changes bytes without touching the file's times, so the notes of earlier checks are void.
        shutil.rmtree(lake.verified, ignore_errors=True)
        raise OptretError(
            f"{node} could not read its inputs: {_last_words(error)}.",
            "Run again: that checks every file of the lake, and builds the damaged ones anew.",
        ) from error


def _last_words(error: Exception) -> str:
    return "the disk is full" if "No space left" in str(error) else str(error).splitlines()[0]


def _timeline(rows: DuckDBPyRelation, table: Table) -> dict[str, int] | None:
    if not table.dated_by:
        return None
    timeline: Counter[str] = Counter()
    values = [quote(name) for name in table.names if name not in table.dated_by[1:]]
    for column in table.dated_by:
        hashes = f"strftime({column}, '%Y-%m') as month, sum(hash(hash({column}, {', '.join(values)})))"
        timeline.update(dict(rows.filter(f"{column} is not null").aggregate(hashes, "month").fetchall()))
    return dict(sorted(timeline.items()))


def _preview(rows: DuckDBPyRelation, table: Table) -> pd.DataFrame:
    shown = [quote(column.name) for column in table.columns if not column.type.endswith(("blob", "[]"))]
    preview: pd.DataFrame = (
        rows.select(", ".join(shown[:PREVIEW_COLUMNS])).limit(PREVIEW_ROWS).to_arrow_table().to_pandas()
    )
    return preview
