"""Daily factor returns, made of the simulated stocks."""

import numpy as np
import pyarrow as pa

from optret_assets.pricing.arrays import Floats
from optret_assets.sources.simulated.columns import decimal_or_null
from optret_assets.sources.simulated.stocks import StockMonth


def _shares_of_one(amounts: Floats) -> Floats:
    total = amounts.sum(axis=1, keepdims=True)
    return np.asarray(amounts / np.where(total > 0, total, 1))


def market_weights(stocks: StockMonth) -> Floats:
    """By day and stock, the share of the market's value at the day's opening."""
    return _shares_of_one((stocks.listed | stocks.settles) * stocks.bars.open * stocks.bars.shares)


def market_returns(stocks: StockMonth) -> Floats:
    """The value-weighted return on each day."""
    return np.asarray((market_weights(stocks) * stocks.bars.total_return).sum(axis=1))


def _high_minus_low(stocks: StockMonth, score: Floats) -> Floats:
    """The mean return of the stocks that score above average, less that of those below."""
    high, low = (_shares_of_one(1.0 * stocks.listed * side) for side in (score > score.mean(), score < score.mean()))
    return np.asarray(((high - low) * stocks.bars.total_return).sum(axis=1))


def daily_factors(stocks: StockMonth) -> pa.Table:
    """Rows of `factors_daily`, sorted on what is known as the month opens. Dividend yield stands in for value."""
    interest = np.expm1(stocks.rate * stocks.month.years_since_close)
    return pa.table(
        {
            "date": stocks.month.dates,
            "mktrf": decimal_or_null(market_returns(stocks) - interest),
            "smb": decimal_or_null(_high_minus_low(stocks, -np.log(stocks.opening_value))),
            "hml": decimal_or_null(_high_minus_low(stocks, stocks.quarterly_yield)),
            "umd": decimal_or_null(_high_minus_low(stocks, stocks.drivers.past_returns.sum(axis=0))),
            "rf": decimal_or_null(interest),
        }
    )
