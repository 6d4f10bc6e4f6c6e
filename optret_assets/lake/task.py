"""What a step's `build` is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.lake.code import read_sql
from optret_assets.plan import Plan
from optret_assets.sample.periods import Period

Note = int | float | str | Path | pd.DataFrame
PERIODS = pa.schema(dict.fromkeys(("formation_date", "due_date", "end_date"), pa.date32()))


@dataclass(frozen=True)
class Task:
    """One partition to build. `db` has a view for each input; `notes` are shown with the result in the UI."""

    plan: Plan
    partition: str
    db: DuckDBPyConnection
    threads: int
    notes: dict[str, Note] = field(default_factory=dict)

    def sql(self, name: str, **parameters: object) -> DuckDBPyRelation:
        """The rows of `sql/<name>.sql`."""
        return self.db.sql(read_sql(name), params=parameters or None)

    def define(self, *names: str) -> None:
        """Make each SQL file a view under its own base name, for later queries to read."""
        for name in names:
            self.sql(name).create_view(name.rpartition("/")[2])

    def provide(self, name: str, rows: pa.Table) -> None:
        """Make rows that Python holds a table."""
        self.db.from_arrow(rows).to_table(name)

    def provide_periods(self, periods: Sequence[Period], *, with_ends: bool = False) -> None:
        """Make the table `periods`. Actual ends lie in the future at formation, so they must be asked for."""
        names = PERIODS.names if with_ends else PERIODS.names[:-1]
        self.provide("periods", pa.Table.from_pylist([vars(period) for period in periods], PERIODS).select(names))
