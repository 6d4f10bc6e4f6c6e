"""Runs whose process was killed. Dagster would count them as running for ever, and so stop starting queued ones."""

import socket

import dagster as dg
import psutil

TAG = "optret/process"
UNFINISHED = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
CLOCK_SECONDS = 60  # a process's start time moves when the clock is set


def process_tag() -> dict[str, str]:
    """Names this process. Its start time tells it from a later one with the same id."""
    process = psutil.Process()
    return {TAG: f"{process.pid} {process.create_time():.0f} {socket.gethostname()}"}


def claim(context: dg.OpExecutionContext | dg.AssetExecutionContext) -> None:
    """Tag a run that the UI or the daemon started. A retry inherits the tag of another process."""
    if context.run.tags.get(TAG) != process_tag()[TAG]:
        context.instance.add_run_tags(context.run.run_id, process_tag())


def fail_orphans(instance: dg.DagsterInstance) -> None:
    """End the unfinished runs of this machine's dead processes."""
    for run in instance.get_runs(dg.RunsFilter(statuses=UNFINISHED)):
        if TAG in run.tags and _has_died(*run.tags[TAG].split(" ", 2)):
            instance.report_run_failed(run, "Its process was killed. What it had published is kept.")


def _has_died(pid: str, started: str, host: str) -> bool:
    if host != socket.gethostname():
        return False
    try:
        process = psutil.Process(int(pid))
        return process.status() == psutil.STATUS_ZOMBIE or abs(process.create_time() - int(started)) > CLOCK_SECONDS
    except psutil.NoSuchProcess:
        return True
