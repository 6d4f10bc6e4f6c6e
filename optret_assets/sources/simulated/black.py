"""Black's formula for European options.

Volatility appears as `deviation`: the standard deviation of the log price at expiry, which is the
yearly volatility times the root of the years left. `side` is 1 for a call and -1 for a put.
Time values are in dollars at expiry, and `discount` is what such a dollar is worth today.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from optret_assets.pricing.arrays import Floats

# Newton's method converges quadratically, so a step this small leaves an error of about its square.
LAST_STEP = 1e-4
MOST_STEPS = 40
SMALLEST_VALUE = 1e-300


class Greeks(NamedTuple):
    """Sensitivities in OptionMetrics' units: vega per 1.00 of volatility, theta per year."""

    delta: Floats
    gamma: Floats
    vega: Floats
    theta: Floats


def _d1(forward: Floats, strike: Floats, deviation: Floats) -> Floats:
    return np.log(forward / strike) / deviation + deviation / 2


def _density(x: Floats) -> Floats:
    return np.asarray(np.exp(-x * x / 2) / np.sqrt(2 * np.pi))


def time_value(forward: Floats, strike: Floats, deviation: Floats) -> Floats:
    """The value above the payoff at the forward price, which is the same for a call and a put."""
    low, high = np.minimum(forward, strike), np.maximum(forward, strike)
    d1 = _d1(low, high, deviation)
    return np.asarray(low * ndtr(d1) - high * ndtr(d1 - deviation))


def payoff(spot: Floats, strike: Floats, side: Floats) -> Floats:
    """What exercise pays with the stock at `spot`."""
    return np.maximum(side * (spot - strike), 0.0)


def price(forward: Floats, strike: Floats, side: Floats, deviation: Floats, discount: Floats) -> Floats:
    """The discounted mean of the payoff."""
    return discount * (payoff(forward, strike, side) + time_value(forward, strike, deviation))


def implied_deviation(forward: Floats, strike: Floats, target: Floats, guess: Floats) -> Floats:
    """The deviation at which the time value is `target`, or NaN where there is none.

    All arguments have one shape.
    """
    solved = np.full(target.size, np.nan)
    unsolved = np.flatnonzero((target > 0) & (target < np.minimum(forward, strike)))
    forwards, strikes, targets = forward.ravel(), strike.ravel(), target.ravel()
    deviation = guess.ravel()[unsolved]
    for _ in range(MOST_STEPS):
        if unsolved.size == 0:
            break
        f, k = forwards[unsolved], strikes[unsolved]
        value = np.maximum(time_value(f, k, deviation), SMALLEST_VALUE)
        slope = np.maximum(f * _density(_d1(f, k, deviation)), SMALLEST_VALUE)
        # The log of the value is concave in the deviation, which keeps Newton's method stable in the wings.
        step = np.clip(np.log(targets[unsolved] / value) * value / slope, -deviation / 2, deviation)
        deviation = deviation + step
        done = np.abs(step) < LAST_STEP * deviation
        solved[unsolved[done]] = deviation[done]
        unsolved, deviation = unsolved[~done], deviation[~done]
    return solved.reshape(target.shape)


def greeks(
    spot: Floats, forward: Floats, strike: Floats, side: Floats, deviation: Floats, years: Floats, rate: float = 0.0
) -> Greeks:
    """Sensitivities to the spot price, which the forward follows in proportion. The forward includes the interest."""
    d1, discount = _d1(forward, strike, deviation), np.exp(-rate * years)
    per_deviation = discount * forward * _density(d1)
    borrowed = side * discount * strike * ndtr(side * (d1 - deviation))
    return Greeks(
        delta=side * ndtr(side * d1) * discount * forward / spot,
        gamma=per_deviation / (spot * spot * deviation),
        vega=per_deviation * np.sqrt(years),
        theta=-per_deviation * deviation / (2 * years) - rate * borrowed,
    )
