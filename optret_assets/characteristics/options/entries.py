"""The catalogue's entries for these families."""

from optret_assets.characteristics.entry import Characteristic, Need

QUOTES: tuple[Need, ...] = ("quotes",)
BOTH: tuple[Need, ...] = ("quotes", "stock prices")


def _contract(
    name: str, group: str, inputs: tuple[Need, ...], definition: str, *, indicator: bool = False, ours: bool = False
) -> Characteristic:
    return Characteristic(name, "contract", group, inputs, definition, reconstructed=ours, is_indicator=indicator)


def _underlying(
    name: str, group: str, inputs: tuple[Need, ...], definition: str, *, months: int = 1, ours: bool = True
) -> Characteristic:
    return Characteristic(name, "underlying", group, inputs, definition, months=months, reconstructed=ours)


CONTRACT = (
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
)
UNDERLYING = (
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
)
