"""The ticker or the date of a file that has no column for it, from the file's name."""

import re
import unicodedata
from contextlib import closing, suppress
from datetime import date
from pathlib import PurePath

from optret_assets.errors import OptretError
from optret_assets.settings.sources import FileSource
from optret_assets.sources.reading.files import DataFile
from optret_assets.sources.reading.headers import repeated_ticker, rows_below
from optret_assets.sources.reading.matching import Reading

TICKER = re.compile(r"\^?[^\W\d_]{1,5}([.-][^\W\d_])?")
WORDS = re.compile(r"\^?[^\W_]+(?:[.-][^\W\d_](?![^\W_]))?")
# Short words that describe a file. In capitals they count as tickers, and some are.
NO_TICKERS = re.compile(
    r"(chain|quote|price|stock|call|put|div|split|file|table|test)s?|"
    r"data|daily|eod|hist|ohlcv?|yahoo|yf|raw|all|full|new|old|copy|of|to|clean|input|final|csv|txt|tsv|gz|pq|zip"
)
DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)")


def named_values(file: DataFile, reading: Reading, settings: FileSource) -> dict[str, str]:
    """A value for each of `reading.from_name`."""
    finders = {
        "underlying": lambda: settings.underlying or _ticker(file, reading),
        "date": lambda: _date(file, reading),
    }
    return {name: finders[name]() for name in reading.from_name}


def _ticker(file: DataFile, reading: Reading) -> str:
    """yfinance's `download` has it on the line below the header."""
    with closing(rows_below(file, reading.header, [])) as rows:
        if ticker := repeated_ticker(reading.header.names, next(rows, [])):
            return ticker
    path = PurePath(unicodedata.normalize("NFC", file.name))
    stem = re.sub(r"(_eod|\.(csv|txt|tsv|parquet|pq|gz)\b).*", "", path.name, flags=re.IGNORECASE)
    words = [word for word in WORDS.findall(stem) if TICKER.fullmatch(word)]
    folder = [path.parent.name] if TICKER.fullmatch(path.parent.name) and path.parent.name.isupper() else []
    for found in (filter(str.isupper, words), (w for w in words if not NO_TICKERS.fullmatch(w.lower())), folder):
        if len(tickers := {word.upper() for word in found}) == 1:
            return tickers.pop()
    raise OptretError(
        f"{file.name} has no column for the ticker, and its name does not show one.",
        'Name it like AAPL_2024.csv, or set underlying = "AAPL" beside `files`.',
    )


def _date(file: DataFile, reading: Reading) -> str:
    """A date on which all the file's contracts expire is its expiry, and not the day of its quotes."""
    days = set()
    for year, _, month, day in DATE.findall(file.name):
        with suppress(ValueError):
            days.add(date(int(year), int(month), int(day)))
    expiry = reading.parts[0]["expiry"].positions[0]
    symbols = reading.positions("symbol") | {expiry}
    cells = {" ".join(row[i] for i in symbols if i < len(row)) for row in rows_below(file, reading.header, symbols)}
    days -= {day for day in days if cells and all(f"{day:%y%m%d}" in cell or str(day) in cell for cell in cells)}
    if len(days) != 1:
        raise OptretError(
            f"{file.name} has no column for the day of its quotes, and its name does not show one.",
            'Name the column with columns = { date = "..." }, or put the day in the name, like AAPL_2024-01-31.csv. '
            "The day of a contract's last trade is not the day of its quote.",
        )
    return str(days.pop())
