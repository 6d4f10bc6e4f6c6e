"""The catalogue's entries for what varies from contract to contract."""

from functools import partial

from optret_assets.characteristics.entry import Characteristic, Need

QUOTES: tuple[Need, ...] = ("quotes",)
PRICES: tuple[Need, ...] = ("quotes", "stock prices")


def _entry(
    name: str, group: str, inputs: tuple[Need, ...], definition: str, *, ours: bool = False, is_indicator: bool = False
) -> Characteristic:
    return Characteristic(name, "contract", group, inputs, definition, reconstructed=ours, is_indicator=is_indicator)


_indicator = partial(_entry, is_indicator=True)

CONTRACT = (
    _indicator("C", "Contract", QUOTES, "1 for a call, else 0."),
    _indicator("P", "Contract", QUOTES, "1 for a put, else 0."),
    _indicator("expiration_month", "Informed Trading", QUOTES, "1 if it expires in the holding period, else 0."),
    _entry("ttm", "Contract", QUOTES, "Calendar days to the last trading day."),
    _entry("moneyness", "Contract", PRICES, "Strike over stock price."),
    _entry(
        "m_degree",
        "Contract",
        (*PRICES, "surface"),
        "Standardized moneyness: ln(moneyness) / (atm_iv * sqrt(ttm / 365)). From -1 to 1 a contract is in an "
        "at-the-money bucket, and with a ttm of at most 90 in a short-term one.",
        ours=True,
    ),
    _entry("iv", "Contract", QUOTES, "Implied volatility, a yearly decimal."),
    _entry("delta", "Risk", QUOTES, "Delta, negative for puts."),
    _entry("gamma", "Risk", PRICES, "Change in delta for a 1% move in the stock: gamma times its price, over 100."),
    _entry("theta", "Risk", PRICES, "Theta per year, over the stock price."),
    _entry("vega", "Risk", PRICES, "Vega per 1.00 of volatility, over the stock price."),
    _entry(
        "volga",
        "Risk",
        (*PRICES, "rates"),
        "Vega times d1 * d2 / iv, over the stock price. Black-Scholes d1 and d2 use the zero rate to expiry.",
    ),
    _entry("embedlev", "Risk", PRICES, "Embedded leverage: abs(delta) times the stock price, over the mid."),
    _entry("oi", "Illiquidity", (*QUOTES, "open interest"), "Open interest, in contracts."),
    _entry(
        "doi",
        "Illiquidity",
        (*QUOTES, "open interest"),
        "Open interest times mid times the contract's size.",
        ours=True,
    ),
    _entry("mid", "Contract", QUOTES, "Mean of bid and ask, or the price where there are no quotes."),
    _entry("optspread", "Illiquidity", (*QUOTES, "bids and asks"), "Ask minus bid, over the mid."),
    # The paper counts it among the bucket characteristics, but it differs between a bucket's expiries.
    Characteristic(
        "atm_iv",
        "bucket",
        "Risk",
        ("surface",),
        "At-the-money volatility to the contract's expiry. Each maturity of the surface gives the mean of its call "
        "and put at delta 0.50, or the one that it has. Total variance is linear between maturities, and volatility "
        "flat beyond them.",
        reconstructed=True,
    ),
)
