"""Building many partitions, each as soon as those that it reads are done."""

import traceback
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import Protocol

from optret_assets.errors import OptretError
from optret_assets.lake.builder import Builder, Built, RejectedError
from optret_assets.lake.expectations import Verdict
from optret_assets.lake.freshness import Freshness
from optret_assets.lake.pipeline import Node
from optret_assets.months import shift

# A range spreads the cost of planning a step's queries over its months. With more rows than these that cost is small
# anyway, and the range would need more memory than a month of the paper's size.
RANGE_MONTHS = 24
RANGE_ROWS = 1_000_000


@dataclass(frozen=True)
class BuildResult:
    """Plain data, so that another process can record it. Without `built` or `failure`, it was fresh by its turn."""

    node: Node
    built: Built | None = None
    failure: str | None = None
    verdicts: list[Verdict] = field(default_factory=list)


class Workers(Protocol):
    """What builds the partitions: this process, a pool of them, or a cluster."""

    def submit(self, nodes: list[Node], even_if_fresh: set[Node]) -> None: ...

    def next_results(self) -> list[BuildResult]:
        """Wait for any range that was submitted."""
        ...


def try_to_build(builder: Builder, nodes: Sequence[Node], even_if_fresh: Collection[Node]) -> list[BuildResult]:
    """A failure is a result too, so that it holds back nothing else. A range that fails is built month by month."""
    results = []
    try:
        for node, built in builder.build_together(nodes, even_if_fresh):
            results.append(BuildResult(node, built, None, built.verdicts if built else []))
    except Exception as error:
        if len(nodes) == 1:
            # Any other error than these is a fault in optret.
            failure = str(error) if isinstance(error, OptretError) else traceback.format_exc()
            return [BuildResult(nodes[0], None, failure, error.verdicts if isinstance(error, RejectedError) else [])]
    done = {result.node for result in results}
    return results + [try_to_build(builder, [node], even_if_fresh)[0] for node in nodes if node not in done]


class InThisProcess:
    """Builds one range at a time, without the seconds that a worker takes to start."""

    def __init__(self, builder: Builder) -> None:
        self._builder, self._waiting = builder, deque[tuple[list[Node], set[Node]]]()

    def submit(self, nodes: list[Node], even_if_fresh: set[Node]) -> None:
        self._waiting.append((nodes, even_if_fresh))

    def next_results(self) -> list[BuildResult]:
        return try_to_build(self._builder, *self._waiting.popleft())


def ranges(nodes: Collection[Node], freshness: Freshness) -> list[list[Node]]:
    """Partitions of one table, whose inputs are built, in the groups that are built together."""
    found: list[list[Node]] = []
    room, next_month = 0, None
    for node in sorted(nodes):
        dating = freshness.pipeline[node.table].dating
        if not (dating and dating.days(freshness.plan, node.partition)):
            found.append([node])
            continue
        rows = freshness.rows_read(node)
        if node.partition == next_month and rows <= room and len(found[-1]) < RANGE_MONTHS:
            found[-1].append(node)
            room -= rows
        else:
            found.append([node])
            room = RANGE_ROWS - rows
        next_month = shift(node.partition, 1)
    return found


def build_in_order(
    waits_for: Mapping[Node, Collection[Node]], even_if_fresh: set[Node], freshness: Freshness, workers: Workers
) -> Iterator[BuildResult]:
    """Each key of `waits_for`, after its values. One that waits for a failure, or for no key, has no result.

    Most turn out to be fresh, because what they waited for came out the same. Those go to no worker. A month that can
    be built in a range is held back until the table's other months are ready too, or the workers have nothing else.
    """
    order, running = TopologicalSorter(waits_for), 0
    unready, held = Counter(node.table for node in waits_for), defaultdict[str, list[Node]](list)
    order.prepare()
    while True:
        while ready := [node for node in order.get_ready() if node in waits_for]:
            for node in ready:
                unready[node.table] -= 1
                if node in even_if_fresh or not freshness.is_fresh_now(node):
                    held[node.table].append(node)
                else:
                    order.done(node)
                    yield BuildResult(node)
        freshness.look_again()
        is_idle = not running
        for table in list(held):
            if is_idle or not (freshness.pipeline[table].dating and unready[table] and len(held[table]) < RANGE_MONTHS):
                for nodes in ranges(held.pop(table), freshness):
                    workers.submit(nodes, even_if_fresh.intersection(nodes))
                    running += 1
        if not running:
            return
        running -= 1
        for result in workers.next_results():
            if not result.failure:
                order.done(result.node)
            yield result
