"""The volatility at which an American option is worth its price."""

import math

from optret_assets.pricing.black_scholes import (
    MAX_DEVIATION,
    MIN_DEVIATION,
    Valuation,
    european_vega,
    european_volatility,
)
from optret_assets.pricing.compiled import kernel
from optret_assets.pricing.contract import Contract
from optret_assets.pricing.lattice import american_valuation

# The search stops at a step this small relative to the volatility: well inside the lattice's own error.
TOLERANCE = 5e-5
# Twice what bisection alone needs for that tolerance. A typical quote takes about three.
MAX_VALUATIONS = 40


@kernel
def american_volatility(contract: Contract, price: float, floor: float) -> tuple[float, Valuation]:
    """The implied volatility and the valuation there, for a `price` above the `floor`; NaN if none fits.

    The secant method runs inside a shrinking bracket. It works on the square root of the value above the
    floor, which is nearly linear in volatility even beside the exercise boundary.
    """
    low, high = MIN_DEVIATION / math.sqrt(contract.years), MAX_DEVIATION / math.sqrt(contract.years)
    # Early exercise only adds value, so the European volatility is an upper bound, and usually a close one.
    volatility = european_volatility(contract, price)
    if math.isnan(volatility):
        volatility = high
    target = math.sqrt(price - floor)
    last_volatility = last_miss = math.nan

    for attempt in range(MAX_VALUATIONS):
        valuation = american_valuation(contract, volatility)
        miss = math.sqrt(max(valuation.value - floor, 0.0)) - target
        if miss < 0:
            low = volatility
        else:
            high = volatility
        if attempt == 0:
            # Newton's step on the value itself, with the European vega standing in for the true one.
            slope = european_vega(contract, volatility) / (miss + 2 * target)
        else:
            slope = (miss - last_miss) / (volatility - last_volatility)
        step = -miss / slope
        if abs(step) < TOLERANCE * volatility:
            return volatility, valuation
        if low >= high:
            break
        last_volatility, last_miss = volatility, miss
        volatility = volatility + step if low < volatility + step < high else (low + high) / 2
    return math.nan, Valuation(math.nan, math.nan, math.nan)
