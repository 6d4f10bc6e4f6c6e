"""Runs whose process was killed. Dagster would count them as running for ever, and so stop starting queued ones."""

import socket
import time

import dagster as dg
import psutil

from optret_assets.lake.store import Lake

TAG = "optret/process"
UNFINISHED = [dg.DagsterRunStatus[name] for name in ("NOT_STARTED", "STARTING", "STARTED", "CANCELING")]
UNSEEN_SECONDS = 1800
CLOCK_SECONDS = 60  # a process's start time moves when the clock is set


def process_tag() -> dict[str, str]:
    """Names this process. Its start time tells it from a later one with the same id."""
    process = psutil.Process()
    return {TAG: f"{process.pid} {process.create_time():.0f} {socket.gethostname()}"}


def claim(context: dg.OpExecutionContext | dg.AssetExecutionContext | dg.AssetCheckExecutionContext) -> None:
    """Tag a run that the UI or the daemon started. A retry inherits the tag of another process."""
    if context.run.tags.get(TAG) != process_tag()[TAG]:
        context.instance.add_run_tags(context.run.run_id, process_tag())


def fail_orphans(instance: dg.DagsterInstance, lake: Lake, *, instance_is_shared: bool = False) -> None:
    """End the unfinished runs of dead processes. One whose process cannot be seen must be old, and the lake idle.

    In an instance that a team shares, a run that optret has not tagged is theirs, and is left alone.
    """
    for record in instance.get_run_records(dg.RunsFilter(statuses=UNFINISHED)):
        pid, started, host = record.dagster_run.tags.get(TAG, "  ").split(" ", 2)
        if host == socket.gethostname():
            is_orphan = _has_died(pid, started)
        elif not pid and instance_is_shared:
            is_orphan = False
        else:
            is_old = time.time() - record.update_timestamp.timestamp() > UNSEEN_SECONDS
            is_orphan = is_old and not (lake.is_updating() or lake.is_building())
        if is_orphan:
            instance.report_run_failed(record.dagster_run, "Its process was killed. What it had published is kept.")


def _has_died(pid: str, started: str) -> bool:
    try:
        process = psutil.Process(int(pid))
        return process.status() == psutil.STATUS_ZOMBIE or abs(process.create_time() - int(started)) > CLOCK_SECONDS
    except psutil.NoSuchProcess:
        return True
