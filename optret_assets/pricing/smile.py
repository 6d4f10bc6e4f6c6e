"""Volatilities at fixed deltas, from the quotes of one smile: a stock's calls, or its puts, of one expiry and day.

Log volatility is a local quadratic in the strike. A quote counts less the further it lies from the wanted
strike, the wider its spread is in volatility terms, and the more it disagrees with the fit. Strikes are
measured by their place: Black's d1 at the smile's central volatility, so that one unit is one deviation.
"""

import math

import numpy as np

from optret_assets.pricing.arrays import Floats, Integers
from optret_assets.pricing.compiled import kernel

# The central volatility is the median of this many quotes around the forward.
CENTRAL_QUOTES = 5
# In deviations: the width of the Gaussian weights, and how far the fit runs past the last strike before it is flat.
BANDWIDTH = 0.6
REACH = 1.0
# A quote's error in log volatility has two parts: this floor, and this share of its spread.
ERROR_FLOOR = 0.015
ERROR_PER_SPREAD = 0.25
# The sizes of slope and curvature that are plausible beforehand. They matter only where quotes are few or poor.
SLOPE_SCALE = 0.3
CURVATURE_SCALE = 0.05
REFITS = 6


@kernel
def fit_smiles(
    bounds: Integers,
    years: Floats,
    forward: Floats,
    wanted: Integers,
    d1: Floats,
    strike: Floats,
    iv: Floats,
    spread: Floats,
    fitted: Floats,
) -> None:
    """Set `fitted[i, j]` to smile i's volatility where Black's d1 is `d1[i, j]`, for j below `wanted[i]`.

    Smile i owns the quotes `bounds[i]:bounds[i + 1]`, which are in order of strike.
    """
    place, level, noise = np.empty(len(iv)), np.empty(len(iv)), np.empty(len(iv))
    for smile in range(len(years)):
        first, count = bounds[smile], bounds[smile + 1] - bounds[smile]
        central = _central_volatility(strike[first : first + count], iv[first : first + count], forward[smile])
        deviation = central * math.sqrt(years[smile])
        for i in range(count):
            place[i] = math.log(forward[smile] / strike[first + i]) / deviation + deviation / 2
            level[i] = math.log(iv[first + i] / central)
            # The price's change per unit of log volatility. The cap keeps a distant quote's weight above zero.
            vega = forward[smile] * deviation * math.exp(-min(place[i] ** 2, 16.0) / 2) / math.sqrt(2 * math.pi)
            noise[i] = ERROR_FLOOR**2 + (ERROR_PER_SPREAD * spread[first + i] / vega) ** 2
        for j in range(wanted[smile]):
            found = _level_at(d1[smile, j], deviation, place[:count], level[:count], noise[:count])
            fitted[smile, j] = central * math.exp(found)


@kernel
def _central_volatility(strike: Floats, iv: Floats, forward: float) -> float:
    nearest = 0
    for i in range(len(strike)):
        if abs(strike[i] - forward) < abs(strike[nearest] - forward):
            nearest = i
    first, stop = max(nearest - CENTRAL_QUOTES // 2, 0), min(nearest + CENTRAL_QUOTES // 2 + 1, len(iv))
    median, least = math.nan, math.inf
    for i in range(first, stop):
        # The nearest quote has an extra half vote, which settles an even count.
        distance = abs(iv[i] - iv[nearest]) / 2
        for other in range(first, stop):
            distance += abs(iv[i] - iv[other])
        if distance < least:
            median, least = iv[i], distance
    return median


@kernel
def _level_at(d1: float, deviation: float, place: Floats, level: Floats, noise: Floats) -> float:
    """Log volatility over the central one, at the strike that has this d1 under its own volatility."""
    lowest, highest = place[-1] - REACH, place[0] + REACH
    centre, height, slope, curvature = min(max(d1, lowest), highest), 0.0, 0.0, 0.0
    for _ in range(REFITS):
        gap = math.inf
        for i in range(len(place)):
            gap = min(gap, (place[i] - centre) ** 2)
        s0 = s1 = s2 = s3 = s4 = t0 = t1 = t2 = 0.0
        for i in range(len(place)):
            u = place[i] - centre
            miss = level[i] - height - u * (slope + u * curvature)
            weight = math.exp((gap - u * u) / (2 * BANDWIDTH**2)) / (noise[i] + miss * miss)
            s0, s1, s2 = s0 + weight, s1 + weight * u, s2 + weight * u * u
            s3, s4 = s3 + weight * u**3, s4 + weight * u**4
            weight *= level[i]
            t0, t1, t2 = t0 + weight, t1 + weight * u, t2 + weight * u * u

        # The normal equations, with the height eliminated.
        a, b, c = s2 - s1 * s1 / s0 + SLOPE_SCALE**-2, s3 - s1 * s2 / s0, s4 - s2 * s2 / s0 + CURVATURE_SCALE**-2
        p, q = t1 - s1 * t0 / s0, t2 - s2 * t0 / s0
        slope, curvature = (c * p - b * q) / (a * c - b * b), (a * q - b * p) / (a * c - b * b)
        height = (t0 - s1 * slope - s2 * curvature) / s0

        # The wanted strike depends on its own volatility, so the centre follows the fit.
        ratio = math.exp(height)
        step = min(max(d1 * ratio + deviation * (1 - ratio * ratio) / 2, lowest), highest) - centre
        step = min(max(step, -BANDWIDTH), BANDWIDTH)
        centre, height, slope = centre + step, height + step * (slope + step * curvature), slope + 2 * step * curvature
    return height
