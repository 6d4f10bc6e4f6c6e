"""In-memory DuckDB connections over Parquet files."""

import glob
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.lake.code import SQL, read_sql
from optret_assets.lake.machine import Machine


@contextmanager
def connect(machine: Machine, spill_under: Path | None = None) -> Iterator[DuckDBPyConnection]:
    """A connection within one worker's share of the machine, with the macros of `sql/macros` loaded."""
    spill = (spill_under or Path(tempfile.gettempdir())) / f".spill-{uuid.uuid4().hex}"
    config: dict[str, str | bool | int | float | list[str]] = {
        "threads": machine.threads,
        "memory_limit": f"{machine.duckdb_memory}B",
        "temp_directory": str(spill),
        "autoinstall_known_extensions": False,
    }
    with duckdb.connect(config=config) as db:
        db.execute("set timezone = 'UTC'; set enable_progress_bar = false; set python_enable_replacements = false")
        for file in sorted((SQL / "macros").glob("*.sql")):
            db.execute(read_sql(f"macros/{file.stem}"))
        yield db


def literally(path: Path) -> str:
    """The path as DuckDB must be given it, since it reads `*`, `?` and `[` as wildcards."""
    return glob.escape(str(path))


def read_parquet(db: DuckDBPyConnection, paths: Sequence[Path], *, filename: bool = False) -> DuckDBPyRelation:
    """The files' rows. A folder named like `key=value` on the way to them adds no column."""
    return db.read_parquet([literally(path) for path in paths], filename=filename, hive_partitioning=False)


def count_rows(db: DuckDBPyConnection, table: str) -> int:
    """The number of rows in one of the connection's tables or views."""
    [(count,)] = db.table(table).count("*").fetchall()
    return int(count)
