"""The catalogue's entries for the characteristics from quarterly accounts, in Compustat's item names."""

from optret_assets.characteristics.entry import GREEN, Characteristic, Need

HISTORY = "over 16 quarters, skipping missing values; needs 17 consecutive records"


def _quarterly(name: str, group: str, definition: str, *needs: Need, months: int = 0) -> Characteristic:
    return Characteristic(name, "stock", group, ("quarterly accounts", *needs), definition, GREEN, months)


# What a company's own records decide.
OWN = (
    _quarterly("cash", "Quality", "Cash, cheq, over assets, atq."),
    _quarterly("chtx", "Quality", "Change in taxes, txtq, since the same quarter a year ago, over that quarter's atq."),
    _quarterly(
        "cinvest",
        "Investment",
        "Change in ppentq over saleq, less its mean over the three quarters before. If this quarter's saleq is not "
        "positive, all four divide by 0.01. Needs five consecutive records.",
    ),
    _quarterly("nincr", "Quality", "Number of quarters in a row, up to this one, in which ibq rose; at most 8."),
    _quarterly("roaq", "Profitability", "Earnings, ibq, over the previous quarter's assets, atq."),
    _quarterly("roavol", "Quality", f"Standard deviation of roaq {HISTORY}."),
    _quarterly(
        "roeq",
        "Profitability",
        "ibq over the previous quarter's book equity: seqq, else ceqq plus pstkrq (without it, pstkq), else atq - ltq.",
    ),
    _quarterly(
        "rsup", "Profitability", "Change in saleq since the same quarter a year ago, over abs(prccq) times cshoq."
    ),
    _quarterly(
        "stdacc",
        "Accruals",
        f"Standard deviation of accruals over sales {HISTORY}. Accruals are the change in actq - cheq - lctq + dlcq, "
        "and sales are saleq, or 0.01 if that is not positive.",
    ),
    _quarterly("stdcf", "Risk", "The same as stdacc for ibq less accruals, over sales."),
)

# What also depends on prices, or on the annual records.
COMBINED = (
    _quarterly(
        "aeavol",
        "Profitability",
        "Mean daily shares traded from the weekday before the earnings announcement, rdq, to the weekday after, over "
        "the mean from 30 to 10 weekdays before it, less 1. A weekend counts as its Friday.",
        "stock volume",
        months=6,
    ),
    _quarterly(
        "ear",
        "Profitability",
        "Sum of the daily returns from the weekday before the earnings announcement, rdq, to the weekday after.",
        "stock prices",
        months=5,
    ),
    _quarterly(
        "ms",
        "Quality",
        "How many of eight tests pass. Over average assets, each of ni, oancf (else ib + dp), xrd, capital "
        "expenditure and xad is above its industry's median; oancf is above ni; and each of roavol and the standard "
        "deviation of rsup over 15 quarters is below its industry's median. One with a missing side fails.",
        "annual accounts",
    ),
    Characteristic(
        "defrisk",
        "stock",
        "Risk",
        ("quarterly accounts", "stock prices", "shares outstanding"),
        "Probability of default, Phi(-(ln((E + F) / F) + mu - s^2 / 2) / s), or 0 where F is 0. E is the market value "
        "at formation and F is dlcq plus half of dlttq. Over months m-11 to m, mu is the stock's return and v the "
        "standard deviation of its daily returns times sqrt(252). s is (E v + F (0.05 + 0.25 v)) / (E + F).",
        "Bharath and Shumway (2008)",
        months=12,
        reconstructed=True,
    ),
)
