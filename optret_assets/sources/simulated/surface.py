"""The volatility surface: the priced smile behind the quotes, read at fixed maturities and deltas."""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from optret_assets.market.calendar import NYSE
from optret_assets.pricing.arrays import Floats, Integers
from optret_assets.settings.simulation import Premium
from optret_assets.sources.simulated import dynamics, smile
from optret_assets.sources.simulated.months import Month, day_number
from optret_assets.sources.simulated.premium import gap
from optret_assets.sources.simulated.stocks import StockMonth
from optret_assets.sources.simulated.traits import Normal
from optret_assets.sources.simulated.valuation import forward_prices, gliding_tilts

MATURITIES = (30, 60, 91, 122, 152, 182, 273, 365)
SMILE_MATURITIES = (30, 91, 182, 273, 365)
AT_THE_MONEY = (-50, 50)
OUT_OF_THE_MONEY = (*range(-50, -5, 5), *range(10, 55, 5))
# The strike at a delta depends on the volatility at that strike. Each round cuts the error about tenfold.
ROUNDS = 4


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


def read_surface(stocks: StockMonth, premium: Premium) -> Surface:
    """The points that characteristics use: at the money daily, and the smile where a week or a month ends."""
    day, days, delta, days_left, expiry_month = _points(stocks.month).T[:, :, None]
    stock, side = np.arange(len(stocks.secid)), np.sign(delta).astype(np.float64)
    rung, forward = stocks.rung[day, stock], forward_prices(stocks, day, stock, expiry_month)
    tilts, volatility = gliding_tilts(stocks, day, stock, expiry_month, side, premium), dynamics.VOLATILITIES[rung]
    d1 = side * ndtri(np.abs(delta) / 100 * stocks.close[day, stock] / forward)

    log_strike = np.zeros(forward.shape)
    for _ in range(ROUNDS):
        fair = smile.fair_deviation(rung, days_left, log_strike)
        deviation = fair * (1 + gap(tilts, side, volatility, Normal(log_strike / fair)))
        log_strike = deviation * (deviation / 2 - d1)
    return Surface(day[:, 0], days[:, 0], delta[:, 0], deviation / np.sqrt(days / 365), forward * np.exp(log_strike))
