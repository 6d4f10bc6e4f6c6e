"""The catalogue's entries for this family."""

from optret_assets.characteristics.entry import GREEN, PAPER, Characteristic


def _stock(
    name: str, group: str, definition: str, *, months: int = 1, citation: str = GREEN, ours: bool = False
) -> Characteristic:
    return Characteristic(name, "stock", group, ("stock prices",), definition, citation, months, reconstructed=ours)


ENTRIES = (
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
