"""The layouts of option chains."""

from optret_assets.sources.layouts.layout import Formula, Layout, Names

PER_POINT_AND_DAY = {"vega": "per_point", "theta": "per_day"}
CALL, PUT = Formula("true"), Formula("false")


def _root_of(*symbols: str) -> tuple[str, ...]:
    return tuple(Formula(f"symbol_root({{{symbol}:text}})") for symbol in symbols)


OPTIONMETRICS = Layout(
    "OptionMetrics opprcd",
    signature=("secid", "optionid", "exdate", "cp_flag", "strike_price", "best_bid", "best_offer"),
    columns={
        "underlying": "secid",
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
)

DOLTHUB = Layout(
    "DoltHub options",
    signature=("act_symbol",),
    columns={"underlying": "act_symbol", "expiry": "expiration", "is_call": "call_put", "iv": "vol"},
    units=PER_POINT_AND_DAY,
)

# The Greeks of a line are the call's.
ORATS = Layout(
    "ORATS",
    signature=("expirdate", "cbidpx", "pbidpx"),
    columns={"date": "trade_date", "underlying": "ticker", "expiry": "expirdate", "spot": "stkpx"},
    parts=tuple(
        {
            "is_call": is_call,
            "root": _root_of(f"{side}opra"),
            "bid": f"{side}bidpx",
            "ask": f"{side}askpx",
            "volume": f"{side}volu",
            "open_interest": f"{side}oi",
            "iv": f"{side}midiv",
            "delta": delta,
        }
        for side, is_call, delta in (("c", CALL, "delta"), ("p", PUT, Formula("{delta:number} - 1")))
    ),
    units=PER_POINT_AND_DAY,
    date_order="mdy",
)

# yfinance's own names, and those that its collectors commonly add or put in their place.
YAHOO = Layout(
    "Yahoo snapshot",
    signature=(("contractsymbol", "inthemoney", "lasttradedate", "iv_rank"),),
    columns={
        "date": ("quote_date", "snapshot_date", "date", "as_of_date", "as_of", "fetch_date", "download_date"),
        "underlying": (
            *("ticker", "underlying_symbol", "underlying", "symbol"),
            Formula("symbol_ticker({contractsymbol:symbol})"),
        ),
        "root": _root_of("contractsymbol"),
        "expiry": (
            *("expiry", "expiration", "expiration_date", "expiry_date", "exp_date"),
            Formula("symbol_expiry({contractsymbol:symbol})"),
        ),
        "is_call": ("option_type", "call_put", Formula("symbol_is_call({contractsymbol:symbol})"), "type"),
        "spot": ("spot", "underlying_price", "spot_price", "stock_price", "underlying_last", "underlying_close"),
        "iv": ("implied_volatility", "implied_vol"),
        "contract_size": Formula("contract_size({contractsize:text})"),
    },
    from_name=("date",),
)

QUOTES = (
    *(OPTIONMETRICS, OPTIONSDX, DATASHOP_CLOSE, DATASHOP_1545, IVOLATILITY, DISCOUNT_OPTION_DATA),
    *(ALPHA_VANTAGE, DOLTHUB, ORATS, HISTORICAL_OPTION_DATA, YAHOO),
)
# Their quotes and their stock price are one snapshot, which need not be that of the close.
BEFORE_THE_CLOSE = {DATASHOP_1545.name, ORATS.name}

SURFACE = (
    Layout(
        "OptionMetrics vsurfd",
        signature=("secid",),
        columns={"underlying": "secid", "is_call": "cp_flag", "iv": "impl_volatility", "strike": "impl_strike"},
        is_binding=True,
    ),
)
