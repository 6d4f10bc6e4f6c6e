"""The dividends and splits that come in a file of stock prices. They become scanned rows of their own sources."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from optret_assets.lake.basis import digest
from optret_assets.lake.code import read_sql
from optret_assets.plan.manifest import CARRIED, Entry
from optret_assets.settings.sources import Sources
from optret_assets.sources.batches import finish, finished_entries, write_by_month
from optret_assets.sources.fields import DIVIDENDS, EVENTS, STOCKS, Source
from optret_assets.sources.raw import scanned_rows


def carried(db: DuckDBPyConnection, lake: Path, entries: Sequence[Entry], sources: Sources) -> Iterator[Entry]:
    """An entry for each stock file that has splits, and one for each that has dividends."""
    has_dividend_source = sources.dividends is not None
    db.execute("set variable has_dividend_source = ?", [has_dividend_source])
    for source, field in [(EVENTS, "split"), (DIVIDENDS, "dividend")]:
        by_batch: dict[str, list[Entry]] = {}
        for entry in entries:
            if entry.source == STOCKS.name and field in entry.filled:
                by_batch.setdefault(entry.batch, []).append(entry)
        for together in by_batch.values():
            stamps = [(entry.stamp, entry.file, sorted(entry.months)) for entry in together]
            yield from _copy(db, lake, source, together, digest([source.name, stamps, has_dividend_source]))


def _copy(db: DuckDBPyConnection, lake: Path, source: Source, entries: list[Entry], batch: str) -> list[Entry]:
    folder = lake / "raw" / batch
    if finished := finished_entries(lake, folder):
        return finished
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    months = [(entry, month) for entry in entries for month in entry.months]
    scanned_rows(db, lake, STOCKS, months).create_view("raw_stocks")
    rows = db.sql(read_sql(f"sources/reading/carried_{source.name}"))
    typed = [f"{name if name in rows.columns else 'null'}::{kind} as {name}" for name, kind in source.columns.items()]
    rows.select(", ".join(["file", *typed])).create_view("carried")
    write_by_month(db, source, "from carried", folder)
    return finish(db, source, folder, [Entry(source.name, entry.file, CARRIED, batch, batch, {}) for entry in entries])
