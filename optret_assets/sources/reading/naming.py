"""The ticker, the date or the stock's price of a file that has no column for it, from its name or its title."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import PurePath

from optret_assets.errors import OptretError
from optret_assets.sources.reading import ticker_lines
from optret_assets.sources.reading.files import TABLES, DataFile
from optret_assets.sources.reading.headers import Header, rows_below, top_lines
from optret_assets.sources.reading.matching import FROM_FILE, Matcher, Reading
from optret_assets.sources.reading.titles import Title

TICKER = re.compile(r"\^?[^\W\d_]{1,5}([.-][^\W\d_])?")
WORDS = re.compile(r"\^?[^\W_]+(?:[.-][^\W\d_](?![^\W_]))?")
# Short words that describe a file. In capitals they count as tickers, and some are.
NO_TICKERS = re.compile(
    r"(chain|quote|price|stock|call|put|div|split|file|table|test|sheet|book|option|close|action)s?|history|"
    r"data|daily|eod|hist|ohlcv?|yahoo|yf|raw|all|full|new|old|copy|of|to|clean|input|final|csv|txt|tsv|gz|pq|zip|"
    r"us|nyse|amex|bats|arcx|xnas|xnys|nse"
)
# What follows the ticker in the names that Barchart, Cboe, Stooq and Yahoo give. All before it is the ticker.
AFTER_TICKER = re.compile(
    r"(?i)([a-z\d&]+(?:[.-][a-z]+)?)(?:_price-history|_daily_historical|_quotedata|_us_d\b|\.(?:us|ns|bo)\b)"
)
LONG_TICKER = re.compile(r"[A-Z]{6,10}|[A-Z]+&[A-Z]+")  # as the whole of a name
ENDING = re.compile(rf"(?i)(_eod|({'|'.join(map(re.escape, TABLES))})\b).*")
DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)")


def named_values(file: DataFile, reading: Reading, matcher: Matcher) -> dict[str, str | None]:
    """A value for each of `reading.from_name`."""
    finders: dict[str, Callable[[], str | None]] = {
        "underlying": lambda: matcher.settings.underlying or _ticker(file, reading),
        "date": lambda: _date(file, reading, matcher.settings.columns.get("date") == FROM_FILE),
        "spot": lambda: _spot(file, reading, matcher.needs_spot),
    }
    return {name: finders[name]() for name in reading.from_name}


def shown_fields(file: DataFile, header: Header) -> set[str]:
    """The fields that the file's name or title seems to give."""
    title = Title.of(file, header)
    found = {"underlying": title.ticker or _named_ticker(file), "date": _named_days(file) or title.day}
    return {name for name, value in (found | {"spot": title.spot}).items() if value}


def _ticker(file: DataFile, reading: Reading) -> str:
    if reading.header.has_ticker_line and (download := ticker_lines.from_lines(*top_lines(file, reading.header)[-2:])):
        return max(download[1])
    if ticker := Title.of(file, reading.header).ticker or _named_ticker(file):
        return ticker
    raise OptretError(
        f"{file.name} has no column for the ticker, and its name does not show one.",
        'Name it like AAPL_2024.csv, or set underlying = "AAPL" beside `files`.',
    )


def _named_ticker(file: DataFile) -> str | None:
    """A sheet goes by its own name and its workbook's together."""
    name = unicodedata.normalize("NFC", file.name)
    book, _, sheet = name.rpartition("/") if file.sheet else (name, "", "")
    path = PurePath(book)
    stem = ENDING.sub("", path.name)
    if vendors := AFTER_TICKER.match(stem):
        return vendors[1].upper()
    if LONG_TICKER.fullmatch(stem) and not NO_TICKERS.fullmatch(stem.lower()):
        return stem
    words = [word for word in WORDS.findall(f"{stem} {sheet}") if TICKER.fullmatch(word)]
    folder = [path.parent.name] if TICKER.fullmatch(path.parent.name) and path.parent.name.isupper() else []
    for found in (filter(str.isupper, words), (w for w in words if not NO_TICKERS.fullmatch(w.lower())), folder):
        if len(tickers := {word.upper() for word in found}) == 1:
            return tickers.pop()
    return None


def _date(file: DataFile, reading: Reading, may_use_title: bool) -> str:
    """A date on which all the file's contracts expire is its expiry, and not the day of its quotes."""
    title = Title.of(file, reading.header)
    if reading.layout.before_the_close and (session := title.session()):
        return str(session[0])
    expiry = reading.parts[0]["expiry"].positions[0]
    symbols = reading.positions("symbol") | {expiry}
    cells = {" ".join(row[i] for i in symbols if i < len(row)) for row in rows_below(file, reading.header, symbols)}
    for days in (_named_days(file), {title.day} if may_use_title and title.day else set()):
        days -= {day for day in days if cells and all(f"{day:%y%m%d}" in cell or str(day) in cell for cell in cells)}
        if len(days) == 1:
            return str(days.pop())
    raise OptretError(
        f"{file.name} has no column for the day of its quotes, and its name does not show one.",
        'Name the column with columns = { date = "..." }, or put the day in the name, like AAPL_2024-01-31.csv. '
        "The day of a contract's last trade is not the day of its quote.",
    )


def _named_days(file: DataFile) -> set[date]:
    days = set()
    for year, _, month, day in DATE.findall(file.name):
        with suppress(ValueError):
            days.add(date(int(year), int(month), int(day)))
    return days


def _spot(file: DataFile, reading: Reading, is_needed: bool) -> str | None:
    spot = Title.of(file, reading.header).spot
    if is_needed and not spot:
        raise OptretError(
            f"{file.name} has no column for the stock's price, and its title does not show one.",
            'Add a line like "Last: 101.25" above the header, or name files of prices under [sources.stocks].',
        )
    return spot
