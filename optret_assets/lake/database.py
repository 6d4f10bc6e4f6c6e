"""In-memory DuckDB connections over Parquet files."""

import glob
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.lake.code import sql_under
from optret_assets.lake.machine import Machine

GROUP_ROWS = 122_880  # of a row group in the Parquet files that DuckDB writes


def connect(machine: Machine, spill_under: Path | None = None) -> DuckDBPyConnection:
    """A database within one worker's share of the machine, with the macros of `sql/macros` loaded."""
    spill = (spill_under or Path(tempfile.gettempdir())) / f".spill-{uuid.uuid4().hex}"
    config: dict[str, str | bool | int | float | list[str]] = {
        "threads": machine.threads,
        "memory_limit": f"{machine.duckdb_memory}B",
        "temp_directory": str(spill),
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
    }
    db = duckdb.connect(config=config)
    db.execute("set global timezone = 'UTC'; set enable_progress_bar = false")
    for macros in sql_under("macros").values():
        db.execute(macros)
    return db


@contextmanager
def blank_slate(db: DuckDBPyConnection) -> Iterator[DuckDBPyConnection]:
    """The database with its macros, and no table or view from before. This is far quicker than a new one."""
    db.execute("create schema slate; set search_path = 'slate,main'")
    try:
        yield db
    finally:
        db.execute("reset search_path; drop schema slate cascade")


def escape_glob(path: Path) -> str:
    """The path as DuckDB must be given it, since it reads `*`, `?` and `[` as wildcards."""
    return glob.escape(str(path))


def read_parquet(
    db: DuckDBPyConnection, paths: Sequence[Path], *, filename: bool = False, by_name: bool = False
) -> DuckDBPyRelation:
    """The files' rows; `by_name` if their columns may differ. A folder named like `key=value` adds no column."""
    files = [escape_glob(path) for path in paths]
    return db.read_parquet(files, filename=filename, union_by_name=by_name, hive_partitioning=False)


def count_rows(db: DuckDBPyConnection, table: str) -> int:
    """The number of rows in one of the connection's tables or views."""
    [(count,)] = db.execute(f"select count(*) from {table}").fetchall()
    return int(count)
