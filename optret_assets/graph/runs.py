"""Executing one Dagster run in this process, which stays warm for the next."""

import warnings
from collections.abc import Sequence
from functools import cache

import dagster as dg

from optret_assets.graph.build import asset_definitions
from optret_assets.graph.executors import PlannedExecutor
from optret_assets.graph.home import History
from optret_assets.graph.naming import Names
from optret_assets.graph.orphans import process_tag
from optret_assets.interface.updating import Outcome, Run
from optret_assets.lake.builder import Builder
from optret_assets.lake.partitions import WHOLE
from optret_assets.lake.results import BuildResult
from optret_assets.plan import Plan
from optret_assets.steps import everything

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Runner:
    """Materializes assets under one plan, into one run history."""

    def __init__(self, plan: Plan, history: History, names: Names) -> None:
        warnings.simplefilter("ignore", dg.PreviewWarning)
        warnings.simplefilter("ignore", dg.BetaWarning)
        self._executor = PlannedExecutor(Builder(plan, everything(plan.project)))
        job = asset_definitions(plan, self._executor, names).resolve_implicit_global_asset_job_def()
        self._history = history
        with history.recording():
            self._instance = history.open()
        self._job_for = cache(lambda tables: job.get_subset(asset_selection=set(map(names.key, tables))))

    def execute(self, run: Run, done: Sequence[BuildResult] | None = None) -> Outcome:
        """Build the run's partitions, or only record the results that were `done` elsewhere."""
        self._executor.done = done
        with self._history.recording():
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
