"""Building many partitions, each as soon as those that it reads are done."""

import traceback
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import Protocol

from optret_assets.errors import OptretError
from optret_assets.lake.builder import Builder, Built, RejectedError
from optret_assets.lake.expectations import Verdict
from optret_assets.lake.freshness import Freshness
from optret_assets.lake.pipeline import Node


@dataclass(frozen=True)
class BuildResult:
    """Plain data, so that another process can record it. Without `built` or `failure`, it was fresh by its turn."""

    node: Node
    built: Built | None = None
    failure: str | None = None
    verdicts: list[Verdict] = field(default_factory=list)


class Workers(Protocol):
    """What builds the partitions: this process, a pool of them, or a cluster."""

    def submit(self, node: Node, even_if_fresh: bool) -> None: ...

    def next_result(self) -> BuildResult:
        """Wait for any that was submitted."""
        ...


def try_to_build(builder: Builder, node: Node, even_if_fresh: bool) -> BuildResult:
    """A failure is a result too, so that it holds back nothing else."""
    try:
        built = builder.build(node) if even_if_fresh else builder.build_if_stale(node)
    except OptretError as error:
        return BuildResult(node, None, str(error), error.verdicts if isinstance(error, RejectedError) else [])
    except Exception:  # a fault in optret
        return BuildResult(node, None, traceback.format_exc())
    return BuildResult(node, built, None, built.verdicts if built else [])


class InThisProcess:
    """Builds one partition at a time, without the seconds that a worker takes to start."""

    def __init__(self, builder: Builder) -> None:
        self._builder, self._waiting = builder, deque[tuple[Node, bool]]()

    def submit(self, node: Node, even_if_fresh: bool) -> None:
        self._waiting.append((node, even_if_fresh))

    def next_result(self) -> BuildResult:
        return try_to_build(self._builder, *self._waiting.popleft())


def build_in_order(
    waits_for: Mapping[Node, Collection[Node]], even_if_fresh: Collection[Node], freshness: Freshness, workers: Workers
) -> Iterator[BuildResult]:
    """Each key of `waits_for`, after its values. One that waits for a failure, or for no key, has no result.

    Most turn out to be fresh, because what they waited for came out the same. Those go to no worker.
    """
    order, running = TopologicalSorter(waits_for), 0
    order.prepare()
    while True:
        while ready := [node for node in order.get_ready() if node in waits_for]:
            for node in ready:
                if node in even_if_fresh or not freshness.is_fresh_now(node):
                    workers.submit(node, node in even_if_fresh)
                    running += 1
                else:
                    order.done(node)
                    yield BuildResult(node)
        if not running:
            return
        result = workers.next_result()
        running -= 1
        if not result.failure:
            order.done(result.node)
        yield result
