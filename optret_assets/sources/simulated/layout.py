"""The simulated market as tables, with OptionMetrics' names, units and conventions."""

from datetime import date, timedelta

import numpy as np
import pyarrow as pa

from optret_assets.sources.simulated.arrays import Flags, Floats
from optret_assets.sources.simulated.listing import Contracts
from optret_assets.sources.simulated.quotes import Quotes
from optret_assets.sources.simulated.stocks import StockMonth
from optret_assets.sources.simulated.trading import Trading
from optret_assets.sources.simulated.valuation import Valuation

STRIKE_UNITS_PER_DOLLAR = 1000
SHARES_PER_SHROUT = 1000
DECIMALS = 6
STANDARD_SIZE, NONSTANDARD_SIZE = 100, 150
DIVIDEND_TYPE, SPLIT_TYPE = 1, 2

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


def _whole(values: Floats) -> pa.Array:
    return pa.array(values.round().astype(np.int64))


def _decimal_or_null(values: Floats) -> pa.Array:
    return pa.array(values.round(DECIMALS), mask=np.isnan(values))


def _flag(is_set: Flags, if_set: str, otherwise: str) -> pa.Array:
    return pa.array([otherwise, if_set]).take(is_set.astype(np.int8))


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
            "date": np.array(stocks.month.days, dtype="datetime64[D]")[day],
            "exdate": contracts["printed_expiry"][contract],
            "cp_flag": _flag(contracts["side"][contract] > 0, "C", "P"),
            "strike_price": _whole(STRIKE_UNITS_PER_DOLLAR * valuation.strike[rows]),
            "best_bid": quotes.bid[rows],
            "best_offer": quotes.ask[rows],
            "volume": _whole(trading.volume[rows]),
            "open_interest": _whole(np.ceil(trading.open_interest[rows])),
            "impl_volatility": _decimal_or_null(quotes.volatility[rows]),
            **{name: _decimal_or_null(values[rows]) for name, values in quotes.greeks._asdict().items()},
            "optionid": contracts["optionid"][contract],
            "cfadj": valuation.split_factor[rows] / contracts["first_split_factor"][contract],
            "ss_flag": _flag(is_standard, "0", "1"),
            "contract_size": np.where(is_standard, STANDARD_SIZE, NONSTANDARD_SIZE),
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
            "volume": _whole(bars.volume[rows]),
            "return": bars.total_return[rows].round(DECIMALS),
            "cfadj": stocks.split_factor[rows],
            "open": bars.open[rows],
            "shrout": _whole(bars.shares[rows] / SHARES_PER_SHROUT),
        }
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
