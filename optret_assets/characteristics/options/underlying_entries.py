"""The catalogue's entries for what the quotes of all a stock's options show."""

from optret_assets.characteristics.entry import PAPER, Characteristic, Need

QUOTES: tuple[Need, ...] = ("quotes",)
PRICES: tuple[Need, ...] = ("quotes", "stock prices")
TRADES: tuple[Need, ...] = ("quotes", "option volume")
VOLUMES: tuple[Need, ...] = (*TRADES, "stock volume")
DOLLARS: tuple[Need, ...] = (*PRICES, "option volume", "stock volume")
CARRY: tuple[Need, ...] = (*PRICES, "rates", "dividends")
PAIRS = "call-put pairs with abs(ln(K/S)) <= 0.1"


def _entry(
    name: str,
    group: str,
    inputs: tuple[Need, ...],
    definition: str,
    *,
    months: int = 1,
    ours: bool = True,
    citation: str = PAPER,
) -> Characteristic:
    return Characteristic(name, "underlying", group, inputs, definition, citation, months, reconstructed=ours)


UNDERLYING = (
    _entry(
        "ivslope",
        "Risk",
        PRICES,
        "Mean iv of a long call-put pair minus that of a short one. Of the pairs with K/S from 0.95 to 1.05, the short "
        "one has the expiry nearest 30 days and then the strike nearest the stock price. The long one has that strike "
        "and the latest expiry after it.",
        months=0,
    ),
    _entry(
        "so", "Informed Trading", VOLUMES, "Shares traded in the month, over the contracts traded times their size."
    ),
    _entry("lso", "Informed Trading", VOLUMES, "Natural logarithm of so.", ours=False),
    _entry(
        "dso",
        "Informed Trading",
        DOLLARS,
        "The value traded in the stock in the month, over that in its options: volume times mid times size.",
    ),
    _entry("ldso", "Informed Trading", DOLLARS, "Natural logarithm of dso.", ours=False),
    _entry(
        "modso",
        "Informed Trading",
        VOLUMES,
        "As so, but counting only trades 5 to 35 trading days before expiry. Needs 25 such calls and 25 such puts.",
        citation="Johnson and So (2012)",
    ),
    _entry("pcratio", "Informed Trading", TRADES, "Puts' share of the month's option volume.", ours=False),
    _entry(
        "fric",
        "Frictions",
        CARRY,
        f"Median of (G * (call mid - put mid - S) + K + D) / S over the {PAIRS} at the expiry nearest 30 days. G is "
        "what one unit grows to by expiry, and D the cash dividends declared or projected to go ex by then.",
        months=0,
    ),
    _entry(
        "pba",
        "Illiquidity",
        (*TRADES, "bids and asks"),
        "Ask minus bid over the mid, weighted by volume on each day, then averaged over the month.",
    ),
    _entry("dvol", "Illiquidity", TRADES, "Daily sum of volume times mid, averaged over the month."),
    _entry(
        "ailliq",
        "Illiquidity",
        (*PRICES, "option volume"),
        "Daily sum of abs(g) / mid over the traded contracts, divided by their volume, then averaged over the month. "
        "g is the day's change in the mid, less the previous delta times the change in the stock, adjusted for splits.",
    ),
    _entry(
        "pilliq",
        "Illiquidity",
        (*PRICES, "option volume"),
        "As ailliq, with each abs(g) also divided by the previous day's mid.",
    ),
    _entry("vol", "Illiquidity", TRADES, "Contracts traded per day, averaged over the month."),
    _entry("nopt", "Illiquidity", TRADES, "Number of options that trade on a day, averaged over the month."),
    _entry(
        "toi",
        "Illiquidity",
        (*QUOTES, "open interest"),
        "Open interest in all of the stock's options, in contracts.",
        months=0,
    ),
    _entry(
        "civpiv",
        "Informed Trading",
        PRICES,
        "Mean call iv minus mean put iv, for abs(ln(K/S)) <= 0.1, 30 to 91 days and positive open interest.",
        months=0,
    ),
    _entry(
        "skewiv",
        "Informed Trading",
        PRICES,
        "Each day, among contracts with 10 to 60 days left, the iv of the put with the highest K/S from 0.80 to 0.95 "
        "minus that of the call with K/S nearest 1, from 0.95 to 1.05. Ties go to the shorter expiry. Averaged over "
        "the month.",
    ),
    _entry(
        "vs_level",
        "Informed Trading",
        QUOTES,
        "Call iv minus put iv, averaged over all call-put pairs with their open interest as weights.",
        months=0,
    ),
    _entry(
        "vs_change",
        "Informed Trading",
        QUOTES,
        "vs_level, minus its value at the end of the month before.",
        months=2,
    ),
    _entry(
        "pcpv",
        "Frictions",
        (*PRICES, "rates"),
        f"100 * ln(S / (discounted strike + call mid - put mid)), averaged each day over the {PAIRS} and 30 to 90 days "
        "left, then over the month.",
    ),
    _entry(
        "shrtfee",
        "Frictions",
        CARRY,
        f"Implied daily fee for borrowing the stock: the median of (1 - (X / S) ^ (1 / days)) / df over the {PAIRS} "
        "and 15 to 90 calendar days left. X is the call mid, less the put mid, plus the present values of the strike "
        "and of the cash dividends declared or projected to go ex by expiry; df discounts by one day.",
        months=0,
    ),
    _entry(
        "demand_pressure",
        "Informed Trading",
        (*PRICES, "shares outstanding", "open interest"),
        "Open interest times mid times size in all of the stock's options, over its market value. It stands in for the "
        "one characteristic of the paper that could not be identified.",
        months=0,
    ),
)
