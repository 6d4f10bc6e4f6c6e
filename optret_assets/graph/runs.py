"""Executing one Dagster run in this process, which stays warm for the next."""

import warnings
from collections.abc import Sequence
from functools import cache

import dagster as dg

from optret_assets.graph.backfill import Outcome, Run
from optret_assets.graph.build import asset_definitions
from optret_assets.graph.home import open_instance, recording
from optret_assets.graph.orphans import process_tag
from optret_assets.graph.resources import PlannedProject
from optret_assets.lake.attempts import Attempt
from optret_assets.lake.builder import Builder
from optret_assets.plan import WHOLE, Plan
from optret_assets.steps import everything

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Runner:
    """Materializes assets under one plan, into the project's run history."""

    def __init__(self, plan: Plan) -> None:
        warnings.simplefilter("ignore", dg.PreviewWarning)
        warnings.simplefilter("ignore", dg.BetaWarning)
        self._workshop = PlannedProject(Builder(plan, everything(plan.project)))
        job = asset_definitions(plan, self._workshop).resolve_implicit_global_asset_job_def()
        with recording():
            self._instance = open_instance()
        self._job_for = cache(lambda tables: job.get_subset(asset_selection={dg.AssetKey(t) for t in tables}))

    def execute(self, run: Run, done: Sequence[Attempt] | None = None) -> Outcome:
        """Build the run's partitions, or only record the attempts that were `done` elsewhere."""
        self._workshop.done = done
        with recording():
            result = self._job_for(run.tables).execute_in_process(
                run_config=QUIET,
                instance=self._instance,
                partition_key=None if run.partition == WHOLE else run.partition,
                raise_on_error=False,
                tags=process_tag(),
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
