"""Dagster's view of the plan's partitions, and of how they map onto each other."""

from collections.abc import Sequence

import dagster as dg

from optret_assets.graph.naming import Names
from optret_assets.lake.partitions import Axis, Partitioning
from optret_assets.lake.pipeline import Pipeline
from optret_assets.lake.step import Step
from optret_assets.months import shift
from optret_assets.plan import Plan

# Dagster offers a window only once it has ended. These reach to the plan's own last partition: the month in
# progress and, in December, next year's model.
MONTHS_AHEAD = 1
YEARS_AHEAD = 2


def partitions_def(plan: Plan, axis: Partitioning) -> dg.TimeWindowPartitionsDefinition | None:
    """The partitions of a table on that axis."""
    if axis is Axis.OVERALL:
        return None
    keys = plan.partitions(axis)
    if axis.is_yearly:
        return dg.TimeWindowPartitionsDefinition(
            cron_schedule="0 0 1 1 *", fmt="%Y", start=keys[0], end=str(int(keys[-1]) + 1), end_offset=YEARS_AHEAD
        )
    return dg.MonthlyPartitionsDefinition(keys[0], end_date=shift(keys[-1], 1), fmt="%Y-%m", end_offset=MONTHS_AHEAD)


def dependencies(pipeline: Pipeline, stage: Sequence[Step], names: Names) -> dict[str, dg.AssetDep]:
    """How a stage depends on each of its inputs. An op has one mapping per input, so the widest span serves."""
    reader, found = stage[0].axis, {}
    sources = [source for step in stage for source in step.inputs]
    for table in {source.table for source in sources}:
        back = min(source.span[0] for source in sources if source.table == table)
        ahead = max(source.span[1] for source in sources if source.table == table)
        axis = pipeline[table].axis
        is_plain = Axis.OVERALL in (reader, axis) or (reader is axis and back == ahead == 0)
        mapping = dg.TimeWindowPartitionMapping(back, ahead, allow_nonexistent_upstream_partitions=True)
        found[table] = dg.AssetDep(names.key(table), partition_mapping=None if is_plain else mapping)
    return found
