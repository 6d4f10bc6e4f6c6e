"""What a step's `build` is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.lake.code import read_sql
from optret_assets.lake.notes import Note
from optret_assets.plan import Plan
from optret_assets.sample.periods import Period

PERIODS = pa.schema(dict.fromkeys(("formation_date", "due_date", "end_date"), pa.date32()))


@dataclass(frozen=True)
class Task:
    """One partition to build. `db` has a view for each input; `notes` are shown with the result in the UI.

    `inputs` has the fingerprint of each partition that is read. What is written under `scratch` outlives a kill, for
    the next attempt on the same inputs, code and settings. A build adds to `used` what it read of `Step.may_use`.
    """

    plan: Plan
    partition: str
    db: DuckDBPyConnection
    threads: int
    inputs: dict[str, str] = field(default_factory=dict)
    scratch: Path | None = None
    notes: dict[str, Note] = field(default_factory=dict)
    folder: str = ""
    used: dict[str, object] = field(default_factory=dict)

    def within(self, folder: str) -> "Task":
        """The same task, for which a name without a slash is that of a file in `sql/<folder>`."""
        return replace(self, folder=folder)

    def sql(self, name: str, **parameters: object) -> DuckDBPyRelation:
        """The rows of `sql/<name>.sql`."""
        return self.db.sql(read_sql(name if "/" in name else f"{self.folder}/{name}"), params=parameters or None)

    def define(self, *names: str) -> None:
        """Make each SQL file a view under its own base name, for later queries to read."""
        for name in names:
            self.sql(name).create_view(name.rpartition("/")[2])

    def store(self, *names: str, **parameters: object) -> None:
        """Make each a table instead: for rows that are read more than once, and queries with parameters."""
        for name in names:
            self.sql(name, **parameters).to_table(name.rpartition("/")[2])

    def skip_before(self, table: str, day: date) -> None:
        """Start an input on that day. If its files are in order of date, what lies before is never read."""
        self.db.execute(f"alter view {table} rename to whole_months_of_{table}")
        self.db.view(f"whole_months_of_{table}").filter(f"date >= '{day}'::date").create_view(table)

    def provide(self, name: str, rows: pa.Table) -> None:
        """Make rows that Python holds a table, in place of any of that name."""
        self.db.execute(f"drop table if exists {name}")
        self.db.from_arrow(rows).to_table(name)

    def provide_periods(self, periods: Sequence[Period], *, with_ends: bool = False) -> None:
        """Make the table `periods`. Actual ends lie in the future at formation, so they must be asked for."""
        names = PERIODS.names if with_ends else PERIODS.names[:-1]
        self.provide("periods", pa.Table.from_pylist([vars(period) for period in periods], PERIODS).select(names))
