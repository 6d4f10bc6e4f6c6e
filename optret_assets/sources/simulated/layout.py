"""The simulated market as tables, with OptionMetrics' names, units and conventions."""

from datetime import date, timedelta

import numpy as np
import pyarrow as pa

from optret_assets.pricing.arrays import Floats
from optret_assets.sources.simulated.columns import DECIMALS, SHARES_PER_SHROUT, constants, decimal_or_null, flag, whole
from optret_assets.sources.simulated.identifiers import SP500_SECID, VIX_SECID
from optret_assets.sources.simulated.index import IndexMonth, Puts, Series
from optret_assets.sources.simulated.listing import Contracts
from optret_assets.sources.simulated.months import Month
from optret_assets.sources.simulated.quotes import Quotes
from optret_assets.sources.simulated.stocks import StockMonth
from optret_assets.sources.simulated.surface import Surface
from optret_assets.sources.simulated.trading import Trading
from optret_assets.sources.simulated.valuation import Valuation

STRIKE_UNITS_PER_DOLLAR = 1000
STANDARD_SIZE, NONSTANDARD_SIZE = 100, 150
DIVIDEND_TYPE, SPLIT_TYPE = 1, 2
ZERO_CURVE_DAYS = (7, 30, 91, 182, 365, 730)

DISTRIBUTION_SCHEMA = pa.schema(
    {
        "secid": pa.int64(),
        "record_date": pa.int64(),
        "seq_num": pa.int64(),
        "ex_date": pa.int64(),
        "amount": pa.float64(),
        "adj_factor": pa.int64(),
        "declare_date": pa.int64(),
        "distr_type": pa.int64(),
        "cancel_flag": pa.int64(),
    }
)


def _yyyymmdd(day: date) -> int:
    return day.year * 10_000 + day.month * 100 + day.day


def option_prices(
    stocks: StockMonth, contracts: Contracts, valuation: Valuation, quotes: Quotes, trading: Trading
) -> pa.Table:
    """Rows of `opprcd`: one per contract and day."""
    rows = quotes.recorded
    day, contract = np.nonzero(rows)
    is_standard = contracts["is_standard"][contract]
    return pa.table(
        {
            "secid": contracts["secid"][contract],
            "date": stocks.month.dates[day],
            "exdate": contracts["printed_expiry"][contract],
            "cp_flag": flag(contracts["side"][contract] > 0, "C", "P"),
            "strike_price": whole(STRIKE_UNITS_PER_DOLLAR * valuation.strike[rows]),
            "best_bid": quotes.bid[rows],
            "best_offer": quotes.ask[rows],
            "volume": whole(trading.volume[rows]),
            "open_interest": whole(np.ceil(trading.open_interest[rows])),
            "impl_volatility": decimal_or_null(quotes.volatility[rows]),
            **{name: decimal_or_null(values[rows]) for name, values in quotes.greeks._asdict().items()},
            "optionid": contracts["optionid"][contract],
            "cfadj": valuation.split_factor[rows] / contracts["first_split_factor"][contract],
            "ss_flag": flag(is_standard, "0", "1"),
            "contract_size": np.where(is_standard, STANDARD_SIZE, NONSTANDARD_SIZE),
            "am_settlement": np.zeros(len(day), dtype=np.int64),
            "expiry_indicator": flag(contracts["is_weekly"][contract], "w", None),
        }
    )


def index_option_prices(month: Month, puts: Puts) -> pa.Table:
    """Rows of `opprcd` for one expiry of the index's puts."""
    rows = len(puts.day)
    return pa.table(
        {
            "secid": np.full(rows, SP500_SECID),
            "date": month.dates[puts.day],
            "exdate": np.full(rows, puts.expiry.printed, dtype="datetime64[D]"),
            **constants(rows, cp_flag="P"),
            "strike_price": whole(STRIKE_UNITS_PER_DOLLAR * puts.strike),
            "best_bid": puts.bid,
            "best_offer": puts.ask,
            "volume": puts.volume,
            "open_interest": puts.open_interest,
            "impl_volatility": decimal_or_null(puts.volatility),
            **{name: decimal_or_null(values) for name, values in puts.greeks._asdict().items()},
            "optionid": puts.optionid,
            "cfadj": np.ones(rows),
            **constants(rows, ss_flag="0"),
            "contract_size": np.full(rows, STANDARD_SIZE),
            "am_settlement": np.ones(rows, dtype=np.int64),
            "expiry_indicator": pa.nulls(rows, pa.string()),
        }
    )


