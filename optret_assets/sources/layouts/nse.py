"""The daily files of India's National Stock Exchange. It calls them bhavcopies, and changed their form in July 2024."""

from functools import partial

from optret_assets.sources.layouts.layout import Formula, Layout

_layout = partial(Layout, market="nse")
_old_layout = partial(_layout, date_format="%d-%b-%Y", has_spare_delimiters=True)


def _name(kind: str, symbol: str, expiry: str, strike: str, side: str) -> Formula:
    """The exchange's ids are reused, so a stock's contract goes by its name, like ITC26FEB313.5CE."""
    terms = f"{{{symbol}:text}}, {{{expiry}:date}}, {{{strike}:number}}, {{{side}:text}}"
    return Formula(f"if({{{kind}:code}} in ('STO', 'OPTSTK'), nse_name({terms}), null)")


# The settlement price is never used: it is often a model's value, and on the expiry day it is the stock's price.
OPTIONS = _layout(
    "NSE derivatives",
    signature=("fininstrmtp", "tckrsymb", "xprydt"),
    columns={
        "date": "traddt",
        "underlying": "tckrsymb",
        "contract_id": _name("fininstrmtp", "tckrsymb", "xprydt", "strkpric", "optntp"),
        "lasting_id": "fininstrmid",
        "expiry": "xprydt",
        "is_call": "optntp",
        "strike": "strkpric",
        "price": "clspric",
        "spot": "undrlygpric",
        "volume": "ttltradgvol",
        "open_shares": "opnintrst",
        "open_shares_change": "chnginopnintrst",
        "contract_size": "newbrdlotqty",
        "index_flag": Formula("if({fininstrmtp:code} = 'IDO', '1', '0')"),
    },
    also_needs=("contract_size", "open_shares", "open_shares_change", "index_flag"),
    only=("fininstrmtp", ("STO", "IDO")),
)

OLD_OPTIONS = _old_layout(
    "NSE derivatives, until 2024",
    signature=("instrument", "expiry_dt", "strike_pr"),
    columns={
        "date": "timestamp",
        "underlying": "symbol",
        "contract_id": tuple(
            _name("instrument", "symbol", "expiry_dt", "strike_pr", side) for side in ("option_typ", "optiontype")
        ),
        "expiry": "expiry_dt",
        "is_call": ("option_typ", "optiontype"),
        "exercise_style": tuple(Formula(f"right({{{side}:text}}, 1)") for side in ("option_typ", "optiontype")),
        "strike": "strike_pr",
        "price": "close",
        "volume": "contracts",
        "open_shares": "open_int",
        "open_shares_change": "chg_in_oi",
        "notional_volume": Formula("100000 * {val_inlakh:number}"),
        "index_flag": Formula("if({instrument:code} = 'OPTIDX', '1', '0')"),
    },
    also_needs=("notional_volume", "open_shares", "open_shares_change", "index_flag"),
    only=("instrument", ("OPTSTK", "OPTIDX")),
)

QUOTES = (OPTIONS, OLD_OPTIONS)

# Ordinary shares are the series EQ. The same symbol also has rows for its bonds and its block deals.
PRICES = (
    _layout(
        "NSE stocks",
        signature=("sctysrs", "tckrsymb", "clspric"),
        columns={
            "date": "traddt",
            "underlying": "tckrsymb",
            "close": "clspric",
            "high": "hghpric",
            "low": "lwpric",
            "volume": "ttltradgvol",
        },
        only=("sctysrs", ("EQ",)),
    ),
    _old_layout(
        "NSE stocks, until 2024",
        signature=("tottrdqty",),
        columns={"date": "timestamp", "underlying": "symbol", "volume": "tottrdqty"},
        only=("series", ("EQ",)),
    ),
    _old_layout(
        "NSE stocks, with deliveries",
        signature=("date1", "close_price", "ttl_trd_qnty"),
        columns={
            "date": "date1",
            "underlying": "symbol",
            "close": "close_price",
            "high": "high_price",
            "low": "low_price",
            "volume": "ttl_trd_qnty",
        },
        only=("series", ("EQ",)),
    ),
)

# The download of corporate actions. One line may have a regular and a special dividend, and many have neither.
DIVIDENDS = (
    _layout(
        "NSE corporate actions",
        signature=("purpose", ("ex-date", "ex_date")),
        columns={"underlying": "symbol", "ex_date": "ex-date"},
        parts=tuple(
            {"amount": Formula(f"nse_dividend({{purpose:payout}}, {kind == 'special'})"), "kind": Formula(f"'{kind}'")}
            for kind in ("regular", "special")
        ),
        only=("series", ("EQ",)),
        date_format="%d-%b-%Y",
    ),
)
