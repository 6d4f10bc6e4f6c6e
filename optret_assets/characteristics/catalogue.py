"""One entry per characteristic. The tables' columns, the models' inputs and the reference page come from it."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["contract", "underlying", "stock"]

PAPER = "Bali, Beckmeyer, Moerke and Weigert (2023)"
GREEN = "Green, Hand and Zhang (2017)"
QUOTES = ("quotes",)
STOCKS = ("stocks",)
BOTH = ("quotes", "stocks")


@dataclass(frozen=True)
class Characteristic:
    """A predictor, computed in `sql/characteristics/<level>_characteristics.sql`.

    `months` is how many months of data it reads, the formation month included; 0 is the formation day alone.
    It is `reconstructed` where the source leaves a window or a selection of contracts open.
    """

    name: str
    level: Level
    group: str
    inputs: tuple[str, ...]
    definition: str
    citation: str = PAPER
    months: int = 0
    reconstructed: bool = False
    is_indicator: bool = False


def _contract(
    name: str, group: str, inputs: tuple[str, ...], definition: str, *, indicator: bool = False, ours: bool = False
) -> Characteristic:
    return Characteristic(name, "contract", group, inputs, definition, reconstructed=ours, is_indicator=indicator)


def _underlying(
    name: str, group: str, inputs: tuple[str, ...], definition: str, *, months: int = 1, ours: bool = True
) -> Characteristic:
    return Characteristic(name, "underlying", group, inputs, definition, months=months, reconstructed=ours)


def _stock(
    name: str, group: str, definition: str, *, months: int = 1, citation: str = GREEN, ours: bool = False
) -> Characteristic:
    return Characteristic(name, "stock", group, STOCKS, definition, citation, months, reconstructed=ours)


CATALOGUE = (
    _contract("C", "Contract", QUOTES, "1 for a call, else 0.", indicator=True),
    _contract("P", "Contract", QUOTES, "1 for a put, else 0.", indicator=True),
    _contract("expiration_month", "Informed Trading", QUOTES, "1 if it expires in the holding period.", indicator=True),
    _contract("ttm", "Contract", QUOTES, "Calendar days to the last trading day."),
    _contract("moneyness", "Contract", BOTH, "Strike over stock price."),
    _contract("iv", "Contract", QUOTES, "Implied volatility, a yearly decimal."),
    _contract("delta", "Risk", QUOTES, "Delta, negative for puts."),
    _contract("gamma", "Risk", BOTH, "Change in delta for a 1% move in the stock."),
    _contract("theta", "Risk", BOTH, "Theta per year, over the stock price."),
    _contract("vega", "Risk", BOTH, "Vega per 1.00 of volatility, over the stock price."),
    _contract("volga", "Risk", (*BOTH, "rates"), "Vega times Black-Scholes d1 * d2 / iv, over the stock price."),
    _contract("embedlev", "Risk", BOTH, "Embedded leverage: abs(delta) times the stock price, over the mid."),
    _contract("oi", "Illiquidity", QUOTES, "Open interest, in contracts."),
    _contract("doi", "Illiquidity", QUOTES, "Open interest times mid times 100, in dollars.", ours=True),
    _contract("mid", "Contract", QUOTES, "Mean of bid and ask, in dollars."),
    _contract("optspread", "Illiquidity", QUOTES, "Ask minus bid, over the mid."),
    _underlying("so", "Informed Trading", BOTH, "Shares traded in the month, over 100 times the contracts traded."),
    _underlying("dso", "Informed Trading", BOTH, "Dollars traded in the stock, over those traded in its options."),
    _underlying("pcratio", "Informed Trading", QUOTES, "Puts' share of the month's option volume.", ours=False),
    _underlying("pba", "Illiquidity", QUOTES, "Daily volume-weighted relative spread, averaged over the month."),
    _underlying("dvol", "Illiquidity", QUOTES, "Daily sum of volume times mid, averaged over the month."),
    _underlying("vol", "Illiquidity", QUOTES, "Contracts traded per day, averaged over the month."),
    _underlying("nopt", "Illiquidity", QUOTES, "Number of options that trade on a day, averaged over the month."),
    _underlying("toi", "Illiquidity", QUOTES, "Open interest in all of the stock's options.", months=0),
    _underlying(
        "civpiv",
        "Informed Trading",
        BOTH,
        "Mean call iv minus mean put iv, for abs(ln(K/S)) <= 0.1, 30 to 91 days and positive open interest.",
        months=0,
    ),
    _stock("baspread", "Illiquidity", "Daily high minus low, over their mean, averaged over the month."),
    _stock("close", "Informed Trading", "Unadjusted closing price, in dollars.", months=0, citation=PAPER),
    _stock("ill", "Illiquidity", "Absolute daily return over dollar volume, averaged over the month."),
    _stock("maxret", "Risk", "Largest daily return of the month."),
    _stock("mom1m", "Past Prices", "Return over the month."),
    _stock("mom6m", "Past Prices", "Return over the five months before this one.", months=6),
    _stock("mom12m", "Past Prices", "Return over the eleven months before this one.", months=12),
    _stock("mve", "Quality", "Log of the market value, in thousands of dollars.", months=0),
    _stock("retvol", "Risk", "Standard deviation of the month's daily returns; needs 10 of them."),
    _stock("rv", "Risk", "The same for log returns, times sqrt(252).", citation=PAPER, ours=True),
)


def at_levels(*levels: Level) -> list[Characteristic]:
    """The entries of those levels, in catalogue order."""
    return [entry for entry in CATALOGUE if entry.level in levels]


# The star: what varies by contract is stored per contract, and the rest once per stock.
PER_CONTRACT = at_levels("contract")
PER_STOCK = at_levels("underlying", "stock")
