"""`optret run`: one Dagster run for each stale partition of each stage, on a pool of warm processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from optret_assets.errors import OptretError
from optret_assets.lake.freshness import Freshness, name_some
from optret_assets.lake.machine import Machine
from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.step import Step
from optret_assets.plan import Plan

if TYPE_CHECKING:
    from optret_assets.graph.runs import Outcome, Runner

Progress = Callable[[str, int, int], None]  # a stage's name, its runs done, and its runs in all

_plan: Plan  # in a worker: the plan that it was started with


@dataclass
class Summary:
    """The number of partitions published, and each distinct failure."""

    built: int = 0
    failures: list[str] = field(default_factory=list)

    def fail(self, message: str | None) -> None:
        if message and message not in self.failures:
            self.failures.append(message)


def build_stale(plan: Plan, pipeline: Pipeline, on_progress: Progress) -> Summary:
    """Build what is missing or stale. A failure holds back only the partitions that depend on it."""
    freshness, summary = Freshness(plan, pipeline), Summary()
    if not freshness.stale():
        return summary
    with _workers(plan) as pool:
        for stage in pipeline.stages():
            freshness.look_again()
            runs = _runs(freshness, stage, summary)
            name = name_some([step.name for step in stage if any(step.name in tables for tables, _ in runs)])
            futures: list[Future[Outcome]] = [pool.submit(_run, tables, key) for tables, key in runs]
            if futures:
                on_progress(name, 0, len(futures))
            for done, _ in enumerate(as_completed(futures), start=1):
                on_progress(name, done, len(futures))
            for future in futures:
                summary.built += future.result().built
                summary.fail(future.result().failure)
    return summary


def _runs(freshness: Freshness, stage: list[Step], summary: Summary) -> list[tuple[tuple[str, ...], str]]:
    """For each partition, the stage's stale tables whose inputs are fresh or come earlier in the same run.

    A heavy step runs apart, so that one year's models are spread over the workers.
    """
    runs: list[tuple[tuple[str, ...], str]] = []
    for partition in freshness.plan.partitions(stage[0].axis):
        chosen: list[Node] = []
        for step in stage:
            node = Node(step.name, partition)
            state = freshness.state(node)
            if state.obstacle:
                summary.fail(str(state.obstacle))
            elif state.reason and step.is_heavy and not state.waits_for:
                runs.append(((step.name,), partition))
            elif state.reason and all(source in chosen for source in state.waits_for):
                chosen.append(node)
        if chosen:
            runs.append((tuple(node.table for node in chosen), partition))
    return runs


@contextmanager
def _workers(plan: Plan) -> Iterator[ProcessPoolExecutor]:
    # Dagster is imported here and not above, so that a run with nothing to do answers at once.
    from optret_assets.graph.home import prepare_home

    prepare_home(plan.project)
    count = Machine.detect(plan.settings.compute).workers
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker, (plan,))
    try:
        yield pool
    except BrokenProcessPool:
        raise OptretError(
            "A worker process was killed, most likely for lack of memory.",
            "Lower `workers` or `memory_gb` under [compute] and run again; finished partitions are kept.",
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(plan: Plan) -> None:
    global _plan
    _plan = plan
    # Ctrl-C reaches every process. Dagster catches it during a run; an idle worker waits to be shut down.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever once `optret run` has been killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _runner() -> "Runner":
    from optret_assets.graph.runs import Runner

    return Runner(_plan)


def _run(tables: tuple[str, ...], partition: str) -> "Outcome":
    return _runner().run(tables, partition)
