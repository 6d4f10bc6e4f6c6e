"""The gap between priced and fair volatility, as a share of fair volatility.

The gap is a sum of products of a `step` and a `bell`, each taken of a normal quantity. The products
have exact means, so the formulas that give today's gap from known inputs also give the expected gap from
uncertain ones.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from optret_assets.pricing.arrays import Floats
from optret_assets.settings.simulation import Premium
from optret_assets.sources.simulated.traits import Normal, Traits

STEP_SLOPE = 2.0
RAMP_WIDTH = 5.0
BELL_WIDTH = 0.8
HUMP_MEAN = 2 * BELL_WIDTH / np.sqrt(BELL_WIDTH**2 + 1) - 1
"""The mean of `hump` over a standard normal."""

# Above this volatility the gap stays the same in volatility points. Otherwise a few wild stocks would
# carry most of the predictability, and its measured strength would swing with their luck.
FULL_GAP_VOLATILITY = 0.4


class Strength(NamedTuple):
    """How dear options are on average, and the scale of the differences among them."""

    average: float
    scale: float


STRENGTHS: dict[Premium, Strength] = {
    "strong": Strength(average=0.02, scale=0.13),
    "paper": Strength(average=0.04, scale=0.035),
    "between": Strength(average=0.02, scale=0.15),
    "none": Strength(average=0.0, scale=0.0),
}


class Tilts(NamedTuple):
    """The four ways in which a series' smile departs from the fair one."""

    level: Floats
    """All contracts are dear."""
    puts: Floats
    """Puts are dear and calls are cheap."""
    skew: Floats
    """Low strikes are dear and high strikes are cheap."""
    peak: Floats
    """Strikes near the money are dear and those a deviation away are cheap."""


def step(x: Normal) -> Floats:
    """The mean of a smooth step from -1 to 1 around zero."""
    return np.asarray(2 * ndtr(STEP_SLOPE * x.mean / np.sqrt(1 + STEP_SLOPE**2 * x.variance)) - 1)


def ramp(x: Normal) -> Floats:
    """The mean of a step that is so wide as to be almost straight within two standard deviations."""
    return step(Normal(x.mean / RAMP_WIDTH, x.variance / RAMP_WIDTH**2))


def bell(x: Normal) -> Floats:
    """The mean of a bell that is 1 at zero and 0 far from it."""
    spread = BELL_WIDTH**2 + x.variance
    return np.asarray(BELL_WIDTH / np.sqrt(spread) * np.exp(-(x.mean**2) / (2 * spread)))


def hump(x: Normal) -> Floats:
    """The mean of a bell that is stretched to run from -1 to 1."""
    return 2 * bell(x) - 1


def tilts(traits: Traits, premium: Premium) -> Tilts:
    """Each contract's tilts, or their means if its traits are uncertain."""
    form = _tilts_between_stocks if premium == "between" else _tilts_within_stocks
    return form(traits, *STRENGTHS[premium])


def _tilts_between_stocks(traits: Traits, average: float, scale: float) -> Tilts:
    """One level for all of a stock's contracts, to which four of its traits add with equal weights."""
    dearness = ramp(traits.volatility) + ramp(traits.illiquidity) + ramp(traits.attention) - ramp(traits.momentum)
    flat = np.zeros_like(dearness)
    return Tilts(level=average + scale * dearness, puts=flat, skew=flat, peak=flat)


def _tilts_within_stocks(traits: Traits, average: float, scale: float) -> Tilts:
    """Tilts whose weight mostly sets a stock's contracts against each other.

    Their returns share the stock's volatility shocks, so such differences can be measured on few stocks, whereas
    those between stocks cannot. The standing premium on puts leads greedy trees to split by type, below which put
    demand has an effect.
    """
    illiquid = step(traits.illiquidity)
    unusual_spread = HUMP_MEAN - hump(traits.spread)
    unusual_momentum = HUMP_MEAN - hump(traits.momentum)
    return Tilts(
        level=average + scale * (1.15 * unusual_spread + 0.15 * unusual_momentum + 0.15 * illiquid),
        puts=scale * (0.45 + 0.8 * step(traits.put_demand)),
        skew=scale * 0.3 * hump(traits.attention),
        peak=scale * 0.3 * step(traits.attention) * illiquid,
    )


def gap(tilt: Tilts, side: Floats, volatility: Floats, distance: Normal) -> Floats:
    """Priced over fair volatility, less one, at `distance` fair deviations from forward to strike.

    It fades to zero in the wings, where hedged returns have heavy tails.
    """
    # A normal density times the bell is another normal, over which the other factors are averaged.
    shrinkage = BELL_WIDTH**2 / (BELL_WIDTH**2 + distance.variance)
    weighted = Normal(shrinkage * distance.mean, shrinkage * distance.variance)
    shape = tilt.level - side * tilt.puts - tilt.skew * step(weighted) + tilt.peak * hump(weighted)
    return np.minimum(FULL_GAP_VOLATILITY / volatility, 1) * bell(distance) * shape
