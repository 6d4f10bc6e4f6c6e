"""The one resource: what gives an asset its builder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from optret_assets.lake.builder import Builder
from optret_assets.project import Project
from optret_assets.sources.scan import scan
from optret_assets.steps import pipeline


class Workshop(Protocol):
    """Supplies a run's builder, and says whether a partition that is already fresh is built again."""

    @property
    def rebuilds_fresh(self) -> bool: ...

    def builder(self) -> Builder: ...


@dataclass(frozen=True)
class LiveProject:
    """For the UI. Each run sees the settings and files as they are now, and builds all that it is asked to."""

    folder: Path
    rebuilds_fresh: bool = True

    def builder(self) -> Builder:
        plan = scan(Project.open(self.folder))
        return Builder(plan, pipeline(plan.project))


@dataclass(frozen=True)
class PlannedProject:
    """For `optret run`. All runs share one scan, and skip what a rebuild with unchanged rows has left fresh."""

    shared: Builder
    rebuilds_fresh: bool = False

    def builder(self) -> Builder:
        return self.shared
