"""The layouts of stock prices, dividends and corporate events."""

from optret_assets.sources.layouts.layout import TICKER_NAMES, Formula, Layout, Names

DAY = ("date", "datetime", "timestamp", "trade_date", "session_date", "time")

# Its trading symbol tells share classes apart, and its ticker does not.
CRSP_NAME: Names = (
    Formula("coalesce({tsymbol:id}, {ticker:id}, {permno:id})"),
    Formula("coalesce({tradingsymbol:id}, {ticker:id}, {permno:id})"),
    Formula("coalesce({ticker:id}, {permno:id})"),
    *("tsymbol", "tradingsymbol", "underlying"),
)
CRSP_DISTRIBUTION = Formula("crsp_distribution({distcd:id})")

SECPRD = Layout(
    "OptionMetrics secprd",
    signature=("secid",),
    columns={
        "underlying": "secid",
        "listed_ticker": "ticker",
        "total_return": "return",
        "split_factor": "cfadj",
        "shares": "shrout",
    },
    units={"shares": "thousands"},
    also_needs=("split_factor",),
    is_binding=True,
)

CRSP_DSF = Layout(
    "CRSP daily stock file",
    signature=("permno", "prc"),
    columns={
        "underlying": CRSP_NAME,
        "close": "prc",
        "high": "askhi",
        "low": "bidlo",
        "volume": Formula("usable_count({vol:number})"),
        "total_return": "ret",
        "split_factor": (Formula("1 / nullif({cfacshr:number}, 0)"), Formula("1 / nullif({cfacpr:number}, 0)")),
        "split": (Formula("1 + nullif({facshr:number}, -1)"), Formula("1 + nullif({facpr:number}, -1)")),
        "shares": "shrout",
        "sic": "siccd",
        "delisting_value": Formula("nullif({dlamt:number}, 0)"),
        "delisting_return": Formula("crsp_return({dlret:number})"),
        "dividend": "divamt",
        "dividend_kind": CRSP_DISTRIBUTION,
        "dividend_declared": "dclrdt",
    },
    units={"shares": "thousands"},
    letter_codes=("ret", "dlret", "siccd"),
)

# A delisting has a row of its own, after the last price. Where holders were paid out, its price is zero.
CRSP_DELISTINGS = ("upper({dlydelflg:text}) = 'Y'", "upper({dlyprcflg:text}) in ('DA', 'DP')", "{dlyprc:number} = 0")

CRSP_DSF_V2 = Layout(
    "CRSP dsf_v2",
    signature=("dlycaldt",),
    columns={
        "date": "dlycaldt",
        "underlying": CRSP_NAME,
        "close": ("dlyprc", "dlyclose"),
        "high": "dlyhigh",
        "low": "dlylow",
        "volume": "dlyvol",
        "total_return": "dlyret",
        "split_factor": (
            Formula("1 / nullif({dlycumfacshr:number}, 0)"),
            Formula("1 / nullif({dlycumfacpr:number}, 0)"),
        ),
        "split": "dlyfacprc",
        "shares": "shrout",
        "sic": "siccd",
        "delisting_value": tuple(
            Formula(f"if({sign}, nullif({{dlyprc:number}}, 0), null)") for sign in CRSP_DELISTINGS
        ),
        "delisting_return": tuple(
            Formula(f"if({sign}, crsp_return({{dlyret:number}}), null)") for sign in CRSP_DELISTINGS
        ),
        "dividend": (
            Formula("coalesce({dlyorddivamt:number}, 0) + coalesce({dlynonorddivamt:number}, 0)"),
            "dlyorddivamt",
        ),
        "dividend_kind": Formula("if({dlynonorddivamt:number} > 0, 'special', 'regular')"),
    },
    units={"shares": "thousands"},
)

# `download` writes the names on a line that begins with Price, and then lines that begin with Ticker and Date.
YFINANCE = Layout(
    "yfinance",
    signature=(("adj close", "stock splits", "price"), "close"),
    columns={
        "date": (*DAY, "price", ""),
        "underlying": TICKER_NAMES,
        "dividend": "dividends",
        "split": "stock splits",
    },
    from_name=("underlying",),
    other_lines="(?i)ticker|date|datetime",
    adjusted_for="splits",
)

