"""Which source each of the user's files belongs to."""

import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from optret_assets.errors import OptretError
from optret_assets.market.built_in import DEFAULT_MARKET
from optret_assets.settings.sources import FileSource, QuoteSource
from optret_assets.sources.fields import SOURCES
from optret_assets.sources.layouts import DESCRIBED
from optret_assets.sources.reading.files import DataFile, contents
from optret_assets.sources.reading.headers import Header, possible_headers, rows_below
from optret_assets.sources.reading.matching import Matcher, Reading
from optret_assets.starter.guessing import ALIASES, Guess, guess

# In the order in which they are tried. Nearly any file would pass for news or states.
ORDER = (
    *("quotes", "surface", "crsp_links", "compustat_links", "annual", "quarterly", "ownership", "analysts"),
    *("crsp", "vix", "stocks", "dividends", "events", "rates", "factors"),
)
LEAST_QUOTE_COLUMNS = 7
SAMPLED_FILES = 5
VIX = re.compile(r"(?<![a-z])vix(cls)?(?![a-z\d])", re.IGNORECASE)


@dataclass
class Kind:
    """Files of one source that take the same settings. `guessed` is set where no layout fits."""

    source: str
    guessed: Guess | None = None
    files: list[DataFile] = field(default_factory=list)


@dataclass
class Sorter:
    """`left_out` has the reason for each file that belongs nowhere. `market` is the one that the layouts show."""

    kinds: list[Kind] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    market: str = DEFAULT_MARKET
    _guesses: dict[Header, Kind | None] = field(default_factory=dict)
    _monthly_rates: set[DataFile] = field(default_factory=set)
    _with_splits: set[DataFile] = field(default_factory=set)
    _matchers: dict[str, Matcher] = field(
        default_factory=lambda: {
            name: Matcher(SOURCES[name], (QuoteSource if name == "quotes" else FileSource)(files=["*"]))
            for name in ORDER
        }
    )

    def add(self, path: Path, name: str) -> None:
        """A file or an archive. The members that are recognised make the others mere companions."""
        try:
            files = contents(path, name)
            sources = [self._recognise(file) for file in files]
            kinds = [self._kind(source) if source else None for source in sources]
            if not any(sources):
                kinds = [self._guess(file) for file in files]
        except OptretError as error:
            self.left_out[name] = str(error)
            return
        for file, kind in zip(files, kinds, strict=True):
            if kind:
                kind.files.append(file)
            if file in self._with_splits:
                self._kind("events").files.append(file)
        if not any(kinds):
            self.left_out[name] = "Its header is not that of any source."

    def settled(self) -> list[Kind]:
        """Daily rates go before monthly ones. Without its links, CRSP's daily file serves as plain stock prices."""
        for kind in self.kinds:
            if kind.source == "rates" and (daily := [file for file in kind.files if file not in self._monthly_rates]):
                self.left_out |= {file.name: "Other files have daily rates." for file in self._monthly_rates}
                kind.files = daily
            if kind.guessed:
                kind.guessed = _with_usual_units(kind.guessed, kind.files)
        if not any(kind.source == "crsp_links" for kind in self.kinds):
            for kind in [kind for kind in self.kinds if kind.source == "crsp"]:
                self.kinds.remove(kind)
                self._kind("stocks").files += kind.files
        return sorted(self.kinds, key=lambda kind: (list(SOURCES).index(kind.source), kind.guessed is not None))

    def _kind(self, source: str) -> Kind:
        for kind in self.kinds:
            if kind.source == source and not kind.guessed:
                return kind
        self.kinds.append(Kind(source))
        return self.kinds[-1]

    def _recognise(self, file: DataFile) -> str | None:
        for header in possible_headers(file, "utf-8"):
            if header in self._guesses:
                break
            for source in ORDER:
                if self._holds(source, file, self._matchers[source].reading(header)):
                    return source
        return None

    def _holds(self, source: str, file: DataFile, reading: Reading) -> bool:
        if reading.missing == ["split"] and reading.layout.incomplete:
            raise OptretError("It has no column of splits.", reading.layout.incomplete)
        if reading.missing or not _has_wanted_rows(file, reading):
            return False
        self.market = reading.layout.market or self.market
        if source == "dividends" and "split" in reading.fields:
            self._with_splits.add(file)
        if reading.layout is DESCRIBED and source in ALIASES:  # it may still need units, or have further columns
            return False
        if source == "vix":
            has_tickers = {"ticker", "symbol", "underlying", "secid", "permno"} & set(reading.header.keys)
            return not has_tickers and bool(VIX.search(f"{PurePath(file.name).name} {reading.header.shown}"))
        if source == "events":
            return bool({"split", "strike_cut", "new_name", "delisting_value"} & reading.fields)
        if source == "rates" and reading.positions("month"):
            with closing(rows_below(file, reading.header, [0])) as rows:
                if re.match(r"\s*\d{4}-?\d\d-?\d\d", next(rows, [""])[0]):
                    return False
            self._monthly_rates.add(file)
        return True

    def _guess(self, file: DataFile) -> Kind | None:
        header = _likeliest_header(file)
        if header and header not in self._guesses:
            best = max((guess(file, header, SOURCES[source]) for source in ALIASES), key=lambda found: found.merit)
            if best.unmatched and len(header.names) >= LEAST_QUOTE_COLUMNS:
                best = guess(file, header, SOURCES["quotes"])
            is_plausible = best.merit > 0 or len(header.names) >= LEAST_QUOTE_COLUMNS
            self._guesses[header] = Kind(best.source.name, best) if is_plausible else None
            self.kinds += filter(None, [self._guesses[header]])
        return self._guesses[header] if header else None


def _has_wanted_rows(file: DataFile, reading: Reading) -> bool:
    """An exchange may give its files of stocks and of options the same header."""
    if not reading.only:
        return True
    position, values = reading.only
    with closing(rows_below(file, reading.header, [position])) as rows:
        return any(cell.strip().upper() in values for row in rows for cell in row[position : position + 1])


def _with_usual_units(first: Guess, files: list[DataFile]) -> Guess:
    """A unit is proposed for all the files, so most of a few must show it. One odd file is refused later, by name."""
    some = files[:: max(1, len(files) // SAMPLED_FILES)]
    guesses = [guess(file, header, first.source) for file in some if (header := _likeliest_header(file))]
    votes = Counter(unit for found in guesses for unit in found.units.items())
    return replace(first, units=dict(unit for unit, count in votes.items() if 2 * count > len(guesses)))


def _likeliest_header(file: DataFile) -> Header | None:
    return max(possible_headers(file, "utf-8"), key=_words, default=None)


def _words(header: Header) -> int:
    """A header has more cells with letters than a title that is padded with delimiters, or a row."""
    return sum(any(map(str.isalpha, name)) for name in header.names)
