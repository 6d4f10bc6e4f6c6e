"""Executing one Dagster run in this process, which stays warm for the next."""

import warnings
from dataclasses import dataclass
from functools import cache

import dagster as dg

from optret_assets.graph.build import build_definitions
from optret_assets.graph.home import open_instance
from optret_assets.graph.resources import PlannedProject
from optret_assets.lake.builder import Builder
from optret_assets.plan import WHOLE, Plan
from optret_assets.steps import pipeline

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass(frozen=True)
class Outcome:
    """How many partitions a run published, and why it failed if it did."""

    built: int
    failure: str | None


class Runner:
    """Materializes assets under one plan, into the project's run history."""

    def __init__(self, plan: Plan) -> None:
        warnings.simplefilter("ignore", dg.PreviewWarning)
        warnings.simplefilter("ignore", dg.BetaWarning)
        definitions = build_definitions(plan, PlannedProject(Builder(plan, pipeline(plan.project))))
        job = definitions.resolve_implicit_global_asset_job_def()
        self._instance = open_instance()
        self._job_for = cache(lambda tables: job.get_subset(asset_selection={dg.AssetKey(t) for t in tables}))

    def run(self, tables: tuple[str, ...], partition: str) -> Outcome:
        result = self._job_for(tables).execute_in_process(
            run_config=QUIET,
            instance=self._instance,
            partition_key=None if partition == WHOLE else partition,
            raise_on_error=False,
        )
        failures = [_explain(event) for event in result.get_step_failure_events()]
        failure = None if result.success else next(iter(failures), "The run was interrupted. Run it again.")
        return Outcome(len(result.get_asset_materialization_events()), failure)


def _explain(event: dg.DagsterEvent) -> str:
    """The message meant for the user, or for a fault in optret itself the whole traceback."""
    failure = event.step_failure_data
    if failure.user_failure_data and failure.user_failure_data.description:
        return failure.user_failure_data.description
    return failure.error.to_string() if failure.error else str(event.message)
