"""The steps as Dagster assets. Many share an op, in which the engine decides the order and the workers."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import dagster as dg

from optret_assets.graph import metadata, staleness
from optret_assets.graph.failures import errors_as_failures, for_the_ui
from optret_assets.graph.naming import Names
from optret_assets.graph.orphans import claim
from optret_assets.graph.partitions import dependencies, partitions_def
from optret_assets.graph.recording import Recorder, partition_of
from optret_assets.graph.reports import report_address
from optret_assets.graph.runs import BACKFILL, progress_log, record, recording
from optret_assets.graph.tables import TABLES_RESOURCE, TableReader
from optret_assets.interface.updating import Update, exclusive_plan
from optret_assets.lake.builder import Built
from optret_assets.lake.partitions import Axis
from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.scheduling import BuildResult
from optret_assets.lake.step import Step
from optret_assets.plan import Plan
from optret_assets.project import ProjectFolder
from optret_assets.steps import configured

Event = dg.MaterializeResult[None] | dg.AssetCheckResult | dg.AssetObservation


def asset_definitions(plan: Plan, names: Names) -> dg.Definitions:
    """The asset graph for a plan, with the IO manager that reads its tables."""
    with warnings.catch_warnings():
        # For partitioned checks and the mapping's nonexistent partitions. Tests pin how both behave.
        warnings.simplefilter("ignore", dg.PreviewWarning)
        warnings.simplefilter("ignore", dg.BetaWarning)
        steps = configured(plan.project)
        inputs = dependencies(steps, names)
        assets = [_assets(plan, op, own, inputs, names) for op, own in _by_op(steps).items()]
    return dg.Definitions(
        assets=assets, resources={names.name(TABLES_RESOURCE): TableReader(plan.project.folder, names)}
    )


def _by_op(steps: Pipeline) -> dict[str, list[Step]]:
    """Overall tables cannot share an op with partition mappings, so those before and after it have their own."""
    ops: dict[str, list[Step]] = {}
    op_of: dict[str, str] = {}
    for step in steps:
        if step.axis is not Axis.OVERALL:
            op_of[step.name] = "build_partitions"
        elif all(op_of[source.table] == "build_sources" for source in step.inputs):
            op_of[step.name] = "build_sources"
        else:
            op_of[step.name] = "build_results"
        ops.setdefault(op_of[step.name], []).append(step)
    return ops


def _assets(
    plan: Plan, op: str, steps: list[Step], inputs: dict[str, list[dg.AssetDep]], names: Names
) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=names.name(op),
        specs=[_spec(plan, step, inputs[step.name], names) for step in steps],
        check_specs=[check for step in steps for check in _check_specs(plan, step, names)],
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def build(context: dg.AssetExecutionContext) -> Iterator[Event]:
        claim(context)
        with errors_as_failures(names):
            yield from _materialize(context, plan.project.folder, names)

    return build


def _spec(plan: Plan, step: Step, inputs: list[dg.AssetDep], names: Names) -> dg.AssetSpec:
    description = step.table.description + (" Built from simulated data." if step.is_simulated else "")
    address = report_address(step.file) if step.file else None
    return dg.AssetSpec(
        names.key(step.name),
        description=f"[Open the report]({address})\n\n{description}" if address else description,
        group_name=step.group,
        partitions_def=partitions_def(plan, step.axis),
        deps=inputs,
        metadata=metadata.column_schema(step.table) | ({"open": dg.MetadataValue.url(address)} if address else {}),
        skippable=True,
    ).with_io_manager_key(names.name(TABLES_RESOURCE))


def _check_specs(plan: Plan, step: Step, names: Names) -> Iterator[dg.AssetCheckSpec]:
    key, partitions = names.key(step.name), partitions_def(plan, step.axis)
    for suite in step.suites:
        yield dg.AssetCheckSpec(
            suite.name, asset=key, description=suite.description, blocking=suite.is_blocking, partitions_def=partitions
        )
    yield staleness.check_spec(names, step.name)


def _materialize(context: dg.AssetExecutionContext, folder: Path, names: Names) -> Iterator[Event]:
    """Build the selected partitions under the settings and files as they are now, and first what is stale upstream."""
    project = ProjectFolder.open(folder)
    graph = configured(project)
    selected = {graph[key.path[-1]].name for key in context.selected_asset_keys}
    checked = {graph[key.asset_key.path[-1]].name for key in context.selected_asset_check_keys}
    steps = graph.leading_to(selected | checked)
    with exclusive_plan(project, steps, progress_log(context), context.log.warning) as plan:
        asked = [node for name in selected for node in _nodes(context, plan, steps[name])]
        # A backfill takes in all that a mapping reaches, which is years of tables for a fix to one month.
        update = Update(plan, steps, asked, rebuilds=BACKFILL not in context.run.tags)
        with recording(context, update, names) as recorder:
            on_result = partial(record, context, recorder, update)
            if _has_other_ops(context):
                results: list[BuildResult] = []
                _build(context, update, results.append)
                if not update.failures:
                    yield from _outputs(context, recorder, update)
                for result in results:
                    on_result(result)
            else:
                _build(context, update, on_result)
            _recall_checks(context, recorder, [steps[name] for name in sorted(checked - selected)])
    for node, failure in update.failed.items():
        cause = {"failure": for_the_ui(failure, names)}
        yield dg.AssetObservation(names.key(node.table), metadata=cause, partition=partition_of(node))
    update.raise_failures()


def _nodes(context: dg.AssetExecutionContext, plan: Plan, step: Step) -> list[Node]:
    is_chosen = step.axis is not Axis.OVERALL and (context.has_partition_key or context.has_partition_key_range)
    return [Node(step.name, key) for key in (context.partition_keys if is_chosen else plan.partitions(step.axis))]


def _recall_checks(context: dg.AssetExecutionContext, recorder: Recorder, steps: list[Step]) -> None:
    """For checks that are executed without their asset. A stale partition is checked when it is built."""
    for node in (node for step in steps if step.suites for node in _nodes(context, recorder.plan, step)):
        if not recorder.freshness.state(node).reason:
            recorder.recall_checks(node)


def _build(context: dg.AssetExecutionContext, update: Update, on_result: Callable[[BuildResult], None]) -> None:
    with update.start_workers(context.log.warning) as workers:
        update.build(workers, on_result, progress_log(context))


def _has_other_ops(context: dg.AssetExecutionContext) -> bool:
    """Whether the run may have assets or checks that are not this op's."""
    assets, checks = context.run.asset_selection, context.run.asset_check_selection or set()
    return assets is None or not (assets <= context.selected_asset_keys and checks <= context.selected_asset_check_keys)


def _outputs(context: dg.AssetExecutionContext, recorder: Recorder, update: Update) -> Iterator[Event]:
    """Later ops wait for these. Dagster records each for all the run's partitions alike, so their own events follow."""
    newest = {node.table: node for node in sorted(update.asked)}
    for step in update.steps:
        key = recorder.names.key(step.name)
        if step.name in newest and (stored := update.plan.lake.record(*newest[step.name])):
            event = recorder.materialization(newest[step.name], Built(stored))
            yield dg.MaterializeResult(asset_key=key, tags=event.tags)
        for suite in step.suites:
            # Published rows have passed every blocking suite.
            if suite.is_blocking and dg.AssetCheckKey(key, suite.name) in context.selected_asset_check_keys:
                yield dg.AssetCheckResult(passed=True, asset_key=key, check_name=suite.name)
