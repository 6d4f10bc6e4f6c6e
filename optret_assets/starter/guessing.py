"""Proposing `columns` and `units` for a header that no layout fits. The user sees each guess, and confirms it."""

import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice
from statistics import median

from optret_assets.sources.fields import DIVIDENDS, QUOTES, RATES, STOCKS, Source
from optret_assets.sources.layouts.layout import key
from optret_assets.sources.reading.files import DataFile
from optret_assets.sources.reading.headers import Header, rows_below
from optret_assets.sources.reading.matching import FROM_FILE, nameable_fields
from optret_assets.sources.reading.naming import shown_fields
from optret_assets.sources.reading.symbols import TERMS, symbol_columns

SAMPLE_ROWS = 2000
LEAST_LIKENESS = 0.85
DAY = (
    "session_date quote_date trade_date trading_date data_date price_date snapshot_date as_of_date as_of obs_date "
    "trading_day day dt timestamp datetime"
)
TICKER = "ticker underlying_symbol underlying_ticker act_symbol stock und sym tic symbol name"
# By source, each field that is proposed and the names that files commonly give it, likeliest first.
ALIASES: dict[str, dict[str, str]] = {
    QUOTES.name: {
        "date": DAY,
        "underlying": TICKER,
        "expiry": "expiration expiration_date expiry_date expire_date exp_date exp exdate maturity expires",
        "is_call": "option_type opt_type type call_put put_call cp_flag cp pc right side kind",
        "strike": "strike_price strike_px exercise_price strk k",
        "bid": "bid_price best_bid bid_px close_bid b",
        "ask": "ask_price best_ask best_offer offer offer_price offer_px ask_px close_ask a",
        "price": "close close_price closing_price last last_price option_price",
        "spot": "underlying_price underlying_last underlying_close stock_price stock_close spot_price und_price "
        "und_px underlying_px stock_px underlying_value current_price s",
        "volume": "trade_volume option_volume total_volume traded vol",
        "open_interest": "oi open_int",
        "last_trade_date": "last_trade_dt last_trade_ts last_sale_time last_sale_date",
        "contract_id": "option_symbol contract_symbol option_id contract osi occ",
        "root": "",
        "iv": "implied_volatility implied_vol impl_volatility impl_vol ivol sigma",
        **dict.fromkeys(("delta", "gamma", "vega", "theta"), ""),
    },
    STOCKS.name: {
        "date": f"{DAY} time",
        "underlying": TICKER,
        "close": "close_price closing_price close_last px_last px_close last last_price latest price prc",
        "high": "px_high high_price",
        "low": "px_low low_price",
        "volume": "vol px_volume",
        "shares": "shares_outstanding",
    },
    DIVIDENDS.name: {
        "underlying": TICKER,
        "ex_date": "ex-date ex_dividend_date ex/eff_date exdt date",
        "amount": "dividend div cash_amount dividend_amount divamt",
        "declare_date": "declaration_date declared announced",
    },
    RATES.name: {"date": DAY, "rate": "rf risk_free risk_free_rate yield tbill r"},
}
# For a needed field that no name gives away, what all of its cells look like.
SHAPES = {"is_call": r"(?i)c|p|calls?|puts?|[cp][ae]", "underlying": r"\^?[A-Z]{1,5}([.-][A-Z])?"}
NO_TICKERS = ("currency", "ccy", "exchange", "market", "series")  # columns whose cells look like tickers


@dataclass(frozen=True)
class Guess:
    """`unmatched` are the needed fields that no column seems to hold, and `unused` the columns left over."""

    source: Source
    columns: dict[str, str]
    units: dict[str, str]
    unmatched: list[str]
    unused: list[str]

    @property
    def merit(self) -> int:
        """Needed fields that were found, less those that were not."""
        return len(_needed(self.source)) - 2 * len(self.unmatched)


