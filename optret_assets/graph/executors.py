"""What builds an asset's partitions, in the UI and under `optret run`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from optret_assets.interface.updating import plan_for
from optret_assets.lake.builder import Builder
from optret_assets.lake.pipeline import Node
from optret_assets.lake.results import BuildResult, build_each
from optret_assets.project import ProjectFolder
from optret_assets.sources.revisions import stale_and_why
from optret_assets.sources.scan import scan
from optret_assets.steps import everything, pipeline


class Executor(Protocol):
    """Builds what a run asks for, and says what is stale."""

    def build(self, nodes: Sequence[Node]) -> Iterable[BuildResult]: ...

    def stale(self) -> dict[Node, str]: ...


@dataclass(frozen=True)
class LiveExecutor:
    """For the UI. Each run sees the settings and files as they are now, and builds all that it is asked to.

    A fixed file may feed two tables, as the quotes feed `stocks`. A run of one rebuilds the other first.
    """

    folder: Path

    def build(self, nodes: Sequence[Node]) -> Iterable[BuildResult]:
        project = ProjectFolder.open(self.folder)
        steps = everything(project)
        plan = plan_for(project, steps.leading_to(node.table for node in nodes if node.table in steps))
        builder = Builder(plan, steps)
        return build_each(builder, [*builder.outdated_sources(nodes), *nodes], rebuilds_fresh=True)

    def stale(self) -> dict[Node, str]:
        plan = scan(ProjectFolder.open(self.folder))
        return stale_and_why(plan, pipeline(plan.project))


@dataclass
class PlannedExecutor:
    """For `optret run`. All runs share one scan, and skip what a rebuild with unchanged rows has left fresh.

    `done` holds the results of a run that a cluster has built already.
    """

    builder: Builder
    done: Sequence[BuildResult] | None = None

    def build(self, nodes: Sequence[Node]) -> Iterable[BuildResult]:
        return build_each(self.builder, nodes, rebuilds_fresh=False) if self.done is None else self.done

    def stale(self) -> dict[Node, str]:
        return self.builder.stale()
