"""The sample's tables."""

from optret_assets.lake.table import Column, Table
from optret_assets.market.columns import CONTRACT_ID, DATE, FORMATION_DATE, TERMS, UNDERLYING
from optret_assets.sources.tables import MARKET, TICKER

POSITION_KEY = ("formation_date", "contract_id")
HELD = ("bid", "ask", "open_interest", "iv", "delta", "gamma", "vega", "theta", "contract_size", "is_european")
SPOT = Column("spot", "double", "The stock's close.")

FILTER_VERDICTS = Table(
    "filter_verdicts",
    "Every contract quoted on a formation date, the first filter that dropped it, and what the filters saw.",
    POSITION_KEY,
    (
        FORMATION_DATE,
        *TERMS,
        Column("dropped_by", "varchar", "Name of the filter; null if the contract stayed."),
        SPOT,
        *MARKET,
        Column("declared_ex_date", "date", "Ex-date of a cash dividend already declared for the holding period."),
        Column(
            "week_volume", "bigint", "Contracts traded in the last 7 calendar days, or `volume_days`; null if unknown."
        ),
        Column("previous_bid", "double", "Of its previous quote, if at most 7 calendar days old."),
        Column("previous_ask", "double", "Of the same quote."),
        Column("previous_spot", "double", "The stock's close on the day of that quote."),
        Column("previous_delta", "double", "The delta of that quote, if it has Greeks."),
        Column("lower_strike_mid", "double", "Mid of the next lower strike that reached the monotonicity filter."),
        TICKER,
    ),
)

POSITIONS = Table(
    "positions",
    "The contracts that passed all ten filters on a formation date, with their quotes on that day.",
    POSITION_KEY,
    (
        FORMATION_DATE,
        *TERMS,
        SPOT,
        *(column for column in MARKET if column.name in HELD),
        Column("mid", "double", "Mean of bid and ask, or the price where the source has no quotes."),
        Column("dollar_open_interest", "double", "Open interest times mid times the contract's size."),
        Column("weight", "double", "In portfolios: dollar open interest, or 1 on a date on which the data lacks it."),
        TICKER,
    ),
)

UNDECLARED_SPLITS = Table(
    "undeclared_splits",
    "The days on which a stock split although no source says so. Its positions exit on the day before.",
    ("date", "underlying"),
    (
        DATE,
        UNDERLYING,
        Column("price_ratio", "double", "The previous close over that day's: about 2 for two for one."),
        Column("shown_on", "date", "The day whose strikes show the split; null while no quotes tell."),
    ),
)

LEDGER = Table(
    "ledger",
    "Each position on each day that it is held, in the month in which its holding period ends. Returns and costs are "
    "made from it. Prices are per formation-day share.",
    (*POSITION_KEY, "date"),
    (
        FORMATION_DATE,
        UNDERLYING,
        CONTRACT_ID,
        DATE,
        Column("position", "integer", "Numbers the positions of one formation date."),
        Column("exit_reason", "varchar", "On the position's last day, as in `option_returns`; null before."),
        Column("spot", "double", "The stock's close."),
        Column("held_value", "double", "The mid of a usable quote, or else the Black-Scholes value."),
        Column("option_value", "double", "The same, but on the last day what the position ends with."),
        Column("delta", "double", "That of a usable quote with Greeks, or else Black-Scholes'."),
        Column("is_usable", "boolean", "The day has a usable quote, or a usable price from a trade."),
        Column("half_spread", "double", "Half the spread of a usable quote; null without one."),
        Column("exit_mid", "double", "At the period's end, the mid of any quote, usable or not."),
        Column("is_filled", "boolean", "A needed value or delta came from Black-Scholes."),
        Column("rate", "double", "The day's interest rate, a yearly decimal."),
        Column("calendar_days", "integer", "Until the stock's next price in the period."),
        Column("stock_change", "double", "The stock's gain until then, with its distributions."),
    ),
)

BORROW_FEES = Table(
    "borrow_fees",
    "What it costs to borrow each stock on each day. A stock with no row has no known fee.",
    ("underlying", "date"),
    (
        DATE,
        UNDERLYING,
        Column("fee", "double", "A yearly decimal of the stock's value."),
        Column("is_implied", "boolean", "It is not the source's, but the one that the last four weeks' options imply."),
    ),
)

LATE_RETURNS = Table(
    "late_returns",
    "What `tradable` learns: each position's return when it is entered a day late, after borrow fees.",
    POSITION_KEY,
    (
        FORMATION_DATE,
        CONTRACT_ID,
        Column("is_entered", "boolean", "False if it had no usable quote before its exit. It then earns nothing."),
        Column("ret", "double", "Over the formation day's capital, less a buyer's fee and plus a seller's."),
    ),
)

OPTION_RETURNS = Table(
    "option_returns",
    "Each position's daily delta-hedged excess return, in the month in which its holding period ends.",
    POSITION_KEY,
    (
        FORMATION_DATE,
        *TERMS,
        Column("exit_date", "date", "Day on which the position was closed."),
        Column("exit_reason", "varchar", "period_end, expiry, exercise, delisted, adjusted or vanished."),
        Column("filled_days", "integer", "Days on which a needed value or delta came from Black-Scholes."),
        Column("gain", "double", "Per formation-day share, after the hedge and interest."),
        Column("ret", "double", "Gain over abs(delta * spot - mid) at formation, a decimal."),
    ),
)
