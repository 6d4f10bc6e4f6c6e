"""Measuring the time and memory of a piece of work."""

import multiprocessing
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import psutil

from optret_assets.settings.operations import Compute

Result = dict[str, Any]
"""A benchmark's line: its `seconds` and, where it has a baseline, that one's and their `ratio`."""

MB = 2**20
THREADS = Compute().machine.cores
SAMPLE_SECONDS = 0.01
P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class Cost:
    """Wall-clock and processor seconds, and the most resident memory that the whole process held meanwhile."""

    seconds: float = 0
    cpu_seconds: float = 0
    peak_memory_mb: int = 0

    def fields(self, prefix: str = "") -> Result:
        return {prefix + name: round(value, 3) for name, value in vars(self).items()}


@contextmanager
def measured() -> Iterator[Cost]:
    """The cost of the block, filled in when it ends. Memory is sampled, so that each block has a peak of its own."""
    cost, process, done = Cost(), psutil.Process(), threading.Event()

    def sample() -> None:
        cost.peak_memory_mb = max(cost.peak_memory_mb, process.memory_info().rss // MB)

    def watch() -> None:
        while not done.wait(SAMPLE_SECONDS):
            sample()

    watcher = threading.Thread(target=watch)
    watcher.start()
    started, cpu_started = time.perf_counter(), time.process_time()
    try:
        yield cost
    finally:
        cost.seconds, cost.cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
        done.set()
        watcher.join()
        sample()


def in_fresh_process(work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    """Run a module's function where no earlier work holds memory or has filled a cache."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments, **options).result()


def apart(module: str, function: str) -> Callable[[Path], Result]:
    """A benchmark that is imported and run in a fresh process, so that its library counts towards no other's memory."""
    return lambda scratch: in_fresh_process(_call, module, function, scratch)


def _call(module: str, function: str, scratch: Path) -> Result:
    result: Result = getattr(import_module(f"benchmarks.{module}"), function)(scratch)
    return result


def report_progress(text: str) -> None:
    """Say what is going on, without disturbing the JSON on standard output."""
    print(text, file=sys.stderr, flush=True)
