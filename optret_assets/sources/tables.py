"""The staged tables."""

from optret_assets.lake.table import DATE, TERMS, UNDERLYING, Column, Table

MARKET = (
    Column("bid", "double", "Closing bid, dollars per share."),
    Column("ask", "double", "Closing ask, dollars per share."),
    Column("volume", "bigint", "Contracts traded that day."),
    Column("open_interest", "bigint", "Contracts open."),
    Column("iv", "double", "Implied volatility, a yearly decimal."),
    Column("delta", "double", "Negative for puts."),
    Column("gamma", "double", "Per dollar of the stock."),
    Column("vega", "double", "Dollars per 1.00 of volatility."),
    Column("theta", "double", "Dollars per year."),
    Column("is_standard", "boolean", "Standard settlement and size, no index, and a common stock where known."),
    Column("is_monthly", "boolean", "Expires with the standard monthly series."),
)

SCAN = Table(
    "scan",
    "What each source file holds, month by month. Building it reads the files that are new or changed.",
    ("source", "file", "month"),
    (
        Column("source", "varchar", "quotes, stocks or dividends."),
        Column("file", "varchar", "Path, relative to the project."),
        Column("layout", "varchar", "The layout that its header showed."),
        Column("month", "varchar", "YYYY-MM."),
        Column("row_count", "bigint", "Rows in that month."),
        Column("closed_day_rows", "bigint", "Those dropped because the exchange was closed."),
        Column("row_hash", "varchar", "Changes when any of the rows does."),
    ),
)

QUOTES = Table(
    "quotes",
    "Each contract's closing quote on each trading day.",
    ("date", "contract_id"),
    (DATE, *TERMS, *MARKET),
)

STOCKS = Table(
    "stocks",
    "Each stock's prices on each trading day, from the stock source or else the quotes' spot.",
    ("underlying", "date"),
    (
        DATE,
        UNDERLYING,
        Column("close", "double", "Dollars, not adjusted for splits or dividends."),
        Column("high", "double", "Dollars."),
        Column("low", "double", "Dollars."),
        Column("volume", "double", "Shares traded."),
        Column("total_return", "double", "The vendor's daily return, with distributions."),
        Column("split_factor", "double", "Cumulative; doubles at a two-for-one split. Only its ratios are used."),
        Column("shares", "double", "Shares outstanding."),
        Column("delisting_value", "double", "Dollars paid per share at delisting; that row has no close."),
    ),
)

DIVIDENDS = Table(
    "dividends",
    "Distributions, in the month in which they became known.",
    ("underlying", "ex_date", "kind", "known_date"),
    (
        UNDERLYING,
        Column("ex_date", "date", "First day without the distribution."),
        Column("kind", "varchar", "regular or special (both cash), or spinoff (anything paid in securities)."),
        Column("known_date", "date", "Declaration date, or else the ex-date."),
        Column("amount", "double", "Dollars per share."),
    ),
)

RATES = Table(
    "rates",
    "The risk-free rate on each trading day.",
    ("date",),
    (DATE, Column("rate", "double", "A yearly decimal.")),
)