DAILY_PRICES = Layout(
    "daily prices",
    signature=(("open", *TICKER_NAMES), "close"),
    columns={
        "date": (*DAY, "created"),
        "underlying": ("underlying", *TICKER_NAMES),
        "dividend": ("dividends", "dividend_amount"),
        "split": ("splits", "split_ratio", "split_coefficient"),
    },
    from_name=("underlying",),
)

BARCHART = Layout(
    "Barchart",
    signature=("time", ("latest", "last"), ("%change", "%chg")),
    columns={"date": "time", "underlying": TICKER_NAMES, "close": ("latest", "last")},
    from_name=("underlying",),
    date_order="mdy",
    adjusted_for="splits",
)

NASDAQ = Layout(
    "Nasdaq.com",
    signature=("close/last",),
    columns={"underlying": TICKER_NAMES, "close": "close/last"},
    from_name=("underlying",),
    date_order="mdy",
    adjusted_for="splits",
)

# Its `close` is as traded, and its `splitFactor` is the day's ratio.
TIINGO = Layout(
    "Tiingo",
    signature=("divcash", "splitfactor"),
    columns={"underlying": TICKER_NAMES, "dividend": "divcash", "split": "splitfactor", "split_factor": ()},
    from_name=("underlying",),
)

HISTORICAL_OPTION_DATA = Layout(
    "historicaloptiondata.com",
    signature=("quotedate", "close"),
    columns={"date": "quotedate", "underlying": TICKER_NAMES},
    from_name=("underlying",),
    date_order="mdy",
)

PRICES = (SECPRD, CRSP_DSF_V2, CRSP_DSF, TIINGO, YFINANCE, HISTORICAL_OPTION_DATA, DAILY_PRICES, BARCHART, NASDAQ)
NEVER_ADJUSTED = {layout.name for layout in (SECPRD, CRSP_DSF_V2, CRSP_DSF)}

DIVIDENDS = (
    Layout(
        "OptionMetrics distrd",
        signature=("secid",),
        columns={"underlying": "secid", "listed_ticker": "ticker", "kind": "distr_type", "sequence": "seq_num"},
        also_needs=("kind",),
        is_binding=True,
    ),
    Layout(
        "CRSP distributions",
        signature=("permno", "divamt"),
        columns={
            "underlying": CRSP_NAME,
            "ex_date": ("exdt", "date"),
            "amount": "divamt",
            "declare_date": "dclrdt",
            "kind": CRSP_DISTRIBUTION,
        },
    ),
    # Its amounts are adjusted for later splits. It leaves out the column of splits if there were none.
    Layout(
        "yfinance",
        signature=("date", "dividends"),
        columns={
            "underlying": TICKER_NAMES,
            "ex_date": "date",
            "amount": "dividends",
            "split": "stock splits",
        },
        from_name=("underlying",),
        adjusted_for="splits",
    ),
    Layout(
        "dividend list",
        signature=(("ex_date", "ex-date", "ex_dividend_date"), TICKER_NAMES),
        columns={
            "underlying": TICKER_NAMES,
            "ex_date": ("ex-date", "ex_dividend_date"),
            "amount": ("cash_amount", "dividend"),
            "declare_date": "declaration_date",
        },
    ),
)

# The columns that give a split as new shares and old shares. The first two are DoltHub's.
SHARES = (("to_factor", "for_factor"), ("split_to", "split_from"), ("numerator", "denominator"))

EVENTS = (
    Layout(
        "yfinance",
        signature=("stock splits",),
        columns={"underlying": TICKER_NAMES, "split": "stock splits"},
        from_name=("underlying",),
        adjusted_for="splits",
    ),
    Layout(
        "event list",
        signature=(TICKER_NAMES,),
        columns={
            "date": ("date", "ex_date", "ex-date", "execution_date", "effective_date"),
            "underlying": TICKER_NAMES,
            "split": ("split", "split_ratio", *(Formula(f"{{{new}:ratio}} / {{{old}:ratio}}") for new, old in SHARES)),
            "new_name": ("new_ticker", "new_symbol"),
        },
    ),
)
