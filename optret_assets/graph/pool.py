"""Runs on this machine, in a pool of warm processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache
from types import ModuleType

from optret_assets.errors import OptretError
from optret_assets.graph.home import History
from optret_assets.graph.naming import Names
from optret_assets.graph.runs import Runner
from optret_assets.interface.updating import Outcome, Run, WorkerPool
from optret_assets.plan import Plan

_setting: tuple[Plan, History, Names]  # in a worker: what it was started with


@contextmanager
def start_workers(plan: Plan, history: History, names: Names) -> Iterator[WorkerPool]:
    """Each process builds its runs and records them."""
    count = plan.settings.compute.machine.workers
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker, (plan, history, names))

    def execute(runs: Sequence[Run]) -> Iterator[tuple[Run, Outcome]]:
        with _without_main_module():
            futures = {pool.submit(_execute, run): run for run in runs}
        return ((futures[future], future.result()) for future in as_completed(futures))

    try:
        yield execute
    except BrokenProcessPool:
        raise OptretError(
            "A worker process was killed, most likely for lack of memory.",
            "Lower `workers` or `memory_gb` under [compute] and run again; finished partitions are kept.",
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _without_main_module() -> Iterator[None]:
    """A new worker would import the script that started it, and so call that script's `run` again."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _start_worker(plan: Plan, history: History, names: Names) -> None:
    global _setting
    _setting = plan, history, names
    # Ctrl-C reaches every process. Dagster catches it during a run; an idle worker waits to be shut down.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever once `optret run` has been killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _runner() -> Runner:
    return Runner(*_setting)


def _execute(run: Run) -> Outcome:
    return _runner().execute(run)
