"""Who follows each stock: institutions that hold it, and analysts. Large and liquid stocks have more of both."""

from datetime import timedelta

import numpy as np
import pyarrow as pa
from scipy.special import expit

from optret_assets.market.calendar import NYSE
from optret_assets.market.expiries import third_friday
from optret_assets.pricing.arrays import Floats
from optret_assets.sources.simulated import identifiers
from optret_assets.sources.simulated.columns import constants, whole
from optret_assets.sources.simulated.stocks import LISTING_PRICE, LISTING_SHARES, StockMonth
from optret_assets.sources.simulated.traits import ILLIQUIDITY

PROMINENCE_PER_SIZE, PROMINENCE_PER_ILLIQUIDITY = 0.35, -0.2
# For a typical stock: the log odds that an institution holds a share, and the number of analysts.
HELD_LOG_ODDS, ANALYSTS = 0.7, 9
MANAGERS = np.array([1_200, 7_400, 23_000, 58_500, 90_100])


def _prominence(stocks: StockMonth) -> Floats:
    """Zero for a typical stock, from what is known as the month opens."""
    size = np.log(stocks.opening_value / (LISTING_PRICE * LISTING_SHARES))
    illiquidity = stocks.previous_drivers.values[ILLIQUIDITY]
    return np.asarray(PROMINENCE_PER_SIZE * size + PROMINENCE_PER_ILLIQUIDITY * illiquidity)


def holdings(rng: np.random.Generator, stocks: StockMonth) -> pa.Table:
    """Rows of `s34`: one per stock and manager if the month ends a calendar quarter, and otherwise none."""
    stock = np.flatnonzero(stocks.listed[-1] & (stocks.month.end.month % 3 == 0))
    held = (stocks.bars.shares[-1] * expit(HELD_LOG_ODDS + _prominence(stocks)))[stock]
    shares = held[:, None] * rng.dirichlet(np.ones(len(MANAGERS)), len(stock))
    report_date = np.full(shares.size, stocks.month.end, dtype="datetime64[D]")
    return pa.table(
        {
            "cusip": identifiers.cusip(stocks.secid[stock].repeat(len(MANAGERS))),
            "rdate": report_date,
            "fdate": report_date,
            "mgrno": np.tile(MANAGERS, len(stock)),
            "shares": whole(shares.ravel()),
        }
    )


def estimates(rng: np.random.Generator, stocks: StockMonth) -> pa.Table:
    """Rows of `statsum_epsus`: one per stock that has an analyst on the Thursday before the third Friday."""
    month = stocks.month
    counted = third_friday(month.start.year, month.start.month) - timedelta(days=1)
    analysts = rng.poisson(ANALYSTS * np.exp(_prominence(stocks)))
    stock = np.flatnonzero(stocks.listed[month.days.index(NYSE.last_trading_day(counted))] & (analysts > 0))
    return pa.table(
        {
            "cusip": identifiers.cusip(stocks.secid[stock]),
            "statpers": np.full(len(stock), counted, dtype="datetime64[D]"),
            **constants(len(stock), fpi="1", measure="EPS"),
            "numest": analysts[stock],
        }
    )
