"""The traits that move option prices away from fair value.

Each is on the scale of a standard normal, and shows in characteristics that the models see. A series is
the calls, or the puts, of one stock and expiry month.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from optret_assets.pricing.arrays import Floats, Integers

PERSISTENCE = 0.6
"""The correlation of a driver from one month to the next."""

# The rows of drivers: a stock's own three, then one for each series. Expiry months take turns in the rows.
PUT_DEMAND, ILLIQUIDITY, ATTENTION, FIRST_SERIES = range(4)
EXPIRY_MONTHS = 12
DRIVERS = FIRST_SERIES + 2 * EXPIRY_MONTHS
# A series' spread is a mix of its stock's illiquidity and its own driver; the squares add up to one.
STOCK_WEIGHT, SERIES_WEIGHT = 0.6, 0.8

MOMENTUM_MONTHS = 5
# The mean and standard deviation of a typical stock's log return over those months.
MOMENTUM_MEAN, MOMENTUM_DEVIATION = -0.04, 0.3


class Normal(NamedTuple):
    """A normally distributed quantity; without a variance, a known one."""

    mean: Floats
    variance: Floats | float = 0.0


class Traits(NamedTuple):
    """Each contract's traits in one month."""

    put_demand: Normal
    """Tilts the stock's option volume from calls to puts, and shows in `pcratio`."""
    illiquidity: Normal
    """Widens all of the stock's option spreads, and shows in `pba`."""
    attention: Normal
    """Raises the stock's option volume against its share volume, and shows in `so` and `dso`."""
    momentum: Normal
    """The stock's return over the five months before this one, which is `mom6m`."""
    spread: Normal
    """The width of the series' spreads, which shows in `optspread`."""
    volatility: Normal
    """The log of the stock's volatility as the month opens, which shows in implied and realized volatilities."""


@dataclass(frozen=True)
class Drivers:
    """What one month's traits are made of, with a column for each stock."""

    values: Floats
    past_returns: Floats
    """The log returns of the months before, oldest first."""
    variance: float = 0.0
    """How uncertain each of the values is."""
    volatility: Floats | float = 0.0
    """The score of each stock's volatility as the month opens. Zero is typical."""

    def forecast(self, log_return: Floats, volatility: Floats | float = 0.0) -> "Drivers":
        """Next month's drivers, as seen at the end of this month with its `log_return` and last `volatility`."""
        past_returns = np.vstack([self.past_returns[1:], log_return])
        return Drivers(PERSISTENCE * self.values, past_returns, 1 - PERSISTENCE**2, volatility)

    def realize(self, rng: np.random.Generator) -> "Drivers":
        """A draw of drivers that are uncertain."""
        return Drivers(rng.normal(self.values, np.sqrt(self.variance)), self.past_returns, volatility=self.volatility)

    def traits(self, stock: Integers, expiry_month: Integers, side: Floats) -> Traits:
        """The traits of contracts with these stock columns, expiry month numbers and sides."""
        put_demand, illiquidity, attention = self.values[[PUT_DEMAND, ILLIQUIDITY, ATTENTION]][:, stock]
        series = self.values[FIRST_SERIES + 2 * (expiry_month % EXPIRY_MONTHS) + (side > 0), stock]
        return Traits(
            put_demand=Normal(put_demand, self.variance),
            illiquidity=Normal(illiquidity, self.variance),
            attention=Normal(attention, self.variance),
            momentum=Normal((self.past_returns.sum(axis=0)[stock] - MOMENTUM_MEAN) / MOMENTUM_DEVIATION),
            spread=Normal(STOCK_WEIGHT * illiquidity + SERIES_WEIGHT * series, self.variance),
            volatility=Normal(np.broadcast_to(self.volatility, self.values.shape[1])[stock]),
        )


def unknown_drivers(stocks: int) -> Drivers:
    """The drivers of stocks without a history."""
    return Drivers(np.zeros((DRIVERS, stocks)), np.zeros((MOMENTUM_MONTHS, stocks)), variance=1.0)
