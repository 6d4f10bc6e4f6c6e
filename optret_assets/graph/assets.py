"""Steps as Dagster assets. Each stage is one op, since an op costs more to run than most steps do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import dagster as dg

from optret_assets.graph.executors import Executor
from optret_assets.graph.failures import errors_as_failures
from optret_assets.graph.metadata import check_result, column_schema, materialization
from optret_assets.graph.naming import Names
from optret_assets.graph.orphans import claim
from optret_assets.graph.partitions import dependencies, partitions_def
from optret_assets.graph.tables import TABLES_RESOURCE
from optret_assets.lake.partitions import WHOLE
from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.results import BuildResult
from optret_assets.lake.step import Step
from optret_assets.plan import Plan

Event = dg.MaterializeResult[None] | dg.AssetCheckResult


def stage_assets(
    plan: Plan, pipeline: Pipeline, steps: Sequence[Step], executor: Executor, names: Names
) -> dg.AssetsDefinition:
    """The assets of one stage. Any subset of them can be materialized."""
    partitions = partitions_def(plan, steps[0].axis)
    inputs = dependencies(pipeline, steps, names)

    @dg.multi_asset(
        name=names.name(f"build_{steps[-1].name}"),
        specs=[_spec(plan, step, inputs, names) for step in steps],
        check_specs=[
            dg.AssetCheckSpec(
                suite.name,
                asset=names.key(step.name),
                description=suite.description,
                blocking=suite.is_blocking,
                partitions_def=partitions,
            )
            for step in steps
            for suite in step.suites
        ],
        can_subset=True,
    )
    def stage(context: dg.AssetExecutionContext) -> Iterator[Event]:
        claim(context)
        partition = context.partition_key if partitions else WHOLE
        asked = {*context.selected_asset_keys, *(check.asset_key for check in context.selected_asset_check_keys)}
        with errors_as_failures():
            nodes = [Node(step.name, partition) for step in steps if names.key(step.name) in asked]
            for event in _events(executor.build(nodes), names):
                if _is_selected(context, event):
                    yield event
                elif isinstance(event, dg.MaterializeResult) and event.asset_key not in asked:
                    context.log_event(_unasked(event, partition))

    return stage


def _spec(plan: Plan, step: Step, inputs: Mapping[str, dg.AssetDep], names: Names) -> dg.AssetSpec:
    return dg.AssetSpec(
        names.key(step.name),
        description=step.table.description + (" Built from simulated data." if step.is_simulated else ""),
        group_name=step.group,
        partitions_def=partitions_def(plan, step.axis),
        deps=[inputs[source.table] for source in step.inputs],
        metadata=column_schema(step.table),
        skippable=True,
    ).with_io_manager_key(names.name(TABLES_RESOURCE))


def _events(results: Iterable[BuildResult], names: Names) -> Iterator[Event]:
    """The first failure is raised at the end, so that it does not hide what was built after it."""
    failures = []
    for result in results:
        if result.built:
            yield materialization(names.key(result.node.table), result.built, result.path)
        yield from (check_result(names.key(result.node.table), verdict) for verdict in result.verdicts)
        if result.failure:
            failures.append(result.failure)
    if failures:
        raise dg.Failure(failures[0], allow_retries=False)


def _unasked(result: dg.MaterializeResult[None], partition: str) -> dg.AssetMaterialization:
    """The record of a partition that the run had to build first."""
    assert result.asset_key
    assert result.data_version
    return dg.AssetMaterialization(
        result.asset_key,
        metadata=result.metadata,
        partition=None if partition == WHOLE else partition,
        tags={"dagster/data_version": result.data_version.value},
    )


def _is_selected(context: dg.AssetExecutionContext, event: Event) -> bool:
    """The suites guard every build, but Dagster accepts only the results that the run asked for."""
    if isinstance(event, dg.AssetCheckResult):
        return any(
            (key.asset_key, key.name) == (event.asset_key, event.check_name)
            for key in context.selected_asset_check_keys
        )
    return event.asset_key in context.selected_asset_keys
