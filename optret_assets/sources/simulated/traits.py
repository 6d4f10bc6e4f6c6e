"""The traits of a stock that move its options' prices away from fair value.

Each is on the scale of a standard normal, and shows in characteristics that the models see.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from optret_assets.sources.simulated.arrays import Floats

PERSISTENCE = 0.6
"""The correlation of a trading trait from one month to the next."""

MOMENTUM_MONTHS = 5
# The mean and standard deviation of a typical stock's log return over those months.
MOMENTUM_MEAN = -0.03
MOMENTUM_DEVIATION = 0.25


class Normal(NamedTuple):
    """A normally distributed quantity; without a variance, a known one."""

    mean: Floats
    variance: Floats | float = 0.0


@dataclass(frozen=True)
class Traits:
    """Each stock's traits in one month."""

    put_demand: Normal
    """Tilts volume from calls to puts, and shows in `pcratio`."""
    illiquidity: Normal
    """Widens option spreads, and shows in `pba` and `optspread`."""
    attention: Normal
    """Raises option volume against stock volume, and shows in `so` and `dso`."""
    momentum: Normal
    """The return over the five months before this one, which is `mom6m`."""


def _momentum(past_returns: Floats) -> Normal:
    return Normal((past_returns.sum(axis=0) - MOMENTUM_MEAN) / MOMENTUM_DEVIATION)


def known_traits(trading: Floats, past_returns: Floats) -> Traits:
    """Traits from the three trading traits and the earlier months' log returns, a column for each stock."""
    put_demand, illiquidity, attention = (Normal(row) for row in trading)
    return Traits(put_demand, illiquidity, attention, _momentum(past_returns))


def next_traits(trading: Floats, past_returns: Floats) -> Traits:
    """Next month's traits as seen at this month's end, when `past_returns` includes this month."""
    put_demand, illiquidity, attention = (Normal(PERSISTENCE * row, 1 - PERSISTENCE**2) for row in trading)
    return Traits(put_demand, illiquidity, attention, _momentum(past_returns))


def draw_trading_traits(rng: np.random.Generator, previous: Floats) -> Floats:
    """The trading traits a month after `previous`."""
    return np.asarray(PERSISTENCE * previous + rng.normal(0, np.sqrt(1 - PERSISTENCE**2), previous.shape))
