"""A look at the top of a file: the lines that may be its header, and the rows below one."""

import csv
import io
import re
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, zip_longest

import pyarrow.parquet

from optret_assets.errors import OptretError
from optret_assets.settings.sources import Encoding
from optret_assets.sources.layouts.layout import key
from optret_assets.sources.reading.files import PARQUET, DataFile

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 50
MAX_NUMERIC_LINES = 4  # in a row; a title may have some
NUMBER_CELL = re.compile(r'(?:^|[,;\t|])[ "]*-?\d[\d./-]*[ "]*(?=[,;\t|]|$)')
PLAIN_TICKER = re.compile(r"\^?[A-Z][A-Z\d.-]*")
MAX_HEADER_CHARACTERS = 2**16
MAX_SAMPLE_ROWS = 100_000
OTHER_ENCODING = 'Save it as UTF-8, or set encoding = "latin-1" or "utf-16" beside `files`.'


@dataclass(frozen=True)
class Header:
    """A file's column names, and how to reach its rows. A Parquet file has no delimiter."""

    names: tuple[str, ...]
    delimiter: str | None = None
    lines_above: int = 0
    encoding: Encoding = "utf-8"
    has_ticker_line: bool = False

    @cached_property
    def keys(self) -> list[str]:
        return [key(name) for name in self.names]

    @property
    def signs(self) -> list[str]:
        """What a layout's signature is looked for in. Above a line of tickers, Price may have been left out."""
        return [*self.keys, *(["price"] if self.has_ticker_line else [])]

    @property
    def shown(self) -> str:
        return "".join(filter(str.isprintable, ", ".join(name.strip() for name in self.names)[:400]))

    def positions(self, name: str) -> list[int]:
        """Where the columns of that name are. The very name comes before another spelling of it."""
        wanted = key(name)
        alike = [index for index, other in enumerate(self.keys) if other == wanted]
        same = [index for index in alike if self.names[index].strip().casefold() == name.strip().casefold()]
        return (same or alike)[: None if name else 1]


def possible_headers(file: DataFile, encoding: Encoding) -> Iterator[Header]:
    """Each of the first lines, split at each delimiter, until the rows of numbers begin."""
    if file.suffix in PARQUET:
        with file.open() as content:
            names = tuple(pyarrow.parquet.read_schema(content).names)
        yield Header(names)
        return
    numeric_lines = 0
    with _text(file, encoding) as text:
        lines = (text.readline(MAX_HEADER_CHARACTERS) for _ in range(MAX_TITLE_LINES + 2))
        for number, (line, below) in enumerate(pairwise(lines)):
            for delimiter in DELIMITERS if line.strip() else "":
                if delimiter in line or delimiter == ",":
                    names = tuple(next(csv.reader([line], delimiter=delimiter)))
                    row = next(csv.reader([below], delimiter=delimiter, skipinitialspace=True))
                    yield Header(names, delimiter, number, encoding, repeated_ticker(names, row) is not None)
            numeric_lines = numeric_lines + 1 if len(NUMBER_CELL.findall(line)) > 1 else 0
            if numeric_lines == MAX_NUMERIC_LINES:
                return


def repeated_ticker(names: Sequence[str], row: Sequence[str]) -> str | None:
    """yfinance's `download` repeats the ticker under every name but that of the dates. The line begins with Ticker,
    unless it was saved without the index; then only its shape tells it from a row that lacks its date."""
    label = "".join(row[:1]).strip()
    cells = {cell.strip() for name, cell in zip_longest(names[1:], row[1:], fillvalue="") if name.strip()}
    if label == "Ticker":
        cells.discard("")
    elif label or not all(map(PLAIN_TICKER.fullmatch, cells)):
        return None
    return cells.pop() if len(cells) == 1 else None


def rows_below(file: DataFile, header: Header, wanted: Collection[int]) -> Generator[list[str], None, None]:
    """The first rows that are not empty, as text. Of a Parquet file, only the `wanted` columns are filled."""
    rows = _text_rows(file, header) if header.delimiter else _parquet_rows(file, header, wanted)
    yield from islice((row for row in rows if "".join(row).strip()), MAX_SAMPLE_ROWS)


def text_columns(file: DataFile, header: Header) -> set[int]:
    """The columns whose cells must be parsed: all, unless the file is Parquet."""
    if header.delimiter:
        return set(range(len(header.names)))
    with file.open() as content:
        kinds = pyarrow.parquet.read_schema(content).types
    return {index for index, kind in enumerate(kinds) if "string" in str(kind)}


def _text_rows(file: DataFile, header: Header) -> Iterator[list[str]]:
    with _text(file, header.encoding) as text:
        lines = islice(text, header.lines_above + 1, None)
        try:
            yield from csv.reader(lines, delimiter=header.delimiter or ",", skipinitialspace=True)
        except csv.Error:
            return  # the reader says what is wrong with the line


def _parquet_rows(file: DataFile, header: Header, wanted: Collection[int]) -> Iterator[list[str]]:
    with file.open() as content:
        names = [header.names[index] for index in wanted]
        for batch in pyarrow.parquet.ParquetFile(content).iter_batches(1000, columns=names) if names else ():
            for row in batch.to_pylist():
                yield ["" if row.get(name) is None else str(row[name]) for name in header.names]


@contextmanager
def _text(file: DataFile, encoding: Encoding) -> Iterator[io.TextIOWrapper]:
    try:
        with file.open() as content:
            yield io.TextIOWrapper(content, "utf-8-sig" if encoding == "utf-8" else encoding)
    except UnicodeError:
        raise OptretError(f"{file.name} is not {encoding.upper()} text.", OTHER_ENCODING) from None
