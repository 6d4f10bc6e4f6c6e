"""The volatility surface: the priced smile behind the quotes, read at fixed maturities and deltas."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from optret_assets.market.calendar import NYSE
from optret_assets.pricing.arrays import Floats, Integers
from optret_assets.settings.simulation import Premium
from optret_assets.sources.simulated import black, dynamics, smile
from optret_assets.sources.simulated.months import Month, day_number
from optret_assets.sources.simulated.premium import Tilts, gap
from optret_assets.sources.simulated.stocks import StockMonth
from optret_assets.sources.simulated.traits import Normal
from optret_assets.sources.simulated.valuation import gliding_tilts, less_dividends

MATURITIES = (30, 60, 91, 122, 152, 182, 273, 365)
SMILE_MATURITIES = (30, 91, 182, 273, 365)
AT_THE_MONEY = (-50, 50)
OUT_OF_THE_MONEY = (*range(-50, -5, 5), *range(10, 55, 5))
# The strike at a delta depends on the volatility at that strike. Each round cuts the error about tenfold.
ROUNDS = 4
# A borrow fee makes those rounds converge too slowly, so costly stocks have a bisection between these deviations.
LEAST_DEVIATION, LARGEST_DEVIATION, BISECTIONS = 1e-5, 4.0, 22


class Surface(NamedTuple):
    """A month's points. The last two fields also have a column for each stock."""

    day: Integers
    """Counts the month's trading days."""
    days: Integers
    """Calendar days to maturity."""
    delta: Integers
    """In percent, and negative for puts."""
    volatility: Floats
    strike: Floats


def _ends_a_period(day: date) -> bool:
    following = NYSE.days[day_number(day) + 1]
    return following.month != day.month or following.isocalendar().week != day.isocalendar().week


def _points(month: Month) -> Integers:
    """Rows of day, days, delta, trading days to maturity, and the number of the month of maturity."""
    points: list[tuple[int, ...]] = []
    for place, day in enumerate(month.days):
        has_smile = _ends_a_period(day)
        for days in MATURITIES:
            maturity = day + timedelta(days=days)
            life = day_number(maturity + timedelta(days=1)) - 1 - day_number(day), Month.of(maturity).number
            deltas = OUT_OF_THE_MONEY if has_smile and days in SMILE_MATURITIES else AT_THE_MONEY
            points.extend((place, days, delta, *life) for delta in deltas)
    return np.array(points)


def _priced_deviation(rung: Integers, days_left: Integers, tilts: Tilts, side: Floats, log_strike: Floats) -> Floats:
    fair = smile.fair_deviation(rung, days_left, log_strike)
    return fair * (1 + gap(tilts, side, dynamics.VOLATILITIES[rung], Normal(log_strike / fair)))


def _log_strike(deviation: Floats, d1: Floats) -> Floats:
    return deviation * (deviation / 2 - d1)


def _deviation_ignoring_fee(priced: Callable[[Floats], Floats], fee: Floats, side: Floats, d1: Floats) -> Floats:
    """The deviation at which a vendor who ignores the fee finds both the market's price and the wanted delta.

    `priced` gives the market's deviation at a log strike, and `fee` is the sum of the fees up to maturity.
    """
    low, high = np.full(d1.shape, LEAST_DEVIATION), np.full(d1.shape, LARGEST_DEVIATION)
    one = np.ones(1)
    for _ in range(BISECTIONS):
        middle = np.sqrt(low * high)
        log_strike = _log_strike(middle, d1)
        strike = np.exp(log_strike)
        market = black.price(np.exp(-fee), strike, side, priced(log_strike + fee), discount=one)
        is_low = black.price(one, strike, side, middle, discount=one) < market
        low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
    return np.asarray(np.sqrt(low * high))


def read_surface(stocks: StockMonth, premium: Premium) -> Surface:
    """The points that characteristics use: at the money daily, and the smile where a week or a month ends."""
    day, days, delta, days_left, expiry_month = _points(stocks.month).T[:, :, None]
    stock, side, years = np.arange(len(stocks.secid)), np.sign(delta).astype(np.float64), days / 365
    rung, net_spot = stocks.rung[day, stock], less_dividends(stocks, day, stock, expiry_month)
    tilts = gliding_tilts(stocks, day, stock, expiry_month, side, premium)
    d1 = side * ndtri(np.abs(delta) / 100 * stocks.close[day, stock] / net_spot)

    deviation = np.zeros(d1.shape)
    for _ in range(ROUNDS):
        deviation = _priced_deviation(rung, days_left, tilts, side, _log_strike(deviation, d1))

    costly = stocks.borrow_fee > 0
    priced = partial(_priced_deviation, rung[:, costly], days_left, Tilts(*(tilt[:, costly] for tilt in tilts)), side)
    deviation[:, costly] = _deviation_ignoring_fee(priced, stocks.borrow_fee[costly] * years, side, d1[:, costly])

    strike = net_spot * np.exp(stocks.rate * years + _log_strike(deviation, d1))
    return Surface(day[:, 0], days[:, 0], delta[:, 0], deviation / np.sqrt(years), strike)
