"""A table's grain, key, types and units, declared once. Files, the UI and the docs all follow it."""

from collections.abc import Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection, DuckDBPyRelation


def quote(identifier: str) -> str:
    """The name as a SQL identifier, whatever characters it has."""
    return '"' + identifier.replace('"', '""') + '"'


@dataclass(frozen=True)
class Column:
    """A column with its DuckDB type. The description gives its unit."""

    name: str
    type: str
    description: str

    @property
    def conformed(self) -> str:
        """SQL for the column in its declared type. Missing is null, never NaN or infinite."""
        value = f"cast({quote(self.name)} as {self.type})"
        if self.type in ("double", "float"):
            value = f"case when isfinite({value}) then {value} end"
        return f"{value} as {quote(self.name)}"


@dataclass(frozen=True)
class Table:
    """Rows are unique in `key`, and stored in its order.

    In an overall table, `dated_by` may name the column before whose date a row cannot matter, and then any that
    cannot matter before their own date.
    """

    name: str
    description: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    dated_by: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def empty(self) -> str:
        """A query for no rows of this shape."""
        nulls = ", ".join(f"cast(null as {column.type}) as {quote(column.name)}" for column in self.columns)
        return f"select {nulls} limit 0"


def conform(db: DuckDBPyConnection, rows: DuckDBPyRelation, table: Table, stored: Sequence[Column]) -> None:
    """Store those columns of the rows as `candidate`, in the table's declared types and order."""
    if set(rows.columns) != set(table.names):
        raise AssertionError(f"{table.name} and its query differ in {set(rows.columns) ^ set(table.names)}")
    # As one statement, since each method of a relation plans its whole query again.
    rows.create_view("unconformed")
    columns, key = ", ".join(column.conformed for column in stored), ", ".join(map(quote, table.key))
    db.execute(f"create table candidate as from (select {columns} from unconformed) order by {key}")
