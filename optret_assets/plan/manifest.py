"""The manifest: which source files were read, where their rows lie in the lake, and a hash of each month."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from optret_assets.lake.checksums import BLANK_CHECKSUM, CHECKSUM_KEY, passes_checksum, seal
from optret_assets.lake.files import replacing
from optret_assets.lake.store import FORMAT, check_format
from optret_assets.plan.roster import Roster

MANIFEST_FILE = "manifest.json"
# The layouts of entries that are not a file as it was read.
CORRECTED = "corrected"  # a month of a file, after corrections.toml
CARRIED = "in the stock file"  # the dividends or the splits that came with prices
ADJUSTED = "in the quotes"  # the splits and dividends for which the exchange changed its contracts
PASSED_OVER = "passed over"  # a member of an archive that is some other table


def correction_mark(month: str) -> str:
    """What follows a file's name in the entry of a corrected month."""
    return f" ({month} corrected)"


def file_as_read(marked: str) -> str:
    """The name of such an entry without the mark."""
    return marked.rpartition(" (")[0]


@dataclass(frozen=True)
class Slice:
    """One month of one file: the sum of its rows' hashes, and its number of rows on each date."""

    row_hashes: int
    rows_by_day: dict[str, int]

    @property
    def rows(self) -> int:
        return sum(self.rows_by_day.values())


def rows_by_day(slices: Iterable[Slice]) -> Counter[date]:
    """The number of rows on each date, over all the slices."""
    rows: Counter[str] = Counter()
    for each in slices:
        rows.update(each.rows_by_day)
    return Counter({date.fromisoformat(day): count for day, count in rows.items()})


@dataclass(frozen=True)
class Entry:
    """A scanned file. `stamp` changes with the file, with its settings and with the reader's code.

    `filled` are the fields that have a value in any of its rows, and the flags that hold.
    """

    source: str
    file: str
    layout: str
    stamp: str
    batch: str
    months: dict[str, Slice]
    filled: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Entry":
        values = {each.name: content[each.name] for each in fields(cls) if each.name in content}
        values["months"] = {month: Slice(**rows) for month, rows in content["months"].items()}
        return cls(**values)

    def folder(self, lake: Path) -> Path:
        """Where the rows of this file's batch lie, in a folder per month."""
        return lake / "raw" / self.batch


@dataclass(frozen=True)
class Manifest:
    """The outcome of a scan. `corrections` is a hash of those that it applied."""

    entries: list[Entry] = field(default_factory=list)
    corrections: str = ""
    roster: Roster = field(default_factory=Roster)

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """The manifest in `folder`; empty if there is none or it is damaged, so that the next scan writes it."""
        path = folder / MANIFEST_FILE
        try:
            if not passes_checksum(path):
                return cls()
            content = json.loads(path.read_text(encoding="utf-8"))
            check_format(content["format"], path)
            entries = [Entry.from_json(entry) for entry in content["entries"]]
            return cls(entries, content.get("corrections", ""), Roster(**content.get("roster", {})))
        except (FileNotFoundError, AttributeError, KeyError, TypeError, ValueError):
            return cls()

    def write(self, folder: Path) -> None:
        content = {"format": FORMAT, **asdict(self), CHECKSUM_KEY: BLANK_CHECKSUM}
        with replacing(folder / MANIFEST_FILE) as scratch:
            scratch.write_text(json.dumps(content), encoding="utf-8")
            seal(scratch)

    @property
    def files(self) -> list[Entry]:
        """One entry for each source file."""
        return [entry for entry in self.entries if entry.layout not in (CORRECTED, CARRIED, ADJUSTED)]

    def of(self, source: str) -> list[Entry]:
        """The source's entries that hold rows."""
        return [entry for entry in self.entries if entry.source == source and entry.months]

    def layout_as_read(self, entry: Entry) -> str:
        """Of the entry's file, also where the entry is a corrected month of it."""
        if entry.layout != CORRECTED:
            return entry.layout
        name = file_as_read(entry.file)
        return next(file.layout for file in self.files if (file.source, file.file) == (entry.source, name))

    def unused_batches(self, lake: Path) -> list[Path]:
        return sorted(set((lake / "raw").glob("[!.]*")) - {entry.folder(lake) for entry in self.entries})

    def months(self, source: str) -> set[str]:
        return set(self._by_month[source])

    def holding(self, source: str, month: str) -> list[Entry]:
        """The source's files that have rows in the month."""
        return self._by_month[source].get(month, [])

    def days(self, source: str) -> set[date]:
        slices = (rows for entry in self.entries if entry.source == source for rows in entry.months.values())
        return {date.fromisoformat(day) for day in {day for rows in slices for day in rows.rows_by_day}}

    @cached_property
    def _by_month(self) -> dict[str, dict[str, list[Entry]]]:
        index: dict[str, dict[str, list[Entry]]] = defaultdict(dict)
        for entry in self.entries:
            for month in entry.months:
                index[entry.source].setdefault(month, []).append(entry)
        return index
