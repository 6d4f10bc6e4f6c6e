"""An update: scan the sources, find what must be built, and have workers build it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

from optret_assets.errors import OptretError, name_some
from optret_assets.interface import Notify, Progress, cluster, pool
from optret_assets.interface.reading import last_scanned
from optret_assets.lake.builder import Builder
from optret_assets.lake.freshness import Freshness
from optret_assets.lake.notes import WARNING
from optret_assets.lake.partitions import WHOLE
from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.scheduling import BuildResult, InThisProcess, Workers, build_in_order
from optret_assets.lake.store import Lake
from optret_assets.plan import Plan
from optret_assets.project import ProjectFolder
from optret_assets.sources.scan import scan

FEW_PARTITIONS = 40  # about one month's


def plan_for(project: ProjectFolder, steps: Pipeline, on_progress: Progress = lambda name, done, total: None) -> Plan:
    """Scan, unless none of the steps needs the sources: a study with its own files does not wait for the quotes."""
    if all(step.study for step in steps):
        return last_scanned(project)
    return scan(project, partial(on_progress, "reading source files"))


@contextmanager
def exclusive_plan(project: ProjectFolder, steps: Pipeline, on_progress: Progress, notify: Notify) -> Iterator[Plan]:
    """The plan, once any other update has ended. None begins until the block does."""
    waiting = partial(notify, "Another run or a pull is at work on this project. Waiting for it to end.")
    with Lake(project.lake).updating(on_wait=waiting):
        yield plan_for(project, steps, on_progress)


class Update:
    """What is missing or stale of the steps. If some partitions are `asked` for: those, and what is stale upstream.

    With `rebuilds`, those that are asked for are built even if they are fresh.
    """

    def __init__(
        self, plan: Plan, steps: Pipeline, asked: Iterable[Node] | None = None, *, rebuilds: bool = False
    ) -> None:
        self.plan, self.steps, self.built = plan, steps, 0
        self.freshness = Freshness(plan, steps)
        self.asked = set(asked or ())
        self._even_if_fresh = self.asked if rebuilds else set[Node]()
        self.waits_for: dict[Node, list[Node]] = {}
        self.failed: dict[Node, str] = {}
        self.warnings: dict[Node, str] = {}
        self._nodes = steps.nodes(plan)
        if outside := sorted(self.asked.difference(self._nodes)):
            raise OptretError(f"{outside[0]} is outside the study's data and settings.", "Reload the definitions.")
        needed = set(self.freshness.stale()) if asked is None else set(self.asked)
        for node in reversed(self._nodes):
            if node in needed and (obstacle := self.freshness.state(node).obstacle):
                self.failed[node] = str(obstacle)
            elif node in needed:
                stale = self.freshness.state(node).waits_for
                needed.update(stale)
                self.waits_for[node] = [*stale, *self.asked.intersection(steps.upstream(plan, node) if asked else ())]
        self.waits_for = dict(reversed(self.waits_for.items()))

    @property
    def failures(self) -> list[str]:
        """Each distinct one, the earliest in the graph first."""
        return list(dict.fromkeys(self.failed[node] for node in self._nodes if node in self.failed))

    def raise_failures(self) -> None:
        """All of them as one error, if there are any."""
        if self.failures:
            raise OptretError("\n\n".join(self.failures), "")

    @property
    def work(self) -> list[Node]:
        """The partitions that may have to be built."""
        return [node for node in self.waits_for if node in self._even_if_fresh or self.freshness.state(node).reason]

    @property
    def description(self) -> str:
        """What it builds, in a line."""
        keys = sorted({node.partition for node in self.waits_for} - {WHOLE})
        span = f" for {keys[0]}" + (f" to {keys[-1]}" if keys[1:] else "") if keys else ""
        return name_some(list(dict.fromkeys(node.table for node in self.waits_for))) + span or "nothing"

    @property
    def is_small(self) -> bool:
        """Whether workers would take longer to start than they save."""
        work = self.work
        return len(work) <= FEW_PARTITIONS and sum(self.steps[node.table].is_heavy for node in work) <= 2

    def start_workers(self, notify: Notify) -> AbstractContextManager[Workers]:
        """Those of the settings, or this process if there is little to do."""
        if self.work and self.plan.settings.compute.cluster:
            return cluster.start_workers(self.plan, notify)
        if not self.is_small:
            return pool.start_workers(self.plan, min(self.plan.machine.workers, len(self.work)))
        return nullcontext(InThisProcess(Builder(self.plan, self.steps, self.plan.machine.alone())))

    def build(self, workers: Workers, on_result: Callable[[BuildResult], None], on_progress: Progress) -> None:
        """A failure holds back only what reads it."""
        for done, result in enumerate(
            build_in_order(self.waits_for, self._even_if_fresh, self.freshness, workers), start=1
        ):
            if result.built:
                self.built += 1
                if WARNING in result.built.notes:
                    self.warnings[result.node] = f"{result.node}: {result.built.notes[WARNING]}"
            if result.failure:
                self.failed[result.node] = result.failure
            on_result(result)
            on_progress("partitions", done, len(self.waits_for))
        self.freshness.look_again()
