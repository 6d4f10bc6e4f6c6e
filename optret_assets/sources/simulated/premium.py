"""The gap between priced and fair volatility, as a share of fair volatility.

The gap is a sum of products of independent factors, each a `step` or a `hump` of one normal quantity. Both
have exact means, so the formulas that give today's gap from known inputs also give the expected gap from
uncertain ones.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from optret_assets.config import Premium
from optret_assets.sources.simulated.arrays import Floats
from optret_assets.sources.simulated.traits import Normal, Traits

STEP_SLOPE = 2.0
HUMP_WIDTH = 0.8


class Strength(NamedTuple):
    """How dear options are on average, and the scale of the differences among them."""

    average: float
    scale: float


STRENGTHS: dict[Premium, Strength] = {
    "strong": Strength(average=0.01, scale=0.05),
    "paper": Strength(average=0.02, scale=0.02),
    "none": Strength(average=0.0, scale=0.0),
}


class Tilts(NamedTuple):
    """The four ways in which a stock's smile departs from the fair one."""

    level: Floats
    """All contracts are dear."""
    puts: Floats
    """Puts are dear and calls are cheap."""
    skew: Floats
    """Low strikes are dear and high strikes are cheap."""
    peak: Floats
    """Strikes near the money are dear and the wings are cheap."""


def step(x: Normal) -> Floats:
    """The mean of a smooth step from -1 to 1 around zero."""
    return np.asarray(2 * ndtr(STEP_SLOPE * x.mean / np.sqrt(1 + STEP_SLOPE**2 * x.variance)) - 1)


def hump(x: Normal) -> Floats:
    """The mean of a bell that is 1 at zero and -1 far from it."""
    spread = HUMP_WIDTH**2 + x.variance
    return np.asarray(2 * HUMP_WIDTH / np.sqrt(spread) * np.exp(-(x.mean**2) / (2 * spread)) - 1)


def tilts(traits: Traits, premium: Premium) -> Tilts:
    """Each stock's tilts, or their means if its traits are uncertain.

    Most of the gap sets a stock's contracts against each other. Their returns share the stock's volatility
    shocks, so such differences can be measured on few stocks, whereas differences in level cannot.
    """
    average, scale = STRENGTHS[premium]
    illiquid, watched = step(traits.illiquidity), step(traits.attention)
    return Tilts(
        level=average + scale * (0.3 * illiquid - 0.3 * hump(traits.momentum)),
        puts=scale * step(traits.put_demand) * (1 + 0.4 * illiquid),
        skew=scale * 0.6 * hump(traits.attention),
        peak=scale * 0.4 * watched * illiquid,
    )


def gap(tilt: Tilts, side: Floats, distance: Normal) -> Floats:
    """Priced over fair volatility, less one, at `distance` fair deviations from forward to strike."""
    return tilt.level - side * tilt.puts - step(distance) * tilt.skew + hump(distance) * tilt.peak
