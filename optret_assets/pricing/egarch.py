"""EGARCH(1,1) volatility (Nelson 1991), by Gaussian maximum likelihood.

Returns are first centred and scaled by their own mean and deviation. With z the return over its volatility, the
log variance h starts at `level` and then follows

    h' = level + persistence * (h - level) + up * (max(z, 0) - c) + down * (max(-z, 0) - c),

where c is the mean of max(z, 0). In the usual terms, up is alpha + gamma and down is alpha - gamma. Neither may be
negative: otherwise errors in h can feed on themselves, and a year's likelihood is full of spurious peaks.
"""

import math

import numpy as np

from optret_assets.pricing.arrays import Floats, Integers
from optret_assets.pricing.compiled import kernel
from optret_assets.pricing.newton import minimize

LEVEL, UP, DOWN, PERSISTENCE = range(4)
LOWER, UPPER = np.array([-3.0, 0.0, 0.0, 0.0]), np.array([3.0, 1.0, 1.0, 0.99])
# The likelihood often has one peak at low persistence and another at high. The highest that is reached wins.
STARTS = np.array([[0.0, 0.2, 0.2, 0.0], [0.0, 0.02, 0.02, 0.4], [0.0, 0.02, 0.02, 0.8], [0.0, 0.1, 0.1, 0.99]])
HALF_NORMAL_MEAN = 1 / math.sqrt(2 * math.pi)


def egarch_volatilities(bounds: Integers, returns: Floats) -> Floats:
    """Each return's volatility, given the returns before it. NaN for a series that is constant or has no fit.

    Series i owns `returns[bounds[i]:bounds[i + 1]]`, in order of time, and is not empty.
    """
    counts = np.diff(bounds)

    def own_mean(values: Floats) -> Floats:
        return np.repeat(np.add.reduceat(values, bounds[:-1]) / counts, counts)

    centred = returns - own_mean(returns)
    deviation = np.sqrt(own_mean(centred**2))
    scaled = centred / np.where(deviation > 1e-12, deviation, np.nan)
    log_variance = np.empty(len(returns))

    def likelihood(series: Integers, points: Floats) -> tuple[Floats, Floats, Floats]:
        results = np.zeros(len(points)), np.zeros(points.shape), np.zeros((len(points), 4, 4))
        _filter(bounds, scaled, series, points, log_variance, *results)
        return results

    every = np.arange(len(counts))
    starts = np.tile(STARTS, (len(counts), 1))
    points, loss = minimize(lambda problems, at: likelihood(problems // len(STARTS), at), starts, LOWER, UPPER)
    best = np.nan_to_num(loss, nan=np.inf).reshape(-1, len(STARTS)).argmin(axis=1)
    likelihood(every, points[every * len(STARTS) + best])
    return np.asarray(deviation * np.exp(log_variance / 2))


@kernel
def _filter(
    bounds: Integers,
    returns: Floats,
    series: Integers,
    points: Floats,
    log_variance: Floats,
    loss: Floats,
    gradient: Floats,
    hessian: Floats,
) -> None:
    """Set each series' log variances at its point, and add up minus the log likelihood and its derivatives."""
    # By the parameters: h's first and second derivatives, and the next h's and `carry`'s at a fixed h.
    first, second, direct, of_carry = np.empty(4), np.empty((4, 4)), np.empty(4), np.empty(4)
    for n in range(len(series)):
        level, up, down, persistence = points[n, LEVEL], points[n, UP], points[n, DOWN], points[n, PERSISTENCE]
        h = level
        first.fill(0.0)
        second.fill(0.0)
        first[LEVEL], direct[LEVEL], of_carry[LEVEL], of_carry[PERSISTENCE] = 1.0, 1 - persistence, 0.0, 1.0
        for day in range(bounds[series[n]], bounds[series[n] + 1]):
            log_variance[day] = h
            z = returns[day] * math.exp(-h / 2)
            rise, fall = max(z, 0.0), max(-z, 0.0)
            shock = up * rise + down * fall
            # The next h's derivative by this one.
            carry = persistence - shock / 2
            direct[UP], direct[DOWN], direct[PERSISTENCE] = rise - HALF_NORMAL_MEAN, fall - HALF_NORMAL_MEAN, h - level
            of_carry[UP], of_carry[DOWN] = -rise / 2, -fall / 2

            loss[n] += (h + z * z) / 2
            for i in range(4):
                for j in range(4):
                    both = first[i] * first[j]
                    hessian[n, i, j] += (z * z * both + (1 - z * z) * second[i, j]) / 2
                    crossed = of_carry[i] * first[j] + of_carry[j] * first[i]
                    second[i, j] = carry * second[i, j] + crossed + shock / 4 * both
            second[LEVEL, PERSISTENCE] -= 1
            second[PERSISTENCE, LEVEL] -= 1
            for i in range(4):
                gradient[n, i] += (1 - z * z) / 2 * first[i]
                first[i] = carry * first[i] + direct[i]
            h = level + persistence * (h - level) + shock - (up + down) * HALF_NORMAL_MEAN
