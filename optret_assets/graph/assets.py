"""Steps as Dagster assets. Each stage is one op, since an op costs more to run than most steps do."""

from collections.abc import Iterator, Mapping, Sequence

import dagster as dg

from optret_assets.errors import OptretError
from optret_assets.graph.metadata import check_result, column_schema, materialization
from optret_assets.graph.partitions import dependencies, partitions_def
from optret_assets.graph.resources import Workshop
from optret_assets.lake.builder import Builder, RejectedError
from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.step import Step
from optret_assets.plan import WHOLE, Plan

Event = dg.MaterializeResult[None] | dg.AssetCheckResult


def stage_assets(plan: Plan, pipeline: Pipeline, steps: Sequence[Step]) -> dg.AssetsDefinition:
    """The assets of one stage. Any subset of them can be materialized."""
    partitions = partitions_def(plan, steps[0].axis)
    inputs = dependencies(pipeline, steps)

    @dg.multi_asset(
        name=f"build_{steps[-1].name}",
        specs=[_spec(plan, step, inputs) for step in steps],
        check_specs=[
            dg.AssetCheckSpec(
                suite.name, asset=step.name, description=suite.description, blocking=True, partitions_def=partitions
            )
            for step in steps
            for suite in step.suites
        ],
        can_subset=True,
        required_resource_keys={"workshop"},
    )
    def stage(context: dg.AssetExecutionContext) -> Iterator[Event]:
        workshop: Workshop = context.resources.workshop
        partition = context.partition_key if partitions else WHOLE
        asked = {*context.selected_asset_keys, *(check.asset_key for check in context.selected_asset_check_keys)}
        try:
            nodes = [Node(step.name, partition) for step in steps if dg.AssetKey(step.name) in asked]
            yield from (event for event in _build_each(workshop, nodes) if _is_selected(context, event))
        except OptretError as error:
            raise dg.Failure(str(error), allow_retries=False) from None

    return stage


def _spec(plan: Plan, step: Step, inputs: Mapping[str, dg.AssetDep]) -> dg.AssetSpec:
    return dg.AssetSpec(
        step.name,
        description=step.table.description + " Built from simulated data." * plan.project.is_simulated,
        group_name=step.group,
        partitions_def=partitions_def(plan, step.axis),
        deps=[inputs[source.table] for source in step.inputs],
        metadata=column_schema(step.table),
        skippable=True,
    )


def _build_each(workshop: Workshop, nodes: list[Node]) -> Iterator[Event]:
    """A failure holds back only the tables that read the failed one. The first is raised at the end."""
    builder, held_back, errors = workshop.builder(), set[str](), []
    for node in nodes:
        if any(source.table in held_back for source in builder.pipeline[node.table].inputs):
            held_back.add(node.table)
        elif workshop.rebuilds_fresh or not builder.is_fresh(node):
            try:
                yield from _build(builder, node)
            except OptretError as error:
                held_back.add(node.table)
                errors.append(error)
    if errors:
        raise errors[0]


def _build(builder: Builder, node: Node) -> Iterator[Event]:
    table = builder.pipeline[node.table].table
    try:
        built = builder.build(node)
    except RejectedError as rejected:
        yield from (check_result(table, verdict) for verdict in rejected.verdicts)
        raise
    yield materialization(table, built, builder.lake.path(*node))
    yield from (check_result(table, verdict) for verdict in built.verdicts)


def _is_selected(context: dg.AssetExecutionContext, event: Event) -> bool:
    """The suites guard every build, but Dagster accepts only the results that the run asked for."""
    if isinstance(event, dg.AssetCheckResult):
        return any(
            (key.asset_key, key.name) == (event.asset_key, event.check_name)
            for key in context.selected_asset_check_keys
        )
    return event.asset_key in context.selected_asset_keys
