"""What the server has of a table: whether the account may read it, its columns, and its dates."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches

from psycopg import errors, sql

from optret_assets.errors import OptretError
from optret_assets.settings.feeds import INDISPENSABLE
from optret_assets.sources.wrds.server import Server
from optret_assets.sources.wrds.tables import Kind, WrdsTable

NUMBERS = {"smallint", "integer", "bigint", "numeric", "real", "double precision"}
TEXTS = {"text", "character", "character varying"}
SERVER_TYPES: dict[Kind, set[str]] = {
    "whole": NUMBERS,
    "number": NUMBERS,
    "date": {"date"},
    "text": TEXTS,
    "code": TEXTS | NUMBERS,
}


class UnavailableError(OptretError):
    """A table is absent, denied, or not what it is expected to be."""

    def __init__(self, table: WrdsTable, cause: str) -> None:
        remedy = f"Ask WRDS about the table, or name files of your own under [sources.{table.source}]."
        if table.source not in INDISPENSABLE:
            remedy += f" To go on without it, write {table.source} = false under [sources]."
        super().__init__(cause, f"The returns need it. {remedy}")


@dataclass(frozen=True)
class Extent:
    """The oldest and the newest date of a table."""

    oldest: date
    newest: date


def relation(table: WrdsTable, name: str = "") -> sql.Identifier:
    """The table's name in a query. A yearly table needs the `name` of one year."""
    return sql.Identifier(table.library, name or table.name)


def find_extent(server: Server, table: WrdsTable) -> Extent:
    """The dates of a table that is fetched by month. WRDS may have created a year's table before filling it."""
    names = [table.name]
    if table.yearly:
        found = server.rows("relations", library=table.library, name_pattern=f"^{table.name}[0-9]{{4}}$")
        names = [name for (name,) in found]
    if not names:
        raise UnavailableError(table, f"The server has no table {table}.")

    def dates(name: str) -> tuple[date, date] | None:
        check(server, table, [name], [table.dated_by])
        [(oldest, newest)] = server.rows(
            "extent", relation=relation(table, name), dated_by=sql.Identifier(table.dated_by)
        )
        return (oldest, newest) if oldest else None

    earliest = next(filter(None, map(dates, names)), None)
    if earliest is None:
        raise UnavailableError(table, f"{table} has no rows.")
    latest = next(filter(None, map(dates, reversed(names[1:]))), earliest)
    return Extent(earliest[0], latest[1])


def check(server: Server, table: WrdsTable, names: list[str], columns: Collection[str]) -> None:
    """Raise unless the account may read the tables of those names, and they have those columns as expected."""
    for name in names:
        try:
            server.rows("access", relation=relation(table, name))
        except (errors.InsufficientPrivilege, errors.RaiseException):
            raise UnavailableError(table, f"Your account may not read {table.library}.{name}.") from None
        except errors.UndefinedTable:
            raise UnavailableError(table, f"The server has no table {table.library}.{name}.") from None
    described = server.rows("columns", library=table.library, table_names=names)
    for name in names:
        types = {column: kind for owner, column, kind in described if owner == name}
        if differences := [text for column in columns if (text := _difference(table, column, types))]:
            raise UnavailableError(table, f"{table.library}.{name} is not as expected: {'; '.join(differences)}.")


def _difference(table: WrdsTable, column: str, types: dict[str, str]) -> str | None:
    kind = table.columns[column]
    if column not in types:
        close = get_close_matches(column, types.keys() - table.columns.keys(), n=1)
        return f"it has no column {column}" + (f" (it has {close[0]})" if close else "")
    if types[column] not in SERVER_TYPES[kind]:
        expected = {"date": "a date", "text": "text", "code": "text"}.get(kind, "a number")
        return f"{column} is {types[column]}, not {expected}"
    return None
