"""Black-Scholes over arrays, for European options on a stock without dividends."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize.elementwise import find_root

from optret_assets.pricing.black_scholes import european_values

Array = NDArray[Any]
VOLATILITIES = (1e-4, 20.0)


def intrinsic(is_call: Array, spot: Array, strike: Array) -> Array:
    """What exercise pays."""
    return np.maximum(np.where(is_call, spot - strike, strike - spot), 0.0)


def black_scholes(
    volatility: Array | float, is_call: Array, spot: Array, strike: Array, years: Array, rate: Array
) -> Array:
    """At expiry, or without volatility, it is the intrinsic value on the discounted strike."""
    deviation = np.maximum(volatility * np.sqrt(years), 1e-12)
    return european_values(np.where(is_call, 1.0, -1.0), spot, strike * np.exp(-rate * years), deviation)


def implied_volatility(price: Array, *terms: Array) -> Array:
    """`terms` are those of `black_scholes`. A price beyond what any volatility gives gets the nearer limit."""
    low, high = VOLATILITIES
    root = find_root(lambda x, target, *own: black_scholes(x, *own) - target, VOLATILITIES, args=(price, *terms)).x
    return np.select([price <= black_scholes(low, *terms), price >= black_scholes(high, *terms)], [low, high], root)
