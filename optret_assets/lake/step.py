"""A step: how one table is built, and everything that its rows depend on.

The command line, the staleness check and the Dagster assets are all derived from these declarations.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyRelation

from optret_assets.lake.expectations import Suite
from optret_assets.lake.table import Table
from optret_assets.lake.task import Task
from optret_assets.months import months_between, shift
from optret_assets.plan import Axis, Partitioning, Plan
from optret_assets.project import ProjectFolder

Uses = Callable[[Plan, str], Mapping[str, object]]


@dataclass(frozen=True)
class Input:
    """A table that a step reads.

    `span` reaches back and ahead in the reading step's own units, months or years, as Dagster's offsets do.
    `only` names the exact partitions where the calendar decides them. `bytes_per_row` is the memory that the step
    takes outside DuckDB for each row.
    """

    table: str
    span: tuple[int, int] = (0, 0)
    only: Callable[[Plan, str], Iterable[str]] | None = None
    bytes_per_row: int = 0

    def partitions(self, plan: Plan, reader: Partitioning, partition: str, axis: Partitioning) -> list[str]:
        """Which partitions, on `axis`, the given partition of a step on the axis `reader` reads."""
        available = plan.partitions(axis)
        if self.only:
            wanted = set(self.only(plan, partition))
        elif Axis.OVERALL in (reader, axis):
            return available
        else:
            back, ahead = self.span
            if reader.is_yearly:
                months = months_between(f"{int(partition) + back}-01", f"{int(partition) + ahead}-12")
            else:
                months = months_between(shift(partition, back), shift(partition, ahead))
            wanted = {month[:4] if axis.is_yearly else month for month in months}
        return sorted(key for key in wanted if available[0] <= key <= available[-1])  # they have no gaps


@dataclass(frozen=True)
class Step:
    """`build` returns one partition's rows, and sees only the declared inputs.

    A partition is stale when one of three things changes: the rows of its `inputs`, the Python and SQL in the
    folders named in `code`, or a value from `uses`, which lists the settings and dates that `build` reads.
    A value from `may_use` counts only if the partition's last build read it.
    A `view` stores no rows: that query is run over its inputs whenever it is read. `file` is something that
    `build` writes outside the lake. `archive` is given the checked rows just before they are published.
    A step of a companion `study` has its own data, and so its own answer to whether that is `simulated`.
    """

    table: Table
    group: str
    axis: Partitioning
    build: Callable[[Task], DuckDBPyRelation]
    code: tuple[str, ...]
    inputs: tuple[Input, ...] = ()
    uses: Uses = lambda plan, partition: {}
    may_use: Uses = lambda plan, partition: {}
    suites: tuple[Suite, ...] = ()
    view: str | None = None
    file: Callable[[ProjectFolder], Path] | None = None
    archive: Callable[[Plan, DuckDBPyRelation], None] | None = None
    study: str | None = None
    simulated: bool | None = None

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def command(self) -> str:
        """What builds it."""
        return f"optret study {self.study}" if self.study else "optret run"

    def is_simulated(self, project: ProjectFolder) -> bool:
        return project.is_simulated if self.simulated is None else self.simulated

    @property
    def is_heavy(self) -> bool:
        """Whether it holds an input in memory. Such a step gets a run of its own, and waits until there is room."""
        return any(source.bytes_per_row for source in self.inputs)
