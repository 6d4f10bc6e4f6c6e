"""European values and implied volatilities in closed form (Black and Scholes 1973)."""

import math
from typing import NamedTuple

import numpy as np

from optret_assets.pricing.arrays import Floats
from optret_assets.pricing.compiled import kernel
from optret_assets.pricing.contract import Contract, discounted_strike

# The range of volatility * sqrt(years) that is searched. Even at the money, a price below it has a time value
# under 0.0004% of the stock. Its top is a volatility of 560% for two years.
MIN_DEVIATION = 1e-5
MAX_DEVIATION = 8.0

# Halley's method triples its digits each step, so the step after one this small would be rounding noise.
HALLEY_TOLERANCE = 1e-5
# More than bisection alone needs to reach that tolerance.
MAX_HALLEY_STEPS = 60


class Valuation(NamedTuple):
    """A value, and its first two derivatives by the stock price."""

    value: float
    delta: float
    gamma: float


@kernel
def european_valuation(contract: Contract, volatility: float) -> Valuation:
    """The option's value, delta and gamma if it could be exercised at expiry only."""
    sign = 1.0 if contract.is_call else -1.0
    spot, strike = contract.risky_spot, discounted_strike(contract, contract.years)
    deviation = volatility * math.sqrt(contract.years)
    d1 = _d1(spot, strike, deviation)
    return Valuation(
        _value(sign, spot, strike, deviation),
        sign * _normal_cdf(sign * d1),
        _normal_pdf(d1) / (spot * deviation),
    )


@kernel
def european_vega(contract: Contract, volatility: float) -> float:
    """The European value's derivative by volatility, per 1.00."""
    root_years = math.sqrt(contract.years)
    d1 = _d1(contract.risky_spot, discounted_strike(contract, contract.years), volatility * root_years)
    return contract.risky_spot * _normal_pdf(d1) * root_years


@kernel
def european_volatility(contract: Contract, price: float) -> float:
    """The volatility at which the European value is `price`; NaN if there is none in the searched range."""
    spot, strike = contract.risky_spot, discounted_strike(contract, contract.years)
    time_value = price - max(spot - strike if contract.is_call else strike - spot, 0.0)
    # By put-call parity the time value is the price of whichever option is out of the money. Its logarithm
    # is concave in volatility and stays well scaled far from the money, which suits Halley's method.
    sign = 1.0 if spot < strike else -1.0
    low, high = MIN_DEVIATION, MAX_DEVIATION
    if not _value(sign, spot, strike, low) < time_value < _value(sign, spot, strike, high):
        return math.nan

    # Start from the sum of the limits at the money and far from it.
    scaled = time_value / math.sqrt(spot * strike)
    deviation = scaled * math.sqrt(2 * math.pi) + abs(math.log(spot / strike)) / math.sqrt(-2 * math.log(scaled))
    for _ in range(MAX_HALLEY_STEPS):
        if not low < deviation < high:
            deviation = math.sqrt(low * high)
        value = _value(sign, spot, strike, deviation)
        if value < time_value:
            low = deviation
        else:
            high = deviation
        d1 = _d1(spot, strike, deviation)
        slope = spot * _normal_pdf(d1) / value
        step = math.log(time_value / value) / slope
        # Halley's correction of Newton's step is limited, since far from the root it could even turn the step round.
        bend = d1 * (d1 - deviation) / deviation - slope
        step /= min(max(1 + step * bend / 2, 0.5), 2.0)
        deviation += step
        if abs(step) < HALLEY_TOLERANCE * deviation:
            return deviation / math.sqrt(contract.years)
    return math.nan


def european_values(sign: Floats, spot: Floats | float, discounted_strike: Floats, deviation: Floats) -> Floats:
    """Of calls (`sign` 1) and puts (-1), over arrays that broadcast. `deviation` is volatility * sqrt(years)."""
    terms = np.broadcast_arrays(sign, spot, discounted_strike, deviation)
    return _values(*(np.array(term, np.float64).ravel() for term in terms)).reshape(terms[0].shape)


@kernel
def _values(sign: Floats, spot: Floats, strike: Floats, deviation: Floats) -> Floats:
    values = np.empty(len(sign))
    for place in range(len(sign)):
        values[place] = _value(sign[place], spot[place], strike[place], deviation[place])
    return values


@kernel
def _value(sign: float, spot: float, strike: float, deviation: float) -> float:
    """A call (`sign` 1) or put (-1), given the discounted strike and volatility * sqrt(years)."""
    d1 = _d1(spot, strike, deviation)
    return sign * (spot * _normal_cdf(sign * d1) - strike * _normal_cdf(sign * (d1 - deviation)))


@kernel
def _d1(spot: float, strike: float, deviation: float) -> float:
    return math.log(spot / strike) / deviation + deviation / 2


@kernel
def _normal_cdf(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2


@kernel
def _normal_pdf(x: float) -> float:
    return math.exp(-x * x / 2) / math.sqrt(2 * math.pi)
