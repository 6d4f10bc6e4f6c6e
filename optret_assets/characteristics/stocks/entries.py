"""The catalogue's entries for the characteristics from stock prices, volume and industry."""

from optret_assets.characteristics.entry import GREEN, PAPER, Characteristic, Need

INDUSTRIES = {f"ind_{code}": code for code in range(10, 100)}
WEEKS = (
    "The weeks are those whose Friday lies between the first days of month m-35 and month m, and 52 are needed. The "
    "market is the mean return of all stocks that were in the universe the week before."
)


def _stock(
    name: str,
    group: str,
    definition: str,
    *needs: Need,
    months: int = 1,
    citation: str = GREEN,
    reconstructed: bool = False,
) -> Characteristic:
    return Characteristic(name, "stock", group, ("stock prices", *needs), definition, citation, months, reconstructed)


_RETURNS = (
    _stock("mom1m", "Past Prices", "Return over month m."),
    _stock("mom6m", "Past Prices", "Return over months m-5 to m-1.", months=6),
    _stock("mom12m", "Past Prices", "Return over months m-11 to m-1.", months=12),
    _stock("mom36m", "Past Prices", "Return over months m-35 to m-12.", months=36),
    _stock("chmom", "Past Prices", "Return over months m-5 to m, less that over months m-11 to m-6.", months=12),
    _stock(
        "indmom",
        "Past Prices",
        "Mean mom12m of all stocks in the universe with the same two-digit SIC: that of the usable annual record, "
        "else the stock's own.",
        "industry codes",
        months=12,
    ),
    *(
        _stock(
            f"season{years}",
            "Past Prices",
            f"Return over month m-{12 * years - 1}, which is {12 * years} months before the month after formation.",
            months=12 * years,
            citation=PAPER,
            reconstructed=True,
        )
        for years in range(1, 5)
    ),
    _stock(
        "underlying_return",
        "Frictions",
        "Return over the period that ends at formation: the calendar month or the calendar week.",
        citation=PAPER,
        reconstructed=True,
    ),
    _stock("close", "Informed Trading", "Unadjusted closing price.", months=0, citation=PAPER),
    _stock("mve", "Quality", "Log of the market value, in thousands.", "shares outstanding", months=0),
)

_RISK = (
    _stock("maxret", "Risk", "Largest daily return of the month."),
    _stock("retvol", "Risk", "Standard deviation of the month's daily returns; needs 10 of them."),
    _stock(
        "rv",
        "Risk",
        "Standard deviation of the month's daily log returns, times sqrt(252); needs 10 of them.",
        citation=PAPER,
        reconstructed=True,
    ),
    _stock("beta", "Risk", f"Slope of the stock's weekly returns on the market's, with a constant. {WEEKS}", months=14),
    _stock("betasq", "Risk", "The square of beta.", months=14),
    _stock(
        "idiovol",
        "Risk",
        "Standard deviation of the residuals when beta's regression also has the market's four previous weeks.",
        months=15,
    ),
    _stock(
        "pricedelay", "Illiquidity", "One less the adjusted R2 of beta's regression over that of idiovol's.", months=15
    ),
    _stock(
        "bear_beta",
        "Risk",
        "Slope on a bear spread when the stock's five-day excess returns are regressed on the spread's, the market's "
        "and a constant, over the overlapping spans that end in months m-11 to m; needs 180. The spread is long the "
        "S&P 500 put at F exp(-s) and short the one at F exp(-1.5 s), with F = S exp(r tau) and s = VIX / 100 times "
        "sqrt(tau), of the nearest monthly expiry that is 14 days away or more. Each put is the linear mix of the two "
        "listed strikes around it, held unchanged. The slope is not shrunk.",
        "index options",
        "factors",
        "rates",
        months=9,
        citation="Lu and Murray (2019)",
        reconstructed=True,
    ),
)

_TRADING = (
    _stock(
        "baspread",
        "Illiquidity",
        "Daily high minus low, over their mean, averaged over the month. Despite its name it is a range.",
        "highs and lows",
    ),
    _stock(
        "dolvol",
        "Profitability",
        "Log of the shares traded in month m-1 times that month's last close.",
        "stock volume",
        months=2,
    ),
    _stock("ill", "Illiquidity", "Absolute daily return over dollar volume, averaged over the month.", "stock volume"),
    _stock(
        "std_dolvol",
        "Illiquidity",
        "Standard deviation of the log of daily dollar volume over the month; needs 10 days with trades.",
        "stock volume",
    ),
    _stock(
        "std_turn",
        "Illiquidity",
        "Standard deviation over the month of daily shares traded per thousand outstanding; needs 10 days.",
        "stock volume",
        "shares outstanding",
    ),
    _stock(
        "turn",
        "Risk",
        "Shares traded in a month, averaged over months m-2 to m, per thousand outstanding at formation.",
        "stock volume",
        "shares outstanding",
        months=3,
        reconstructed=True,
    ),
    _stock(
        "zerotrade",
        "Illiquidity",
        "(Z + 1 / (480000 T)) times 21 / N. Of the month's N days with a known volume, Z had no trade; T is the sum "
        "of their shares traded per thousand outstanding.",
        "stock volume",
        "shares outstanding",
    ),
)

_DUMMIES = tuple(
    Characteristic(
        name,
        "stock",
        "Industry",
        ("industry codes",),
        f"1 if the two-digit SIC is {code}, else 0. The code is the stock's at formation, else its annual record's.",
        reconstructed=True,
        is_indicator=True,
    )
    for name, code in INDUSTRIES.items()
)

ENTRIES = (*_RETURNS, *_RISK, *_TRADING, *_DUMMIES)
