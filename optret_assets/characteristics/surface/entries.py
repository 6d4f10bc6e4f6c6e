"""The catalogue's entries for this family."""

from optret_assets.characteristics.entry import PAPER, Characteristic, Need

MOMENT_DAYS = (30, 91, 182, 273, 365)
BAKSHI = "Bakshi, Kapadia and Madan (2003)"
SMILE: tuple[Need, ...] = ("surface", "rates")
WITH_RETURNS: tuple[Need, ...] = ("surface", "stock prices")


def _entry(
    name: str,
    definition: str,
    inputs: tuple[Need, ...] = ("surface",),
    *,
    group: str = "Risk",
    citation: str = PAPER,
    months: int = 0,
    ours: bool = True,
) -> Characteristic:
    return Characteristic(name, "underlying", group, inputs, definition, citation, months, reconstructed=ours)


def _informed(name: str, definition: str, months: int) -> Characteristic:
    return _entry(name, definition, group="Informed Trading", months=months, ours=False)


SPANNING = (
    "It comes from the prices of the contracts that pay the return's second, third and fourth powers. These are sums "
    "over out-of-the-money Black-Scholes prices at 1,001 strikes, evenly spaced in logs from a third of the stock "
    "price to three times it. Volatility is a monotone cubic in the strike through the surface's points (call deltas "
    "to 50, put deltas above -50; needs 4), and flat beyond."
)


def _moment(prefix: str, moment: str, days: int) -> Characteristic:
    name = f"{prefix}{days}"
    method = SPANNING if name == "rns30" else "See `rns30`."
    return _entry(name, f"Risk-neutral {moment} of the log return over {days} days. {method}", SMILE, citation=BAKSHI)


ENTRIES = (
    *(_moment("rns", "skewness", days) for days in MOMENT_DAYS),
    *(_moment("rnk", "kurtosis (3 for a normal distribution)", days) for days in MOMENT_DAYS),
    _entry(
        "ivarud30",
        "Upside less downside risk-neutral semivariance, yearly: the calls' part less the puts' part of the "
        "second-power contract of `rns30`, with interest to expiry, over 30 / 365.",
        SMILE,
    ),
    _entry(
        "tlm30",
        "Expected loss beyond the start of the left tail, as a share of the stock price: beta / (1 - xi) of a "
        "generalized Pareto distribution. It minimizes the squared relative price errors of those puts of `rns30` "
        "whose strike over the stock price is at most 1 - 2 * sqrt(v), where v is the second-power contract with "
        "interest. Needs 2 such puts, and xi below 1.",
        SMILE,
    ),
    _entry(
        "volunc",
        "Mean of two percentile ranks among the stocks that have a position; ties share their mean rank. Each ranks "
        "the standard deviation of a volatility's daily relative changes over the month (needs 10). One is the "
        "30-day call volatility at delta 50. The other is EGARCH(1,1), fitted by Gaussian likelihood to 12 months "
        "of demeaned daily returns (needs 126), with alpha at least abs(gamma) and beta from 0 to 0.99.",
        WITH_RETURNS,
        months=12,
    ),
    _entry(
        "ivvol",
        "Population standard deviation over mean, across the last 20 trading days (needs 12), of the at-the-money "
        "volatility: the mean of the 30-day volatilities at call delta 50 and put delta -50.",
        months=1,
    ),
    _entry("ivrv", "The at-the-money volatility of `ivvol` at formation, less `rv`.", WITH_RETURNS, months=1),
    _entry("ivrv_ratio", "The at-the-money volatility of `ivvol` at formation, over `rv`.", WITH_RETURNS, months=1),
    _informed("atm_civpiv", "The 30-day volatility at call delta 50, less that at put delta -50.", 0),
    _informed(
        "dciv",
        "Change in the 30-day volatility at call delta 50 since the end of the previous month, or since the stock's "
        "last day with a surface in the 3 trading days before that.",
        2,
    ),
    _informed("dpiv", "As `dciv`, at put delta -50.", 2),
    _informed("atm_dcivpiv", "`dciv` less `dpiv`.", 2),
    _entry(
        "ivd",
        "Implied volatility duration, in days: the mean of the maturities 30, 60, 91, 122, 152, 182, 273 and 365, "
        "each weighted by the total variance that it adds to the one before. A maturity's volatility is the mean of "
        "those at call delta 50 and put delta -50. Needs all 8.",
    ),
)
