"""What a step's `build` is given, as far as the engine knows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.lake.basis import ask, recorded_only_for
from optret_assets.lake.code import read_sql
from optret_assets.lake.notes import Note
from optret_assets.lake.table import quote

P = ParamSpec("P")
T = TypeVar("T")


class RangeError(Exception):
    """The months of a range have to be built one at a time."""


@dataclass(frozen=True)
class BaseTask:
    """One partition to build. `db` has a view for each input; `notes` are shown with the result in the UI.

    `inputs` has the fingerprint of each partition that is read. The plan is private: a step asks it for facts.
    A step that has a `dating` may be given a range of months instead, and reaches each of them through `by_month`.
    """

    _plan: Any
    partition: str
    db: DuckDBPyConnection
    threads: int
    inputs: dict[str, str] = field(default_factory=dict)
    _scratch: Path | None = None
    notes: dict[str, Note] = field(default_factory=dict)
    folder: str = ""
    months: tuple[Self, ...] = ()

    def begin(self) -> None:
        """The builder calls this before the step."""

    def ask(self, question: Callable[Concatenate[Any, P], T], *arguments: P.args, **named: P.kwargs) -> T:
        """A fact of the plan. The partition is stale once the answer changes."""
        assert not named, "a fact takes its arguments by position"
        return ask(self._plan, question, *arguments)

    def by_month(self, work: Callable[[Self], T]) -> list[T]:
        """Do that with the task of each month, in order. The facts and the notes are then that month's alone."""
        if not self.months:
            return [work(self)]
        results = []
        for month in self.months:
            with recorded_only_for(month.partition):
                results.append(work(month.within(self.folder)))
        return results

    def ask_each(self, question: Callable[[Any, str], Iterable[T]]) -> list[T]:
        """The answers for all its months, as one list."""
        return [item for answer in self.by_month(lambda month: month.ask(question, month.partition)) for item in answer]

    def within(self, folder: str) -> Self:
        """The same task, for which a name without a slash is that of a file in `sql/<folder>`."""
        return replace(self, folder=folder)

    def sql(self, name: str, **parameters: object) -> DuckDBPyRelation:
        """The rows of `sql/<name>.sql`."""
        return self.db.sql(self._text(name), params=parameters or None)

    def define(self, *names: str) -> None:
        """Make each SQL file a view under its own base name, for later queries to read."""
        for name in names:
            self.db.execute(f"create or replace view {_base_name(name)} as {self._text(name)}")

    def store(self, *names: str, **parameters: object) -> None:
        """Make each a table instead: for rows that are read more than once, and queries with parameters."""
        for name in names:
            self.db.execute(f"create or replace table {_base_name(name)} as {self._text(name)}", parameters or None)

    def skip_before(self, table: str, day: date) -> None:
        """Start an input on that day. If its files are in order of date, what lies before is never read."""
        self.db.execute(f"alter view {table} rename to whole_months_of_{table}")
        self.db.view(f"whole_months_of_{table}").filter(f"date >= '{day}'::date").create_view(table)

    def provide(self, name: str, rows: pa.Table) -> None:
        """Make rows that Python holds a table, in place of any of that name."""
        self.db.execute(f"drop table if exists {name}")
        self.db.from_arrow(rows).to_table(name)

    def _text(self, name: str) -> str:
        return read_sql(name if "/" in name else f"{self.folder}/{name}")


def _base_name(name: str) -> str:
    return quote(name.rpartition("/")[2])
