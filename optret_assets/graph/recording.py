"""Keeping a Dagster instance in step with the lake: what was built, what failed, and what is stale."""

from collections.abc import Callable
from typing import get_args, get_type_hints

import dagster as dg

from optret_assets.graph import metadata, staleness, versions
from optret_assets.graph.naming import Names
from optret_assets.graph.partitions import partitions_def
from optret_assets.lake.builder import Built
from optret_assets.lake.expectations import Verdict
from optret_assets.lake.freshness import Freshness
from optret_assets.lake.partitions import WHOLE
from optret_assets.lake.pipeline import Node
from optret_assets.lake.scheduling import BuildResult
from optret_assets.lake.step import Step
from optret_assets.plan import Plan

Event = dg.AssetMaterialization | dg.AssetCheckEvaluation
# The type by which a check's evaluation names the materialization that it is about.
TARGET, _ = get_args(get_type_hints(dg.AssetCheckEvaluation)["target_materialization_data"])


def partition_of(node: Node) -> str | None:
    """As Dagster has it."""
    return None if node.partition == WHOLE else node.partition


class Recorder:
    """`log` records an event in a run of the instance. Dagster keeps a partition's checks only within runs."""

    def __init__(
        self,
        plan: Plan,
        freshness: Freshness,
        names: Names,
        instance: dg.DagsterInstance,
        log: Callable[[Event], None] | None = None,
    ) -> None:
        self.plan, self.freshness, self.names, self.instance = plan, freshness, names, instance
        self.log = log or instance.report_runless_asset_event
        self.steps = freshness.pipeline
        self.failed: set[Node] = set()
        self._unversioned = versions.read_in_part(self.steps)

    def result(self, result: BuildResult) -> None:
        """A partition that was just built or refused, with its checks."""
        if result.built:
            self.log(self.materialization(result.node, result.built))
        if result.failure:
            self.failed.add(result.node)
        self.checks(result.node, result.verdicts)

    def confirm(self, node: Node) -> None:
        """Record in the run a partition that it found fresh, with all that was shown when those rows were built."""
        record, last = self.plan.lake.record(*node), self._latest(node)
        assert record
        event = self.materialization(node, Built(record))
        shown = last.asset_materialization.metadata if last and last.asset_materialization else {}
        self.log(event.with_metadata(shown) if shown.get("fingerprint") == event.metadata["fingerprint"] else event)
        self.recall_checks(node)

    def materialization(self, node: Node, built: Built) -> dg.AssetMaterialization:
        shown = metadata.of_partition(built, self.plan.lake.path(*node))
        tags = versions.tags(self.plan, self.steps, self._unversioned, self.names, node, built.record)
        return dg.AssetMaterialization(self.names.key(node.table), None, shown, partition_of(node), tags)

    def checks(self, node: Node, verdicts: list[Verdict]) -> None:
        last = self._latest(node) if verdicts else None
        target = last and TARGET(storage_id=last.storage_id, run_id=last.run_id, timestamp=last.timestamp)
        for verdict in verdicts:
            self.log(metadata.check_evaluation(self.names.key(node.table), partition_of(node), verdict, target))

    def behind(self) -> dict[Node, bool]:
        """The fresh partitions that the instance does not show as such, each with whether it shows it as failed.

        Another instance may have built them, or a mended file may have made them fresh again without a build.
        """
        found = {}
        for step in self.steps:
            for partition, status in self._statuses(step).items():
                node = Node(step.name, partition)
                if status not in ("MATERIALIZED", "IN_PROGRESS") and not self.freshness.state(node).reason:
                    found[node] = status == "FAILED"
                elif status == "FAILED":
                    self.failed.add(node)
        return found

    def catch_up(self, node: Node) -> None:
        """Record a fresh partition outside any run, since none of this instance has built it."""
        record = self.freshness.state(node).record
        assert record
        self.instance.report_runless_asset_event(self.materialization(node, Built(record)))

    def recall_checks(self, node: Node) -> None:
        """Those of a fresh partition. Its rows passed every suite, but for the warnings in their record."""
        record, suites = self.plan.lake.record(*node), self.steps[node.table].suites
        assert record
        self.checks(node, [suite.recalled(record.warnings.get(suite.name)) for suite in suites])

    def up_to_date(self, stale: dict[Node, str]) -> list[dg.AssetCheckEvaluation]:
        """That check of every asset."""
        return staleness.evaluations(self.names, self.steps, stale, self.failed & stale.keys())

    def _statuses(self, step: Step) -> dict[str, str | None]:
        key, keys = self.names.key(step.name), self.plan.partitions(step.axis)
        if definition := partitions_def(self.plan, step.axis):
            found = self.instance.get_status_by_partition(key, keys, definition) or {}
            return {each: status.value if (status := found.get(each)) else None for each in keys}
        return {WHOLE: self._overall_status(step)}

    def _overall_status(self, step: Step) -> str | None:
        for found in self.instance.get_asset_records([self.names.key(step.name)]):
            event, run_id = found.asset_entry.last_materialization, found.asset_entry.last_run_id
            is_attempt = run_id and not (event and event.run_id == run_id)
            run = self.instance.get_run_by_id(run_id) if run_id and is_attempt else None
            if run and (run.is_failure or not run.is_finished):
                return "FAILED" if run.is_failure else "IN_PROGRESS"
            shown, record = event and event.asset_materialization, self.plan.lake.record(step.name, WHOLE)
            if shown and record and shown.metadata.get("fingerprint") == dg.MetadataValue.text(record.fingerprint):
                return "MATERIALIZED"
        return None

    def _latest(self, node: Node) -> dg.EventLogRecord | None:
        partitions = None if node.partition == WHOLE else [node.partition]
        wanted = dg.AssetRecordsFilter(self.names.key(node.table), asset_partitions=partitions)
        return next(iter(self.instance.fetch_materializations(wanted, limit=1).records), None)
