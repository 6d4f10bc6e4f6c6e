"""What a companion study declares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar, cast

from optret_assets.lake.step import Step
from optret_assets.project import ProjectFolder
from optret_assets.report import exhibits
from optret_assets.report.evidence import Evidence
from optret_assets.settings.section import Section

S = TypeVar("S", bound=Section)


@dataclass(frozen=True)
class Study:
    """The defaults of its section in `settings/studies` must run, on simulated data if there is no other.

    `steps` are in the order in which they are built. The page has the `sections` under the `notices`, and the command
    prints the `headline` and the `notices`. `source` is the work that the study follows. `years` finds the years
    of its steps on `Axis.TEST_YEARS`, and may read its files.
    """

    name: str
    title: str
    subtitle: str
    source: str
    steps: Callable[[ProjectFolder], Sequence[Step]] = field(repr=False)
    is_simulated: Callable[[ProjectFolder], bool]
    headline: Callable[[Evidence], exhibits.Sheet]
    sections: Callable[[Evidence], Sequence[exhibits.Section]]
    notices: Callable[[Evidence], Sequence[str]] = lambda evidence: ()
    years: Callable[[ProjectFolder], Sequence[int]] | None = None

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
    return cast(S, project.settings.of_study(name))
