"""Workers on this machine: a pool of warm processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection
from queue import SimpleQueue
from types import ModuleType

from tqdm import tqdm

from optret_assets.errors import OptretError
from optret_assets.lake.builder import Builder
from optret_assets.lake.pipeline import Node
from optret_assets.lake.scheduling import BuildResult, Workers, try_to_build
from optret_assets.plan import Plan
from optret_assets.steps import everything

_plan: Plan  # in a worker: what it was started with
_builder: Builder | None = None


class _Pool:
    def __init__(self, executor: ProcessPoolExecutor) -> None:
        self._executor, self._finished = executor, SimpleQueue[Future[list[BuildResult]]]()

    def submit(self, nodes: list[Node], even_if_fresh: set[Node]) -> None:
        with _explained(), _without_main_module():
            self._executor.submit(_build, nodes, even_if_fresh).add_done_callback(self._finished.put)

    def next_results(self) -> list[BuildResult]:
        with _explained():
            return self._finished.get().result()


@contextmanager
def start_workers(plan: Plan, count: int) -> Iterator[Workers]:
    """They start at once, while the caller may still be loading what it needs. They end with the block."""
    context = multiprocessing.get_context("spawn")
    ended, end = context.Pipe(duplex=False)
    with ProcessPoolExecutor(count, context, _start_worker, (plan, ended)) as executor, end:
        with _without_main_module():
            for _ in range(count):
                executor.submit(int)
        yield _Pool(executor)
        executor.shutdown()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except BrokenProcessPool:
        raise OptretError(
            "A worker process was killed, most likely for lack of memory.",
            "Lower `workers` or `memory_gb` under [compute] and run again; finished partitions are kept.",
        ) from None


@contextmanager
def _without_main_module() -> Iterator[None]:
    """A new worker would import the script that started it, and so call that script's `run` again."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _start_worker(plan: Plan, ended: "Connection[None, None]") -> None:
    global _plan
    _plan = plan
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent answers it
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which Python would report as leaked after Ctrl-C
    threading.Thread(target=_end_with, args=(ended,), daemon=True).start()


def _end_with(ended: "Connection[None, None]") -> None:
    """The pipe closes when the parent fails, is interrupted or is killed. A partition is never left half written."""
    ended.poll(None)
    os._exit(0)


def _build(nodes: list[Node], even_if_fresh: set[Node]) -> list[BuildResult]:
    global _builder
    _builder = _builder or Builder(_plan, everything(_plan.project))
    return try_to_build(_builder, nodes, even_if_fresh)
