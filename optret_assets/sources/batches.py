"""A batch: scanned rows in a folder per month under `lake/raw`, with a manifest of its own."""

from collections.abc import Iterable
from pathlib import Path

from duckdb import DuckDBPyConnection

from optret_assets.lake.database import read_parquet
from optret_assets.lake.table import quote
from optret_assets.sources.fields import Source
from optret_assets.sources.manifest import Slice
from optret_assets.sources.reader import raw_columns


def slices(db: DuckDBPyConnection, source: Source, folder: Path, files: Iterable[str]) -> dict[str, dict[str, Slice]]:
    """For each of the files whose rows are in the folder, what it holds of each month."""
    months: dict[str, dict[str, Slice]] = {name: {} for name in files}
    if parts := sorted(folder.glob("month=*/*.parquet")):
        row = ", ".join(map(quote, raw_columns(source)))
        days = read_parquet(db, parts).aggregate(
            f"file, known_date::varchar as day, count(*) as n, sum(hash(hash({row}))) as row_hashes", "file, day"
        )
        summary = days.aggregate(
            "file, day[:7] as month, sum(row_hashes), map(list(day order by day), list(n order by day))", "file, month"
        )
        for name, month, row_hashes, rows_by_day in summary.order("file, month").fetchall():
            months[name][month] = Slice(row_hashes, rows_by_day)
    return months
