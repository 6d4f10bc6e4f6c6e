"""The recipes as the formulas state them, with SciPy's interpolator and optimizers."""

import math

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.optimize import minimize
from scipy.stats import norm
from threadpoolctl import threadpool_limits

GRID = np.array([3 ** (i / 500) for i in range(-500, 501)])


def grid_prices(strikes, ivs, days, rate):
    tau = days / 365
    iv = PchipInterpolator(strikes, ivs)(np.clip(GRID, strikes[0], strikes[-1]))
    d1 = (-np.log(GRID) + (rate + iv**2 / 2) * tau) / (iv * np.sqrt(tau))
    d2 = d1 - iv * np.sqrt(tau)
    paid = GRID * np.exp(-rate * tau)
    return np.where(GRID < 1, paid * norm.cdf(-d2) - norm.cdf(-d1), norm.cdf(d1) - paid * norm.cdf(d2))


def moments(prices, days, rate):
    """Skewness, kurtosis, the gap in semivariance and the tail's threshold."""
    tau, x = days / 365, np.log(GRID)
    dk = np.concatenate([[GRID[1] - GRID[0]], (GRID[2:] - GRID[:-2]) / 2, [GRID[-1] - GRID[-2]]])
    h, g = prices * dk / GRID**2, np.exp(rate * tau)
    parts = 2 * (1 - x) * h
    v, w, y = parts.sum(), ((6 * x - 3 * x**2) * h).sum(), ((12 * x**2 - 4 * x**3) * h).sum()
    mu = g - 1 - g * (v / 2 + w / 6 + y / 24)
    var = g * v - mu**2
    return (
        (g * w - 3 * mu * g * v + 2 * mu**3) / var**1.5,
        (g * y - 4 * mu * g * w + 6 * g * mu**2 * v - 3 * mu**4) / var**2,
        g * (parts[GRID >= 1].sum() - parts[GRID < 1].sum()) / tau,
        1 - 2 * np.sqrt(g * v),
    )


def tail_loss(prices, threshold):
    """The best of a coarse grid of shapes and scales, polished by Nelder and Mead's method."""
    kept = (threshold >= GRID) & (prices > 0)
    k, q = GRID[kept], prices[kept]
    if len(k) < 2:
        return np.nan

    def loss(point):
        xi, beta = point[0], np.exp(point[1])
        with np.errstate(all="ignore"):
            return ((1 - q[-1] * np.maximum(1 + xi * (k[-1] - k) / beta, 0) ** (1 - 1 / xi) / q) ** 2).sum()

    scale = np.log(1 - threshold)
    starts = [(xi, scale + shift) for xi in np.arange(-0.61, 0.2, 0.04) for shift in np.arange(-2.5, 0, 0.1)]
    xi, log_beta = minimize(loss, min(starts, key=loss), method="Nelder-Mead", options={"xatol": 1e-7}).x
    return np.exp(log_beta) / (1 - xi)


def egarch_path(returns, level, alpha, gamma, beta):
    """The volatilities of demeaned returns, in the textbook's parameters."""
    path, h = [], level
    for value in returns.tolist():
        path.append(math.exp(h / 2))
        z = value / path[-1]
        h = level * (1 - beta) + beta * h + alpha * (abs(z) - math.sqrt(2 / math.pi)) + gamma * z
    return np.array(path)


def gaussian_loss(returns, volatility):
    return (np.log(volatility) + ((returns - returns.mean()) / volatility) ** 2 / 2).sum()


def egarch(returns, persistences=(0.05, 0.5, 0.9, 0.98)):
    def path(point):
        level, up, down, beta = point
        return egarch_path(returns - returns.mean(), level, (up + down) / 2, (up - down) / 2, beta)

    def loss(point):
        try:
            return gaussian_loss(returns, path(point))
        except (OverflowError, ZeroDivisionError):
            return 1e9

    level = np.log(returns.var())
    options = {"bounds": [(level - 3, level + 3), (0, 1), (0, 1), (0, 0.99)], "method": "L-BFGS-B", "tol": 1e-13}
    with threadpool_limits(1):
        fits = [minimize(loss, (level, 0.1, 0.1, beta), **options) for beta in persistences]
    return path(min(fits, key=lambda fit: fit.fun).x)


def simulated_returns(rng, days):
    """Fat-tailed daily returns whose volatility clusters."""
    returns, h = [], 0.0
    beta, alpha = rng.uniform(0.6, 0.97), rng.uniform(0.15, 0.4)
    for z in rng.standard_t(6, days) / math.sqrt(1.5):
        returns.append(0.02 * math.exp(h / 2) * z)
        h = beta * h + alpha * (abs(z) - 0.75 - 0.3 * z)
    return np.array(returns)


def random_smile(rng, days, deltas):
    """Strikes over the stock price, and volatilities, at deltas in percent."""
    d1 = norm.ppf(np.where(deltas > 0, deltas / 100, 1 + deltas / 100))
    shape = rng.uniform(-0.05, 0.2) * d1 + rng.uniform(0, 0.08) * d1**2 + rng.normal(0, 0.01, len(d1))
    iv = rng.uniform(0.12, 0.8) * np.exp(shape)
    deviation = iv * np.sqrt(days / 365)
    return np.exp(deviation * (deviation / 2 - d1)), iv
