"""The layouts of option chains."""

from optret_assets.sources.fields import GREEKS
from optret_assets.sources.layouts.layout import TICKER_NAMES, Formula, Layout, Names

PER_POINT_AND_DAY = {"vega": "per_point", "theta": "per_day"}
CALL, PUT = Formula("true"), Formula("false")
NO_SPOT = ("spot",)


def _root_of(*symbols: str) -> tuple[str, ...]:
    return tuple(Formula(f"symbol_root({{{symbol}:text}})") for symbol in symbols)


OPTIONMETRICS = Layout(
    "OptionMetrics opprcd",
    signature=("secid", "optionid", "exdate", "cp_flag", "strike_price", "best_bid", "best_offer"),
    columns={
        "underlying": "secid",
        "listed_ticker": "ticker",
        "contract_id": "optionid",
        "root": (),
        "expiry": "exdate",
        "is_call": "cp_flag",
        "strike": "strike_price",
        "bid": "best_bid",
        "ask": "best_offer",
        "iv": "impl_volatility",
    },
    units={"strike": "thousandths"},
    trusted_greeks=True,
    is_binding=True,
)

OPTIONSDX = Layout(
    "OptionsDX",
    signature=("expire_date", "c_bid", "p_bid"),
    columns={"date": "quote_date", "expiry": "expire_date", "spot": "underlying_last"},
    parts=tuple(
        {"is_call": is_call}
        | {name: f"{side}_{name}" for name in ("bid", "ask", "volume", "iv", "delta", "gamma", "vega", "theta")}
        for side, is_call in (("c", CALL), ("p", PUT))
    ),
    units=PER_POINT_AND_DAY,
    from_name=("underlying",),
)

# The scale of its Greeks differs between files. A delta of zero is filler.
HISTORICAL_OPTION_DATA = Layout(
    "historicaloptiondata.com",
    signature=(("optionroot", "optionsymbol"), ("datadate", "underlying_last")),
    columns={
        "date": ("datadate", "quotedate"),
        "underlying": "underlyingsymbol",
        "root": _root_of("optionsymbol", "optionroot"),
        "expiry": "expiration",
        "is_call": "type",
        "spot": ("underlyingprice", "underlying_last"),
        "iv": ("ivmean", "impliedvol"),
        "delta": Formula("nullif({delta:number}, 0)"),
    },
    date_order="mdy",
)


def _datashop(name: str, time: str, **others: Names) -> Layout:
    """Every price is of the one time."""
    spot = Formula(f"midpoint({{underlying_bid_{time}:number}}, {{underlying_ask_{time}:number}})")
    columns: dict[str, Names] = {
        "date": "quote_date",
        "underlying": "underlying_symbol",
        "expiry": "expiration",
        "is_call": "option_type",
        "bid": f"bid_{time}",
        "ask": Formula(f"nullif({{ask_{time}:number}}, 0)"),
        "root": _root_of("root"),
        "volume": "trade_volume",
        "spot": spot,
    }
    return Layout(name, (("bid_eod", "bid_1545"),), columns | others, PER_POINT_AND_DAY)


DATASHOP_CLOSE = _datashop("Cboe DataShop, at the close", "eod")
DATASHOP_1545 = _datashop(
    "Cboe DataShop, at 15:45",
    "1545",
    spot=(
        Formula("midpoint({underlying_bid_1545:number}, {underlying_ask_1545:number})"),
        "active_underlying_price_1545",
    ),
    iv=Formula("nullif({implied_volatility_1545:number}, 0)"),
    **{greek: f"{greek}_1545" for greek in ("delta", "gamma", "vega", "theta")},
)

IVOLATILITY = Layout(
    "iVolatility",
    signature=(("option_expiration", "stock_price_close"), "call/put"),
    columns={
        "underlying": "symbol",
        "root": _root_of("option_symbol"),
        "expiry": ("option_expiration", "expiration_date", "expiration"),
        "is_call": "call/put",
        "spot": "stock_price_close",
    },
    units=PER_POINT_AND_DAY,
    date_order="mdy",
)

DISCOUNT_OPTION_DATA = Layout(
    "DiscountOptionData",
    signature=("optionkey", "datadate", "putcall"),
    columns={
        "date": "datadate",
        "underlying": "symbol",
        "expiry": "expirationdate",
        "is_call": "putcall",
        "strike": "strikeprice",
        "bid": "bidprice",
        "ask": "askprice",
        "spot": "underlyingprice",
        "iv": "impliedvolatility",
    },
)

ALPHA_VANTAGE = Layout(
    "Alpha Vantage",
    signature=("contractid", "mark"),
    columns={
        "underlying": "symbol",
        "contract_id": (),
        "root": _root_of("contractid"),
        "expiry": "expiration",
        "is_call": "type",
        "iv": "implied_volatility",
    },
    units=PER_POINT_AND_DAY,
    excused=NO_SPOT,
)

DOLTHUB = Layout(
    "DoltHub options",
    signature=("act_symbol",),
    columns={"underlying": "act_symbol", "expiry": "expiration", "is_call": "call_put", "iv": "vol"},
    units=PER_POINT_AND_DAY,
    excused=NO_SPOT,
)

THETADATA = Layout(
    "ThetaData",
    signature=("right", "created"),
    columns={"date": "created", "underlying": "symbol", "expiry": "expiration", "is_call": "right"},
    excused=NO_SPOT,
)

