"""Fair option prices under the true dynamics, tabulated as a smile of Black deviations."""

from functools import cache

import numpy as np

from optret_assets.pricing.arrays import Complexes, Floats, Integers
from optret_assets.sources.simulated import black, dynamics

LONGEST_DAYS = 255
"""The longest life that can be priced, in trading days."""

# The smile changes fast only near expiry, so later days are interpolated between ever wider nodes.
NODE_DAYS = np.unique(np.geomspace(1, LONGEST_DAYS, 34).round().astype(np.int64))
# Strikes are tabulated by their distance from the forward, in deviations at the current volatility.
WIDEST_DISTANCE = 6.0
DISTANCE_STEP = 0.1
DISTANCES = np.arange(-WIDEST_DISTANCE, WIDEST_DISTANCE + DISTANCE_STEP / 2, DISTANCE_STEP)
# Log strikes per root year at which prices are solved: dense at the money, where low rungs need them.
SOLVED_STRIKES = 0.1 * np.sinh(np.linspace(-4.6, 4.6, 161))
# The step keeps aliases of the widest distribution apart; the end is where one calm day's transform dies.
FREQUENCY_STEP = 0.5
FREQUENCIES = np.arange(0.0, 800.0, FREQUENCY_STEP)
# Below this share of the forward, a time value is lost in the integral's error and implies nothing.
RELIABLE_VALUE = 1e-8


def _plain_deviation(rungs: Integers, days: Integers | int) -> Floats:
    return np.asarray(dynamics.VOLATILITIES[rungs] * np.sqrt(days / dynamics.DAYS_PER_YEAR))


def _smiles_at(days: int, transform: Complexes) -> Floats:
    """Fair over plain deviation by rung and distance, from the mean of the return to the power 1/2 + iu.

    This is Lewis's Fourier integral, taken over the difference from Black's model so that it has no pole.
    """
    plain = _plain_deviation(np.arange(len(transform)), days)[:, None]
    log_strikes = SOLVED_STRIKES * np.sqrt(days / dynamics.DAYS_PER_YEAR)
    damping = FREQUENCIES**2 + 0.25
    integrand = (np.exp(-(plain**2) * damping / 2) - transform) / damping
    integrand[:, 0] /= 2
    phase = np.outer(FREQUENCIES, log_strikes)
    integral = FREQUENCY_STEP * (integrand.real @ np.cos(phase) + integrand.imag @ np.sin(phase))

    forward, strike, guess = np.broadcast_arrays(1.0, np.exp(log_strikes), plain)
    value = black.time_value(forward, strike, guess) + np.sqrt(strike) * integral / np.pi
    ratios = black.implied_deviation(forward, strike, np.where(value > RELIABLE_VALUE, value, 0), guess) / plain
    return np.array(
        [
            np.interp(DISTANCES, distance[known], ratio[known])
            for distance, ratio, known in zip(log_strikes / plain, ratios, np.isfinite(ratios), strict=True)
        ]
    )


@cache
def _table() -> Floats:
    """Fair over plain deviation, by days left (from 1), rung and distance."""
    down, stay, up = dynamics.transforms(np.asarray(0.5 + 1j * FREQUENCIES))
    buyout = dynamics.BUYOUT_CHANCE * 12 / dynamics.DAYS_PER_YEAR
    transform = np.ones_like(stay)
    nodes = []
    for days in range(1, LONGEST_DAYS + 1):
        # After a buyout the price stays where it is, and a return of one has a transform of one.
        transform = buyout + (1 - buyout) * transform
        # Rolling wraps around the ladder's ends, where the chance of moving outward is zero.
        transform = down * np.roll(transform, 1, axis=0) + stay * transform + up * np.roll(transform, -1, axis=0)
        if days in NODE_DAYS:
            nodes.append(_smiles_at(days, transform))
    every_day = np.arange(1, LONGEST_DAYS + 1)
    weights = np.array([np.interp(every_day, NODE_DAYS, node) for node in np.eye(len(NODE_DAYS))])
    return np.tensordot(weights.T, np.array(nodes), axes=1)


def fair_deviation(rungs: Integers, days: Integers, log_strike: Floats) -> Floats:
    """The deviation at which Black's formula gives an option's true expected payoff.

    `days` counts trading days to expiry, from 1, and `log_strike` is the log of strike over forward.
    """
    plain = _plain_deviation(rungs, days)
    place = np.clip((log_strike / plain + WIDEST_DISTANCE) / DISTANCE_STEP, 0, len(DISTANCES) - 1)
    below = np.minimum(place.astype(np.int64), len(DISTANCES) - 2)
    table = _table()
    cell = np.ravel_multi_index((days - 1, rungs, below), table.shape)
    left, right = table.take(cell), table.take(cell + 1)
    return np.asarray(plain * (left + (place - below) * (right - left)))
