"""The dividends and events that come with stock prices or quotes. They become scanned rows of their own sources."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.lake.basis import digest
from optret_assets.lake.code import read_sql
from optret_assets.months import first_day, shift
from optret_assets.plan.manifest import ADJUSTED, CARRIED, Entry, Manifest
from optret_assets.settings.sources import Sources
from optret_assets.sources.batches import finish, finished_entries, write_by_month
from optret_assets.sources.fields import DIVIDENDS, EVENTS, QUOTES, SOURCES, STOCKS, Source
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


def shows_adjustments(entry: Entry) -> bool:
    """Whether the file has an exchange's own rows, which show how it changes the terms of open contracts."""
    return "open_shares_change" in entry.filled


def adjusted(db: DuckDBPyConnection, lake: Path, entries: Sequence[Entry], strike_tick: float) -> Iterator[Entry]:
    """For each month of such quotes, an entry of events and one of dividends. They follow from the month before too."""
    quotes = Manifest([entry for entry in entries if shows_adjustments(entry)])
    for month in sorted(quotes.months(QUOTES.name)):
        parts = [(entry, each) for each in (shift(month, -1), month) for entry in quotes.holding(QUOTES.name, each)]
        basis = [month, strike_tick, [(entry.stamp, entry.file, each) for entry, each in parts]]
        batches = {source.name: digest([source.name, basis]) for source in (EVENTS, DIVIDENDS)}
        found = [entry for batch in batches.values() for entry in finished_entries(lake, lake / "raw" / batch)]
        if len(found) < len(batches):
            _find_adjustments(db, scanned_rows(db, lake, QUOTES, parts), month, strike_tick)
            found, file = [], f"the quotes of {month}"
            for name, batch in batches.items():
                rows = db.sql(read_sql(f"sources/reading/adjusted_{name}")).select(f"*, '{file}' as file")
                found += _store(db, lake, rows, [Entry(name, file, ADJUSTED, batch, batch, {})])
        yield from found


def _find_adjustments(db: DuckDBPyConnection, quotes: DuckDBPyRelation, month: str, strike_tick: float) -> None:
    quotes.create_view("raw_quotes")
    for name, more in (("adjustments", {"tick": strike_tick}), ("new_names", {})):
        query = f"create or replace table {name} as {read_sql(f'sources/reading/{name}')}"
        db.execute(query, {"first_day": first_day(month), **more})


def _copy(db: DuckDBPyConnection, lake: Path, source: Source, entries: list[Entry], batch: str) -> list[Entry]:
    if finished := finished_entries(lake, lake / "raw" / batch):
        return finished
    months = [(entry, month) for entry in entries for month in entry.months]
    scanned_rows(db, lake, STOCKS, months).create_view("raw_stocks")
    rows = db.sql(read_sql(f"sources/reading/carried_{source.name}"))
    return _store(db, lake, rows, [Entry(source.name, entry.file, CARRIED, batch, batch, {}) for entry in entries])


def _store(db: DuckDBPyConnection, lake: Path, rows: DuckDBPyRelation, entries: list[Entry]) -> list[Entry]:
    """Write the rows as the batch of those entries. The fields that they lack are null."""
    source, folder = SOURCES[entries[0].source], entries[0].folder(lake)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    typed = [f"{name if name in rows.columns else 'null'}::{kind} as {name}" for name, kind in source.columns.items()]
    rows.select(", ".join(["file", *typed])).create_view("carried")
    write_by_month(db, source, "from carried", folder)
    return finish(db, source, folder, entries)