# The download from Cboe's website has the calls to the left of the strike and the puts to the right.
CBOE_IN_SESSION = "Cboe download, before the close"
CBOE_DOWNLOAD = Layout(
    "Cboe download",
    signature=("calls", "puts", "last sale"),
    columns={"expiry": "expiration date", "strike": "strike"},
    parts=tuple(
        {
            "is_call": is_call,
            "underlying": Formula(f"symbol_ticker({{{side}:symbol}})"),
            "root": _root_of(side),
            "volume": "vol",
            "open_interest": "open int",
            "iv": Formula("nullif({iv:number}, 0)"),
        }
        for side, is_call in (("calls", CALL), ("puts", PUT))
    ),
    divided_at="strike",
    from_name=("date", "spot"),
    before_the_close=CBOE_IN_SESSION,
    date_order="mdy",
    date_format="%a %b %d %Y",
)

# The Greeks of a line are the call's. Its files have the short names, and its API the long ones.
ORATS = Layout(
    "ORATS",
    signature=("expirdate", ("cbidpx", "pbidpx", "callbidprice")),
    columns={"date": "trade_date", "underlying": "ticker", "expiry": "expirdate", "spot": ("stkpx", "stockprice")},
    parts=tuple(
        {
            "is_call": is_call,
            "root": _root_of(f"{side[0]}opra"),
            "bid": (f"{side[0]}bidpx", f"{side}bidprice"),
            "ask": (f"{side[0]}askpx", f"{side}askprice"),
            "volume": (f"{side[0]}volu", f"{side}volume"),
            "open_interest": (f"{side[0]}oi", f"{side}openinterest"),
            "iv": (f"{side[0]}midiv", f"{side}midiv"),
            "delta": delta,
        }
        for side, is_call, delta in (("call", CALL, "delta"), ("put", PUT, Formula("{delta:number} - 1")))
    ),
    units=PER_POINT_AND_DAY,
    date_order="mdy",
)

DAY = ("session_date", "quote_date", "snapshot_date", "date", "as_of_date", "as_of", "fetch_date", "download_date")
EXPIRY = ("expiry", "expiration", "expiration_date", "expiry_date", "exp_date")
SPOT = ("spot", "underlying_price", "spot_price", "stock_price", "underlying_last", "underlying_close")


def _of_side(side: str, *names: str) -> tuple[str, ...]:
    return tuple(spelled for name in names for spelled in (f"{side}_{name}", f"{name}_{side}", f"{side[0]}_{name}"))


CALLS_BESIDE_PUTS = Layout(
    "calls beside puts",
    signature=tuple(_of_side(side, "bid", "bid_price") for side in ("call", "put")),
    columns={"date": (*DAY, "trade_date"), "underlying": ("underlying", *TICKER_NAMES), "expiry": EXPIRY, "spot": SPOT}
    | {"strike": "strike_price"},
    parts=tuple(
        {
            "is_call": is_call,
            "root": _root_of(*_of_side(side, "symbol")),
            "bid": _of_side(side, "bid", "bid_price"),
            "ask": _of_side(side, "ask", "ask_price"),
            "volume": _of_side(side, "volume"),
            "open_interest": _of_side(side, "open_interest", "oi"),
            **{greek: _of_side(side, greek) for greek in GREEKS},
        }
        for side, is_call in (("call", CALL), ("put", PUT))
    ),
)

# yfinance's own names, and those that its collectors commonly add or put in their place.
YAHOO = Layout(
    "Yahoo snapshot",
    signature=(("contractsymbol", "inthemoney", "lasttradedate", "iv_rank"),),
    columns={
        "date": DAY,
        "underlying": (
            *("ticker", "underlying_symbol", "underlying", "symbol"),
            Formula("symbol_ticker({contractsymbol:symbol})"),
        ),
        "root": _root_of("contractsymbol"),
        "expiry": (*EXPIRY, Formula("symbol_expiry({contractsymbol:symbol})")),
        "strike": ("strike", "strike_price", Formula("symbol_strike({contractsymbol:symbol})")),
        "is_call": ("option_type", "call_put", Formula("symbol_is_call({contractsymbol:symbol})"), "type"),
        "spot": (*SPOT, "current_price"),
        "iv": ("implied_volatility", "implied_vol"),
        "contract_size": Formula("contract_size({contractsize:text})"),
    },
    from_name=("date",),
)

QUOTES = (
    *(OPTIONMETRICS, OPTIONSDX, DATASHOP_CLOSE, DATASHOP_1545, IVOLATILITY, DISCOUNT_OPTION_DATA),
    *(ALPHA_VANTAGE, DOLTHUB, THETADATA, CBOE_DOWNLOAD, ORATS, HISTORICAL_OPTION_DATA, CALLS_BESIDE_PUTS, YAHOO),
)
# Their quotes and their stock price are one snapshot, which need not be that of the close.
BEFORE_THE_CLOSE = {DATASHOP_1545.name, ORATS.name, CBOE_IN_SESSION}

SURFACE = (
    Layout(
        "OptionMetrics vsurfd",
        signature=("secid",),
        columns={"underlying": "secid", "is_call": "cp_flag", "iv": "impl_volatility", "strike": "impl_strike"},
        is_binding=True,
    ),
)
