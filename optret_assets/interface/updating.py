"""`optret run`: scan, and then one Dagster run for each stale partition of each stage."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

from optret_assets.errors import name_some
from optret_assets.interface import Progress
from optret_assets.interface.reading import last_scanned
from optret_assets.lake.freshness import Freshness
from optret_assets.lake.partitions import Axis
from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.repairs import Repair
from optret_assets.lake.step import Step
from optret_assets.lake.store import Lake
from optret_assets.plan import Plan
from optret_assets.project import ProjectFolder
from optret_assets.sources.scan import scan
from optret_assets.steps import selected


class Run(NamedTuple):
    """Some tables of one stage, in one partition."""

    tables: tuple[str, ...]
    partition: str

    @property
    def nodes(self) -> list[Node]:
        return [Node(table, self.partition) for table in self.tables]


class Outcome(NamedTuple):
    """How many partitions a run published, and why it failed if it did."""

    built: int
    failure: str | None


WorkerPool = Callable[[Sequence[Run]], Iterator[tuple[Run, Outcome]]]  # yields each run as it ends
StartWorkers = Callable[[Plan], AbstractContextManager[WorkerPool]]


@dataclass
class Summary:
    """The number of partitions published, and each distinct failure."""

    plan: Plan
    built: int = 0
    failures: list[str] = field(default_factory=list)

    def fail(self, message: str | None) -> None:
        if message and message not in self.failures:
            self.failures.append(message)


def plan_for(project: ProjectFolder, steps: Pipeline, on_progress: Progress = lambda name, done, total: None) -> Plan:
    """Scan, unless none of the steps needs the sources: a study with its own files does not wait for the quotes."""
    if all(step.study for step in steps):
        return last_scanned(project)
    return scan(project, partial(on_progress, "reading source files"))


def update(
    project: ProjectFolder,
    select: Sequence[str],
    on_progress: Progress,
    notify: Callable[[str], None],
    start_workers: StartWorkers,
) -> Summary:
    """Build what is missing or stale, after any other update has ended. A failure holds back only its dependants."""
    steps, lake = selected(project, select), Lake(project.lake)
    with lake.updating(
        on_wait=lambda: notify("Another run or a pull is at work on this project. Waiting for it to end.")
    ):
        plan = plan_for(project, steps, on_progress)
        freshness, summary = Freshness(plan, steps), Summary(plan)
        if freshness.stale():
            with start_workers(plan) as workers:
                _build(freshness, steps, workers, summary, on_progress)
        if not summary.failures and not all(step.study for step in steps):
            Repair(lake).finish(plan.state if select else "")
    return summary


def _build(freshness: Freshness, steps: Pipeline, workers: WorkerPool, summary: Summary, on_progress: Progress) -> None:
    for stage in steps.stages():
        freshness.look_again()
        runs, outcomes = _runs(freshness, stage, summary), {}
        if not runs:
            continue
        name = name_some([step.name for step in stage if any(step.name in run.tables for run in runs)])
        on_progress(name, 0, len(runs))
        for run, outcome in workers(runs):
            outcomes[run] = outcome
            on_progress(name, len(outcomes), len(runs))
        for run in runs:
            summary.built += outcomes[run].built
            summary.fail(outcomes[run].failure)


def _runs(freshness: Freshness, stage: list[Step], summary: Summary) -> list[Run]:
    """For each partition, the stage's stale tables whose inputs are fresh or come earlier in the same run.

    A heavy step runs apart, and so does each group of overall tables, so that they are spread over the workers.
    """
    runs: list[Run] = []
    for partition in freshness.plan.partitions(stage[0].axis):
        chosen: dict[Node, Step] = {}
        for step in stage:
            node = Node(step.name, partition)
            state = freshness.state(node)
            if state.obstacle:
                summary.fail(str(state.obstacle))
            elif state.reason and step.is_heavy and not state.waits_for:
                runs.append(Run((step.name,), partition))
            elif state.reason and all(source in chosen for source in state.waits_for):
                chosen[node] = step
        groups = groupby(chosen.values(), key=lambda step: step.axis is Axis.OVERALL and step.group)
        runs += [Run(tuple(step.name for step in steps), partition) for _, steps in groups]
    return runs