def volatility_surface(stocks: StockMonth, surface: Surface) -> pa.Table:
    """Rows of `vsurfd`: one per stock, day, maturity and delta."""
    rows = stocks.listed[surface.day]
    point, stock = np.nonzero(rows)
    return pa.table(
        {
            "secid": stocks.secid[stock],
            "date": stocks.month.dates[surface.day[point]],
            "days": surface.days[point],
            "delta": surface.delta[point],
            "cp_flag": flag(surface.delta[point] > 0, "C", "P"),
            "impl_volatility": decimal_or_null(surface.volatility[rows]),
            "impl_strike": decimal_or_null(surface.strike[rows], decimals=4),
        }
    )


def security_prices(stocks: StockMonth) -> pa.Table:
    """Rows of `secprd`: one per stock and day."""
    rows, bars = stocks.listed, stocks.bars
    day, stock = np.nonzero(rows)
    return pa.table(
        {
            "secid": stocks.secid[stock],
            "date": np.array([_yyyymmdd(each) for each in stocks.month.days])[day],
            "low": bars.low[rows],
            "high": bars.high[rows],
            "close": stocks.close[rows],
            "volume": whole(bars.volume[rows]),
            "return": bars.total_return[rows].round(DECIMALS),
            "cfadj": stocks.split_factor[rows],
            "open": bars.open[rows],
            "shrout": whole(bars.shares[rows] / SHARES_PER_SHROUT),
        }
    )


def _index_prices(secid: int, month: Month, series: Series) -> pa.Table:
    rows = len(series.close)
    return pa.table(
        {
            "secid": np.full(rows, secid),
            "date": [_yyyymmdd(each) for each in month.days],
            "low": np.minimum(series.previous, series.close),
            "high": np.maximum(series.previous, series.close),
            "close": series.close,
            "volume": pa.nulls(rows, pa.int64()),
            "return": (series.close / series.previous - 1).round(DECIMALS),
            "cfadj": np.ones(rows),
            "open": series.previous,
            "shrout": pa.nulls(rows, pa.int64()),
        }
    )


def index_prices(index: IndexMonth) -> pa.Table:
    """Rows of `secprd` for the index and the volatility index, which have no volume and no shares."""
    return pa.concat_tables(
        [_index_prices(SP500_SECID, index.month, index.level), _index_prices(VIX_SECID, index.month, index.vix)]
    )


def zero_curve(month: Month, rate: float) -> pa.Table:
    """Rows of `zerocd`: one rate at every maturity, in percent."""
    dates = month.dates.repeat(len(ZERO_CURVE_DAYS))
    percent = np.full(len(dates), 100.0 * rate).round(DECIMALS)
    return pa.table({"date": dates, "days": np.tile(ZERO_CURVE_DAYS, len(month.days)), "rate": percent})


def borrow_fees(stocks: StockMonth) -> pa.Table:
    """Rows of `borrow_fees`: one per stock and day, with the fee as a yearly decimal."""
    day, stock = np.nonzero(stocks.listed)
    return pa.table(
        {"date": stocks.month.dates[day], "underlying": stocks.secid[stock], "fee": stocks.borrow_fee[stock]}
    )


def distributions(stocks: StockMonth) -> pa.Table:
    """Rows of `distrd`: the dividends and splits that are declared in the month."""
    rows = [
        {
            "secid": each.secid,
            "record_date": _yyyymmdd(each.ex_date + timedelta(days=1)),
            "seq_num": 1,
            "ex_date": _yyyymmdd(each.ex_date),
            "amount": each.amount,
            "adj_factor": each.split_ratio,
            "declare_date": _yyyymmdd(each.declared),
            "distr_type": SPLIT_TYPE if each.split_ratio else DIVIDEND_TYPE,
            "cancel_flag": 0,
        }
        for each in stocks.distributions
    ]
    return pa.Table.from_pylist(rows, schema=DISTRIBUTION_SCHEMA)


def truth(stocks: StockMonth, contracts: Contracts, quotes: Quotes, expected_returns: Floats) -> pa.Table:
    """Rows of `truth`: one per contract that is quoted on the month's last trading day."""
    rows = quotes.recorded[-1]
    return pa.table(
        {
            "formation_date": np.full(rows.sum(), stocks.month.days[-1], dtype="datetime64[D]"),
            "contract_id": pa.array(contracts["optionid"][rows]).cast(pa.string()),
            "expected_ret": expected_returns[rows],
        }
    )
