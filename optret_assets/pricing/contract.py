"""An American option under the escrowed dividend model, and what it is worth without volatility.

The stock is the sum of a riskless escrow, which pays the dividends that go ex by the expiry, and a risky
remainder, which is lognormal. Exercise trades the strike for both parts.
"""

import math
from typing import NamedTuple

import numpy as np

from optret_assets.pricing.arrays import Floats
from optret_assets.pricing.compiled import kernel

# Times that differ by less than this many years (0.03 seconds) differ only by rounding.
SAME_TIME = 1e-9


class Contract(NamedTuple):
    """Everything that values an option except its volatility. Times are in years from the quote."""

    is_call: bool
    risky_spot: float
    strike: float
    years: float
    rate: float
    ex_years: Floats
    # escrow[i] is the present value of the dividends from the i-th on, so the last item is zero.
    escrow: Floats


@kernel
def escrowed_contract(
    is_call: bool, spot: float, strike: float, years: float, rate: float, ex_years: Floats, amount: Floats
) -> Contract:
    """The contract whose escrow holds the dividends that go ex by the expiry, that day included.

    Its risky spot is NaN if those dividends are out of order, in the past, negative or unknown.
    """
    count = 0
    while count < len(ex_years) and not ex_years[count] > years + SAME_TIME:
        count += 1
    escrow = np.zeros(count + 1)
    for i in range(count - 1, -1, -1):
        escrow[i] = escrow[i + 1] + amount[i] * math.exp(-rate * ex_years[i])
        if not (amount[i] >= 0 and ex_years[i] > 0 and (i == 0 or ex_years[i] >= ex_years[i - 1])):
            spot = math.nan
    return Contract(is_call, spot - escrow[0], strike, years, rate, ex_years[:count], escrow)


@kernel
def discounted_strike(contract: Contract, years: float) -> float:
    """The present value of the strike, paid after `years`."""
    return contract.strike * math.exp(-contract.rate * years)


@kernel
def ex_dates_before(contract: Contract, years: float) -> int:
    """How many dividends go ex strictly before `years`."""
    count = len(contract.ex_years)
    while count > 0 and contract.ex_years[count - 1] >= years - SAME_TIME:
        count -= 1
    return count


@kernel
def may_exercise_early(contract: Contract) -> bool:
    """Whether the option can be worth more than its European twin (Merton 1973)."""
    if contract.is_call:
        return contract.rate < 0 or contract.escrow[0] > 0
    return contract.rate > 0


@kernel
def european_floor(contract: Contract) -> float:
    """The no-arbitrage floor of its European twin, which may lie below the intrinsic value."""
    gain = contract.risky_spot - discounted_strike(contract, contract.years)
    return max(gain if contract.is_call else -gain, 0.0)


@kernel
def floor_value(contract: Contract) -> float:
    """The no-arbitrage floor: the present value of exercising on the best date fixed in advance."""
    sign = 1.0 if contract.is_call else -1.0
    best, opens = 0.0, 0.0
    for i in range(len(contract.escrow)):
        closes = contract.ex_years[i] if i < len(contract.ex_years) else contract.years
        stock = contract.risky_spot + contract.escrow[i]
        # Between ex-dates only the discount on the strike moves, so the best date is at one end.
        for years in (opens, closes):
            best = max(best, sign * (stock - discounted_strike(contract, years)))
        opens = closes
    return best
