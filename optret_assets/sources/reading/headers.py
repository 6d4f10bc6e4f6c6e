"""A look at the top of a file: the lines that may be its header, and the rows below one."""

import csv
import io
import re
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise

import pyarrow as pa

from optret_assets.errors import OptretError
from optret_assets.settings.sources import Encoding
from optret_assets.sources.layouts.layout import TICKER_NAMES, key
from optret_assets.sources.reading import ticker_lines
from optret_assets.sources.reading.files import DAMAGED, DataFile
from optret_assets.sources.reading.formats import TYPED

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 50
MAX_NUMERIC_LINES = 4  # in a row; a title may have some
NUMBER_CELL = re.compile(r'(?:^|[,;\t|])[ "]*-?\d[\d./-]*[ "]*(?=[,;\t|]|$)')
PRICE = re.compile(r"[$\s]*\d[\d.,\s]*([eE]\+?\d+)?")
FRACTION = re.compile(r"[.,]0*[1-9]")
PRICED_ROWS = 20
SECURITY_ID = re.compile(r"([5-9]\d{3}|\d{5,})(\.0)?")  # a whole number from 5000 up, like a secid or a permno
MAX_TICKERS = 600
MAX_HEADER_CHARACTERS = 2**16
MAX_SAMPLE_ROWS = 100_000
OTHER_ENCODING = 'Save it as UTF-8, or set encoding = "latin-1" or "utf-16" beside `files`.'


@dataclass(frozen=True)
class Header:
    """A file's column names, and how to reach its rows. A typed file has no delimiter.

    `tickers` has the stock of each column, where several stand side by side.
    """

    names: tuple[str, ...]
    delimiter: str | None = None
    lines_above: int = 0
    encoding: Encoding = "utf-8"
    has_ticker_line: bool = False
    tickers: tuple[str, ...] = ()
    underlying_is_price: bool = False

    @cached_property
    def keys(self) -> list[str]:
        return [key(name) for name in self.names]

    @property
    def signs(self) -> list[str]:
        """What a layout's signature is looked for in. Above a line of tickers, Price may have been left out."""
        return [*self.keys, *(["price"] if self.has_ticker_line else [])]

    @property
    def is_of_options(self) -> bool:
        """Whether it has a column of strikes. Its `close` is then no stock's."""
        return any("strike" in name and name != key("strike_cut") for name in self.keys)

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
    if file.format in TYPED:
        yield _typed_header(file)
        return
    numeric_lines, encoding = 0, "utf-8" if file.sheet else encoding
    with _text(file, encoding) as text:
        lines = (text.readline(MAX_HEADER_CHARACTERS) for _ in range(MAX_TITLE_LINES + 2))
        for number, (line, below) in enumerate(pairwise(lines)):
            for delimiter in DELIMITERS if line.strip() else "":
                if delimiter in line or delimiter == ",":
                    names = tuple(next(csv.reader([line], delimiter=delimiter)))
                    row = next(csv.reader([below], delimiter=delimiter, skipinitialspace=True))
                    header = Header(names, delimiter, number, encoding)
                    if download := ticker_lines.from_lines(names, row):
                        yield _with_tickers(file, replace(header, lines_above=number + 1), download)
                    else:
                        yield _with_first_rows(file, header)
            numeric_lines = numeric_lines + 1 if len(NUMBER_CELL.findall(line)) > 1 else 0
            if numeric_lines == MAX_NUMERIC_LINES:
                return


def top_lines(file: DataFile, header: Header) -> list[list[str]]:
    """The cells of the lines above the header, and last those of its own. A typed file has none."""
    if not header.delimiter:
        return []
    with _text(file, header.encoding) as text:
        lines = list(islice(text, header.lines_above + 1))
    return [[cell.strip() for cell in next(csv.reader([line], delimiter=header.delimiter))] for line in lines]


def rows_below(file: DataFile, header: Header, wanted: Collection[int]) -> Generator[list[str], None, None]:
    """The first rows that are not empty, as text. Of a typed file, only the `wanted` columns are filled."""
    rows = _text_rows(file, header) if header.delimiter else _typed_rows(file, wanted)
    yield from islice((row for row in rows if "".join(row).strip()), MAX_SAMPLE_ROWS)


def text_columns(file: DataFile, header: Header) -> set[int]:
    """The columns whose cells must be parsed: all, unless the file is typed."""
    if header.delimiter:
        return set(range(len(header.names)))
    return {index for index, kind in enumerate(_schema(file).types) if "string" in str(kind)}


def _typed_header(file: DataFile) -> Header:
    header = Header(tuple(_schema(file).names))
    download = ticker_lines.from_names(header.names)
    return _with_tickers(file, header, download) if download else _with_first_rows(file, header)


def _with_tickers(file: DataFile, header: Header, download: ticker_lines.Columns) -> Header:
    """A lone ticker is left for `naming` to find, so that thousands of such files share one header."""
    names, tickers = download
    count = len(set(tickers) - {""})
    if count > MAX_TICKERS:
        raise OptretError(
            f"{file.name} has {count:,} stocks side by side, and the limit is {MAX_TICKERS:,}.",
            'Download fewer at a time, or give each stock rows of its own: .stack("Ticker") does so in pandas.',
        )
    return replace(
        header, names=names, has_ticker_line=True, tickers=() if count == 1 and header.delimiter else tickers
    )


def _with_first_rows(file: DataFile, header: Header) -> Header:
    """A chain's column underlying may hold the stock's price. Without a column of tickers, whole numbers are ids."""
    if "underlying" not in header.keys or not (header.is_of_options or "bid" in header.keys):
        return header
    position = header.keys.index("underlying")
    with closing(rows_below(file, header, [position])) as rows:
        cells = {cell.strip() for row in islice(rows, PRICED_ROWS) for cell in row[position : position + 1]}
    has_tickers = any(key(name) in header.keys for name in TICKER_NAMES)
    prices = [cell for cell in cells if PRICE.fullmatch(cell) and not SECURITY_ID.fullmatch(cell)]
    return replace(header, underlying_is_price=any(has_tickers or FRACTION.search(cell) for cell in prices))


def _schema(file: DataFile) -> pa.Schema:
    with closing(file.tables(most_rows=1)) as tables:
        for table in tables:
            return table.schema
    raise OptretError(f"{file.name} is empty.", DAMAGED)


def _text_rows(file: DataFile, header: Header) -> Iterator[list[str]]:
    with _text(file, header.encoding) as text:
        lines = islice(text, header.lines_above + 1, None)
        try:
            yield from csv.reader(lines, delimiter=header.delimiter or ",", skipinitialspace=True)
        except csv.Error:
            return  # the reader says what is wrong with the line


def _typed_rows(file: DataFile, wanted: Collection[int]) -> Iterator[list[str]]:
    for table in file.tables(MAX_SAMPLE_ROWS) if wanted else ():
        for batch in table.to_batches(1000):
            blank = [None] * len(batch)
            columns = [column.to_pylist() if index in wanted else blank for index, column in enumerate(batch.columns)]
            yield from (["" if cell is None else str(cell) for cell in row] for row in zip(*columns, strict=True))


@contextmanager
def _text(file: DataFile, encoding: Encoding) -> Iterator[io.TextIOWrapper]:
    try:
        with file.open() as content:
            yield io.TextIOWrapper(content, "utf-8-sig" if encoding == "utf-8" else encoding)
    except UnicodeError:
        raise OptretError(f"{file.name} is not {encoding.upper()} text.", OTHER_ENCODING) from None
