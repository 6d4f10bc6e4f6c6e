"""The tail loss measure: a generalized Pareto tail, fitted to the prices of far puts.

With shape xi and scale beta, a put whose strike lies d below the tail's first costs
(1 + xi * d / beta) ** (1 - 1 / xi) times as much, and nothing where the base is negative. The fit works with
decay = (1 - xi) / beta and bend = xi / beta. That ratio is then exp(-decay * log(1 + bend * d) / bend), which is
smooth through xi = 0, and the measure is 1 / decay.
"""

import math

import numpy as np

from optret_assets.pricing.arrays import Floats, Integers
from optret_assets.pricing.compiled import kernel
from optret_assets.pricing.newton import minimize

# A smaller price has lost digits to underflow.
MIN_PRICE = 1e-290
# Decay and bend, in units of the decay between the tail's first two puts. A relative error is bounded only where
# the model is too cheap, so the search starts from a tail that is thinner than any smile gives.
START = (1.0, -0.3)
LOWER, UPPER = np.array([1e-3, -np.inf]), np.array([np.inf, np.inf])


def tail_losses(strikes: Floats, prices: Floats, threshold: Floats) -> Floats:
    """For each row of put prices, beta / (1 - xi) of the tail at or below its threshold. `strikes` must rise.

    NaN with fewer than two puts in the tail, if the fit fails, or unless xi < 1 and beta > 0.
    """
    losses = np.full(len(prices), np.nan)
    first = (strikes <= threshold[:, None]).sum(axis=1) - 1
    rows = np.arange(len(prices))
    top, second = prices[rows, first], prices[rows, first - 1]
    rows = rows[(first >= 1) & (top > second) & (second > MIN_PRICE)]
    first, logs = first[rows], np.log(np.where(prices[rows] > MIN_PRICE, prices[rows], np.nan))
    unit = np.log(top[rows] / second[rows]) / (strikes[first] - strikes[first - 1])

    def objective(problems: Integers, points: Floats) -> tuple[Floats, Floats, Floats]:
        results = np.zeros(len(points)), np.zeros(points.shape), np.zeros((len(points), 2, 2))
        _squared_errors(strikes, logs, first, unit, problems, points, *results)
        return results

    decay, bend = minimize(objective, np.tile(START, (len(rows), 1)), LOWER, UPPER)[0].T
    losses[rows] = np.where((decay > LOWER[0]) & (decay + bend > 0), 1 / (decay * unit), np.nan)
    return losses


@kernel
def _squared_errors(
    strikes: Floats,
    logs: Floats,
    first: Integers,
    unit: Floats,
    problems: Integers,
    points: Floats,
    loss: Floats,
    gradient: Floats,
    hessian: Floats,
) -> None:
    """Add up (1 - model / price) ** 2 - 1, so that a put beyond the end of the model's tail adds nothing."""
    for n in range(len(problems)):
        row, decay, bend = problems[n], points[n, 0], points[n, 1]
        top = first[row]
        for i in range(top - 1, -1, -1):
            distance = (strikes[top] - strikes[i]) * unit[row]
            if bend * distance <= -1 or math.isnan(logs[row, i]):
                break
            bent, by_bend, by_bend_twice = _bent(distance, bend)
            ratio = math.exp(logs[row, top] - logs[row, i] - decay * bent)
            # The error's first two derivatives by minus the log of the ratio.
            slope, curvature = 2 * ratio * (1 - ratio), 2 * ratio * (2 * ratio - 1)
            loss[n] += ratio * (ratio - 2)
            gradient[n, 0] += slope * bent
            gradient[n, 1] += slope * decay * by_bend
            hessian[n, 0, 0] += curvature * bent * bent
            hessian[n, 1, 0] += (curvature * bent * decay + slope) * by_bend
            hessian[n, 1, 1] += (curvature * decay * by_bend * by_bend + slope * by_bend_twice) * decay
        hessian[n, 0, 1] = hessian[n, 1, 0]


@kernel
def _bent(distance: float, bend: float) -> tuple[float, float, float]:
    """log(1 + bend * distance) / bend, and its first two derivatives by the bend."""
    x = bend * distance
    if abs(x) < 1e-4:
        return distance * (1 - x / 2 + x * x / 3), distance**2 * (2 * x / 3 - 1 / 2), distance**3 * (2 / 3 - 3 * x / 2)
    value, shrunk = math.log1p(x) / bend, distance / (1 + x)
    slope = (shrunk - value) / bend
    return value, slope, -(shrunk * shrunk + 2 * slope) / bend
