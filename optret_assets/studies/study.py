"""What a companion study declares."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

from optret_assets.config import Section
from optret_assets.lake.step import Step
from optret_assets.project import ProjectFolder
from optret_assets.report import exhibits
from optret_assets.report.evidence import Evidence

S = TypeVar("S", bound=Section)


@dataclass(frozen=True)
class Years:
    """How to find the years of a study's steps on `Axis.TEST_YEARS`. `find` may read the study's files.

    `depend_on` gives all that the answer depends on. The last answer is kept until that changes.
    """

    find: Callable[[ProjectFolder], Sequence[int]]
    depend_on: Callable[[ProjectFolder], object]


@dataclass(frozen=True)
class Study:
    """`settings` is the class of [studies.NAME]. Its defaults must run, on simulated data if there is no other.

    `steps` are in the order in which they are built. The page has the `sections` under the `notices`, and the command
    prints the `headline` and the `notices`. `source` is the work that the study follows.
    """

    name: str
    title: str
    subtitle: str
    source: str
    settings: type[Section]
    steps: Callable[[ProjectFolder], Sequence[Step]]
    is_simulated: Callable[[ProjectFolder], bool]
    headline: Callable[[Evidence], exhibits.Sheet]
    sections: Callable[[Evidence], Sequence[exhibits.Section]]
    notices: Callable[[Evidence], Sequence[str]] = lambda evidence: ()
    years: Years | None = None

    @property
    def group(self) -> str:
        """The name of its package, its folder of SQL and its asset group."""
        return self.name.replace("-", "_")

    @property
    def report(self) -> str:
        """The asset that follows all its others."""
        return f"{self.group}_report"


def settings_of(project: ProjectFolder, name: str, kind: type[S]) -> S:
    """[studies.NAME], or its defaults if the file has no such section."""
    return cast(S, project.settings.studies.get(name) or kind())


def used_keys(project: ProjectFolder, name: str, own: Mapping[str, object], keys: Iterable[str]) -> dict[str, object]:
    """For `Step.uses`: those of the study's `own` settings or, where it has no such key, of [models]."""
    shared = project.settings.models.model_dump()
    return dict((f"studies.{name}.{key}", own[key]) if key in own else (f"models.{key}", shared[key]) for key in keys)
