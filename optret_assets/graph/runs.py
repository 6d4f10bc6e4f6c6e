"""An update inside a Dagster run: one that the UI or the daemon launched, or one that `optret run` starts."""

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import cast

import dagster as dg

from optret_assets.graph.failures import errors_as_failures, for_the_ui
from optret_assets.graph.naming import Names
from optret_assets.graph.orphans import process_tag
from optret_assets.graph.partitions import partitions_def
from optret_assets.graph.recording import Event, Recorder, partition_of
from optret_assets.interface import Progress
from optret_assets.interface.progress import logged
from optret_assets.interface.updating import Update
from optret_assets.lake.scheduling import BuildResult, Workers
from optret_assets.sources.revisions import with_files_named
from optret_assets.steps import configured

Context = dg.OpExecutionContext | dg.AssetExecutionContext
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
BUILDS, LAUNCHED_BY = "optret/builds", "optret/launched_by"
BACKFILL = "dagster/backfill"
LAUNCHERS = {"dagster/schedule_name": "schedule", "dagster/sensor_name": "sensor", BACKFILL: "backfill"}
PROGRESS_SECONDS = 5
MOST_FAILED_RUNS = 24


def launcher_of(run: dg.DagsterRun) -> str:
    """Who or what started it."""
    automatic = (f"{kind} {run.tags[tag]}" for tag, kind in LAUNCHERS.items() if tag in run.tags)
    return run.tags.get(LAUNCHED_BY) or next(automatic, run.tags.get("user", "the UI"))


def progress_log(context: Context) -> Progress:
    """Logs how far a run is, every few seconds."""
    return logged(context.log.info, PROGRESS_SECONDS)


@contextmanager
def recording(context: Context, update: Update, names: Names) -> Iterator[Recorder]:
    """Say what the run builds, and give its recorder. Afterwards, bring the instance up to date with the lake."""
    context.instance.add_run_tags(
        context.run.run_id, {BUILDS: update.description, LAUNCHED_BY: launcher_of(context.run)}
    )
    context.log.info(f"{len(update.work):,} partitions to build: {update.description}.")
    steps = configured(update.plan.project, also=update.steps)
    log = cast(Callable[[Event], None], context.log_event)  # it takes evaluations too, which its annotation omits
    recorder = Recorder(update.plan, update.freshness.widened(steps), names, context.instance, log)
    yield recorder
    recorder.freshness.look_again()
    for node, has_failed in recorder.behind().items():
        recorder.catch_up(node)
        if has_failed:
            recorder.recall_checks(node)
    recorder.freshness.note_fresh_tables()
    for evaluation in recorder.up_to_date(with_files_named(update.plan, recorder.freshness.stale())):
        is_asked = evaluation.asset_check_key in context.selected_asset_check_keys
        (log if is_asked else context.instance.report_runless_asset_event)(evaluation)


def build_everything(context: Context, update: Update, workers: Workers, names: Names, on_progress: Progress) -> None:
    """For a run that names no assets beforehand."""
    with recording(context, update, names) as recorder:
        update.build(workers, partial(record, context, recorder, update), on_progress)


def record(context: Context, recorder: Recorder, update: Update, result: BuildResult) -> None:
    """Record one result. The run itself answers for the partitions that it was asked for."""
    is_asked = result.node in update.asked
    if result.failure and not is_asked and len(recorder.failed) < MOST_FAILED_RUNS:
        _fail_in_own_run(recorder, result, launcher_of(context.run))
    if warning := update.warnings.get(result.node):
        context.log.warning(warning)
    if result.built or result.failure:
        recorder.result(result)
    elif is_asked:
        recorder.confirm(result.node)


def _fail_in_own_run(recorder: Recorder, result: BuildResult, launcher: str) -> None:
    """Dagster shows a partition as failed only if a run that was to materialize it has failed."""
    names, node = recorder.names, result.node

    @dg.asset(key=names.key(node.table), partitions_def=partitions_def(recorder.plan, recorder.steps[node.table].axis))
    def failed() -> None:
        raise dg.Failure(for_the_ui(result.failure or "", names), allow_retries=False)

    tags = {BUILDS: str(node), LAUNCHED_BY: launcher, **process_tag()}
    dg.materialize(
        [failed], QUIET, recorder.instance, partition_key=partition_of(node), raise_on_error=False, tags=tags
    )


def command_tags() -> dict[str, str]:
    """Those of a run that the command line or the Python interface starts."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        user = "a user"
    return {LAUNCHED_BY: f"optret run, by {user}", "user": user, **process_tag()}


def in_new_run(instance: dg.DagsterInstance, update: Update, workers: Workers, on_progress: Progress) -> None:
    """Build in this process's own run, which fails if any partition does."""
    raised: list[BaseException] = []

    @dg.op(out=dg.Out(dg.Nothing))
    def build(context: dg.OpExecutionContext) -> None:
        log = progress_log(context)

        def report(name: str, done: int, total: int) -> None:
            log(name, done, total)
            on_progress(name, done, total)

        try:
            build_everything(context, update, workers, Names(), report)
        except BaseException as error:
            raised.append(KeyboardInterrupt() if isinstance(error, dg.DagsterExecutionInterruptedError) else error)
            raise
        with errors_as_failures(Names()):
            update.raise_failures()

    @dg.job(name="optret_run")
    def job() -> None:
        build()

    job.execute_in_process(QUIET, instance, raise_on_error=False, tags=command_tags())
    if raised:
        raise raised[0]
