"""Matching a file's header to the fields of its source."""

import csv
import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import pyarrow
import pyarrow.parquet

from optret_assets.config import FileSource, QuoteSource
from optret_assets.errors import OptretError
from optret_assets.sources.fields import GREEKS, QUOTES, Field, Source
from optret_assets.sources.layouts import Layout, recognise

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 20
MAX_HEADER_CHARACTERS = 2**16
DAMAGED = "Fetch or export it again, or leave it out of `files`."


@dataclass(frozen=True)
class Header:
    """A file's column names, and how to reach its rows. A Parquet file has no delimiter."""

    names: tuple[str, ...]
    delimiter: str | None = None
    lines_above: int = 0

    @property
    def keys(self) -> list[str]:
        return [_key(name) for name in self.names]


@dataclass(frozen=True)
class Reading:
    """How to read every file with one header: each field's position in it, and the divisor of its unit."""

    header: Header
    layout: Layout
    positions: dict[str, int]
    divisors: dict[str, float]
    vendor_greeks: bool
    missing: list[str]


@dataclass(frozen=True)
class Matcher:
    """A source with its settings. `needs_spot` is set where no stock source supplies the price."""

    source: Source
    settings: FileSource
    needs_spot: bool = False

    def __post_init__(self) -> None:
        fields = {field.name: field for field in self.source.fields}
        for name in self.settings.columns.keys() - fields.keys():
            raise OptretError(
                f"Unknown setting columns.{name} under {self._section}.",
                f"Write optret's field on the left and your column on the right. The fields: {', '.join(fields)}.",
            )
        for name, unit in self.settings.units.items():
            if name not in fields or unit not in fields[name].units:
                choices = [f"{f.name} ({', '.join(f.units)})" for f in fields.values() if f.units]
                raise OptretError(
                    f'Unknown setting units.{name} = "{unit}" under {self._section}.',
                    f"Choose from {'; '.join(choices)}." if choices else "Remove it: this source has no units.",
                )

    def match(self, path: Path, name: str) -> Reading:
        """Find the line of the file that names the needed columns, or say what the best one lacks."""
        readings = []
        for header in _possible_headers(path, name):
            reading = self._read_as(header)
            if not reading.missing:
                self._refuse_twins(reading, name)
                return reading
            readings.append(reading)
        if not readings:
            raise OptretError(f"{name} is empty.", DAMAGED)
        raise self._missing_columns(min(readings, key=lambda r: (len(r.missing), -len(r.header.names))), name)

    def _read_as(self, header: Header) -> Reading:
        keys = header.keys
        layout = recognise(self.source.name, keys)
        choice = self.settings.greeks if isinstance(self.settings, QuoteSource) else None
        vendor_greeks = choice == "vendor" if choice else layout.trusted_greeks
        unread = GREEKS if self.source is QUOTES and not vendor_greeks else ()
        fields = [field for field in self.source.fields if field.name not in unread]
        wanted = {field.name: _key(self._column(layout, field.name)) for field in fields}
        units = {**layout.units, **self.settings.units}
        return Reading(
            header,
            layout,
            positions={name: keys.index(key) for name, key in wanted.items() if key in keys},
            divisors={f.name: f.units[units[f.name]] for f in fields if f.name in units},
            vendor_greeks=vendor_greeks,
            missing=[f.name for f in fields if wanted[f.name] not in keys and self._is_needed(f, layout)],
        )

    def _is_needed(self, field: Field, layout: Layout) -> bool:
        return (
            field.need != "nothing"
            or field.name in {*layout.also_needs, *self.settings.columns, "iv", "delta"}
            or (field.name == "spot" and self.needs_spot)
        )

    def _column(self, layout: Layout, field: str) -> str:
        return self.settings.columns.get(field) or layout.columns.get(field, field)

    def _refuse_twins(self, reading: Reading, name: str) -> None:
        keys = reading.header.keys
        for position in reading.positions.values():
            if keys.count(keys[position]) > 1:
                raise OptretError(f"{name} has two columns named {keys[position]}.", "Rename or remove one.")

    def _missing_columns(self, reading: Reading, name: str) -> OptretError:
        columns = [self._column(reading.layout, field) for field in reading.missing]
        lacks = [c if c == field else f"{c} (for {field})" for field, c in zip(reading.missing, columns, strict=True)]
        unused = [key for index, key in enumerate(reading.header.keys) if index not in reading.positions.values()]
        [guess] = get_close_matches(columns[0], unused, n=1, cutoff=0.75) or ["its name in the file"]
        remedies = [
            f'Add it to the file, or name it under {self._section}: columns = {{ {reading.missing[0]} = "{guess}" }}.'
        ]
        if self.source is QUOTES and "spot" in reading.missing:
            remedies.append("Stock prices may come from [sources.stocks] instead.")
        if self.source is QUOTES and {"iv", "delta"} & set(reading.missing):
            remedies.append('With greeks = "computed", iv and delta are not needed.')
        shown = "".join(filter(str.isprintable, ", ".join(reading.header.names)[:400]))
        return OptretError(f"{name} has no column {', '.join(lacks)}. Its header is: {shown}.", " ".join(remedies))

    @property
    def _section(self) -> str:
        return f"[sources.{self.source.name}]"


def _key(name: str) -> str:
    return name.strip().casefold()


def _possible_headers(path: Path, name: str) -> Iterator[Header]:
    suffix = path.suffix.lower()
    try:
        if suffix in (".parquet", ".pq"):
            yield Header(tuple(pyarrow.parquet.read_schema(path).names))
            return
        with (gzip.open if suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            for number in range(MAX_TITLE_LINES + 1):
                line = file.readline(MAX_HEADER_CHARACTERS)
                for delimiter in DELIMITERS if line.strip() else "":
                    yield Header(tuple(next(csv.reader([line], delimiter=delimiter))), delimiter, number)
    except (UnicodeDecodeError, csv.Error):
        raise OptretError(
            f"{name} is not UTF-8 text.", "Save it as UTF-8 CSV (plain or .gz) or as .parquet; unpack a .zip first."
        ) from None
    except PermissionError:
        raise OptretError(f"{name} may not be read.", "Change its permissions.") from None
    except (OSError, EOFError, zlib.error, pyarrow.ArrowInvalid) as error:
        raise OptretError(f"{name} is truncated or damaged ({str(error).rstrip('.')}).", DAMAGED) from None
