"""Running a user's query in a database of its own, which holds only what it may see and can open no file."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TypeAlias

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from optret_assets.characteristics.custom.files import CustomFile
from optret_assets.characteristics.custom.known import CUTS
from optret_assets.errors import OptretError, TimeLimitError
from optret_assets.lake.database import connect
from optret_assets.lake.statements import tokens_of
from optret_assets.settings.operations import Compute

KEYS = ("contract_id", "underlying")
MAX_ROWS = 10_000_000  # far more than one day has contracts
Rows: TypeAlias = pa.Table | pa.RecordBatchReader


def run_query(
    file: CustomFile,
    formation_date: date,
    tables: Iterable[tuple[str, Rows]],
    compute: Compute,
    spill: Path | None,
    limit: int = MAX_ROWS,
) -> pa.Table:
    """The query's rows as two columns: its key, under that name, and `value`. A `limit` of 0 only plans it."""
    # With one thread a sum of floats always adds in the same order, so that rebuilds are identical.
    with connect(replace(compute.machine, cores=1), spill) as db:
        for name, rows in tables:
            db.from_arrow(rows).to_table(name)
        db.execute("set enable_external_access = false; set lock_configuration = true")
        try:
            parameters = _parameters(db, file, formation_date) or None
            with _stopped_after(db, compute.query_seconds):
                result = db.sql(
                    f"from ({_without_end(file.query)}\n) limit {limit}", params=parameters
                ).to_arrow_table()
        except duckdb.InterruptException:
            raise TimeLimitError(
                f"{file.path} was stopped after {compute.query_seconds:g} seconds on one formation date.",
                "Check it for a recursion or a join without end. If it is only slow, raise `query_seconds` under "
                "[compute].",
            ) from None
        except duckdb.PermissionException:
            raise OptretError(f"{file.path} tries to open a file.", f"It may read only {_tables()}.") from None
        except duckdb.Error as error:
            remedy = f"It may read {_tables()}." if isinstance(error, duckdb.CatalogException) else "Correct the query."
            raise OptretError(f"{file.path} fails: {str(error).strip()}\n", remedy) from None
    if len(result) == MAX_ROWS:
        raise OptretError(f"{file.path} returns {MAX_ROWS:,} rows or more.", "Give each stock or contract one row.")
    return _keyed_values(file, result)


@contextmanager
def _stopped_after(db: DuckDBPyConnection, seconds: float) -> Iterator[None]:
    timer = threading.Timer(seconds, db.interrupt)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def _without_end(query: str) -> str:
    """A subquery has no semicolon."""
    return "".join(token for token in tokens_of(query) if token.strip() != ";")


def _tables() -> str:
    return f"the tables windows, {', '.join(CUTS)}"


def _parameters(db: DuckDBPyConnection, file: CustomFile, formation_date: date) -> Mapping[str, date]:
    statements = db.extract_statements(file.query)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise OptretError(f"{file.path} is not one select statement.", "Use `with` for its earlier steps.")
    if unknown := statements[0].named_parameters - {"formation_date"}:
        raise OptretError(f"{file.path} has the parameter ${min(unknown)}.", "The only one is $formation_date.")
    return dict.fromkeys(statements[0].named_parameters, formation_date)


def _keyed_values(file: CustomFile, result: pa.Table) -> pa.Table:
    names = [name.lower() for name in result.column_names]
    keys = [name for name in KEYS if name in names]
    values = [index for index, name in enumerate(names) if name not in KEYS]
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    if not keys or len(values) != 1 or not any(is_kind(result.field(values[0]).type) for is_kind in kinds):
        columns = ", ".join(f"{field.name} ({field.type})" for field in result.schema)
        raise OptretError(
            f"{file.path} returns {columns}.", "It must return `underlying` or `contract_id`, and one number."
        )
    key = result.column(names.index(keys[0])).cast(pa.string())
    return pa.table({keys[0]: key, "value": result.column(values[0]).cast(pa.float64(), safe=False)})