def guess(file: DataFile, header: Header, source: Source) -> Guess:
    """By the columns' names, and then by their first cells."""
    positions = range(len(header.names))
    with closing(rows_below(file, header, positions)) as rows:
        sample = [row for row in islice(rows, SAMPLE_ROWS) if len(row) >= len(positions) and "".join(row[1:]).strip()]
    cells = [[row[index].strip() for row in sample if row[index].strip()] for index in positions]
    found = _by_name(header, source)
    if "underlying" in found and any(re.search(r"\w [a-zA-Z]{2}", cell) for cell in cells[found["underlying"]]):
        del found["underlying"]  # a company's name
    if "volume" in found and any(cell[-1] in "KMB" for cell in cells[found["volume"]]):
        del found["volume"]  # rounded, like 1.2M
    has_only_prices = {"price", "volume", "strike"} <= found.keys() and not {"bid", "ask"} & found.keys()
    if not has_only_prices:
        found.pop("price", None)
    needed = [field for field in _needed(source) if not (has_only_prices and field in ("bid", "ask"))]
    if "underlying" not in found and "root" in found:
        found["underlying"] = found.pop("root")
    for field, shape in SHAPES.items():
        fitting = [i for i in positions if cells[i] and all(re.fullmatch(shape, cell) for cell in cells[i])]
        fitting = [i for i in fitting if header.keys[i] not in NO_TICKERS]
        if field in needed and field not in found and len(free := set(fitting) - {*found.values()}) == 1:
            found[field] = free.pop()
    if source is QUOTES and (symbols := symbol_columns(sample)):
        found.setdefault("underlying", symbols[0])  # the reader takes the ticker out of a symbol
        if symbols[0] not in found.values():
            found.setdefault("root", symbols[0])
        found |= {term: symbols[0] for term in TERMS if term not in found}
    # `vol` is volume in some files, and volatility in others.
    if source is QUOTES and "volume" in found and any(n % 1 for n in _numbers(cells[found["volume"]])):
        found.setdefault("iv", found.pop("volume"))
    columns = {field: header.names[index].strip() for field, index in found.items() if header.keys[index] != key(field)}
    unmatched = [field for field in needed if field not in found]
    shown = shown_fields(file, header) & nameable_fields(source)
    if shown.issuperset(unmatched):
        columns, unmatched = columns | dict.fromkeys(sorted(shown - found.keys()), FROM_FILE), []
    return Guess(
        source,
        columns=columns,
        units=_units(lambda field: _numbers(cells[found[field]]) if field in found else []),
        unmatched=unmatched,
        unused=[header.names[index].strip() for index in positions if index not in found.values()],
    )


def _needed(source: Source) -> list[str]:
    return [field.name for field in source.fields if field.need != "nothing"]


def _by_name(header: Header, source: Source) -> dict[str, int]:
    """The best pairs of a field and a column are settled first, and each is used once."""
    aliases, in_any_layout = ALIASES[source.name], {field.name: field.aliases for field in source.fields}
    pairs = sorted(
        (-SequenceMatcher(None, key(alias), name.strip("<>*")).ratio(), rank, field, index)
        for field, others in aliases.items()
        for rank, alias in enumerate([field, *in_any_layout[field], *others.split()])
        for index, name in enumerate(header.keys)
    )
    found = {"spot": header.keys.index("underlying")} if header.underlying_is_price else {}
    for unlikeness, _, field, index in pairs:
        if -unlikeness >= LEAST_LIKENESS and field not in found and index not in found.values():
            found[field] = index
    return {field: found[field] for field in aliases if field in found}


def _numbers(cells: list[str]) -> list[float]:
    """The positive ones. Only their size matters, so a comma may be taken for a decimal mark."""
    plain = [cell.replace(",", "" if "." in cell else ".") for cell in cells]
    return [number for cell in plain if re.fullmatch(r"\d+(\.\d*)?", cell) and (number := float(cell))]


def _units(numbers: Callable[[str], list[float]]) -> dict[str, str]:
    usual = {field: median(numbers(field) or [0]) for field in ("strike", "spot", "bid", "iv", "delta")}
    strike, spot, units = usual["strike"], usual["spot"], {}
    if strike > (300 * spot or 10_000):
        units["strike"] = "thousandths"
    elif strike > 30 * spot > 0:
        units["strike"] = "cents"
    if 0 < spot < usual["bid"]:
        units |= {"bid": "cents", "ask": "cents"}
    if usual["iv"] > 5:
        units["iv"] = "percent"
    if usual["delta"] > 1:
        units["delta"] = "percent"
    if max(numbers("rate"), default=0) > 0.15:
        units["rate"] = "percent"
    return units
