"""What a step's `build` is given, as far as the engine knows."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.lake.basis import ask
from optret_assets.lake.code import read_sql
from optret_assets.lake.notes import Note
from optret_assets.lake.table import quote

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class BaseTask:
    """One partition to build. `db` has a view for each input; `notes` are shown with the result in the UI.

    `inputs` has the fingerprint of each partition that is read. The plan is private: a step asks it for facts.
    """

    _plan: Any
    partition: str
    db: DuckDBPyConnection
    threads: int
    inputs: dict[str, str] = field(default_factory=dict)
    _scratch: Path | None = None
    notes: dict[str, Note] = field(default_factory=dict)
    folder: str = ""

    def begin(self) -> None:
        """The builder calls this before the step."""

    def ask(self, question: Callable[Concatenate[Any, P], T], *arguments: P.args, **named: P.kwargs) -> T:
        """A fact of the plan. The partition is stale once the answer changes."""
        assert not named, "a fact takes its arguments by position"
        return ask(self._plan, question, *arguments)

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
            self.db.execute(f"create table {_base_name(name)} as {self._text(name)}", parameters or None)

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
