"""The gap between priced and fair volatility, as a share of fair volatility.

The gap is a sum of products of independent factors, each a `step` or a `bell` of one normal quantity. Both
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
BELL_WIDTH = 0.8


class Strength(NamedTuple):
    """How dear options are on average, and the scale of the differences among them."""

    average: float
    scale: float


STRENGTHS: dict[Premium, Strength] = {
    "strong": Strength(average=0.01, scale=0.095),
    "paper": Strength(average=0.02, scale=0.03),
    "none": Strength(average=0.0, scale=0.0),
}


class Tilts(NamedTuple):
    """The four ways in which a stock's smile departs from the fair one."""

    level: Floats
    """All contracts are dear."""
    puts: Floats
    """Near the money, puts are dear and calls are cheap."""
    skew: Floats
    """Low strikes are dear and high strikes are cheap."""
    peak: Floats
    """Strikes near the money are dear and the wings are cheap."""


def step(x: Normal) -> Floats:
    """The mean of a smooth step from -1 to 1 around zero."""
    return np.asarray(2 * ndtr(STEP_SLOPE * x.mean / np.sqrt(1 + STEP_SLOPE**2 * x.variance)) - 1)


def bell(x: Normal) -> Floats:
    """The mean of a bell that is 1 at zero and 0 far from it."""
    spread = BELL_WIDTH**2 + x.variance
    return np.asarray(BELL_WIDTH / np.sqrt(spread) * np.exp(-(x.mean**2) / (2 * spread)))


def hump(x: Normal) -> Floats:
    """The mean of a bell that is stretched to run from -1 to 1."""
    return 2 * bell(x) - 1


def tilts(traits: Traits, premium: Premium) -> Tilts:
    """Each stock's tilts, or their means if its traits are uncertain.

    Most of the weight sets a stock's contracts near the money against each other. Their returns share the
    stock's volatility shocks, so such differences can be measured on few stocks. Differences in level cannot,
    nor can those in the wings, where returns have heavy tails.
    """
    average, scale = STRENGTHS[premium]
    illiquid = step(traits.illiquidity)
    return Tilts(
        level=average + scale * 0.25 * (illiquid - hump(traits.momentum)),
        puts=scale * 1.25 * step(traits.put_demand) * (1 + 0.3 * illiquid),
        skew=scale * 0.3 * hump(traits.attention),
        peak=scale * 0.7 * step(traits.attention) * illiquid,
    )


def gap(tilt: Tilts, side: Floats, distance: Normal) -> Floats:
    """Priced over fair volatility, less one, at `distance` fair deviations from forward to strike."""
    by_strike = tilt.peak * hump(distance) - tilt.skew * step(distance)
    return tilt.level + by_strike - side * tilt.puts * bell(distance)
