"""American values from a trinomial lattice that grows finer towards the quote date.

The lattice supplies only the early-exercise premium: it rolls the American option and its European twin back
together, so that most of its error cancels, and adds their difference to the closed form (Hull and White
1988).

It is built in stages, after the adaptive mesh of Figlewski and Gao (1999). Each stage covers the last three
quarters of the time that remains, then hands the middle of its nodes to a stage with half the spacing and a
quarter of the time step. An exercise boundary near the spot, or an ex-date tomorrow, thus meets a fine grid.

All amounts are present values. A call is carried net of a forward purchase at the strike. That leaves a put
with a different reward for exercise, whose value stays bounded at any volatility.
"""

import math
from typing import NamedTuple

import numpy as np

from optret_assets.pricing.arrays import Floats
from optret_assets.pricing.black_scholes import Valuation, european_valuation
from optret_assets.pricing.compiled import inner_kernel, kernel
from optret_assets.pricing.contract import SAME_TIME, Contract, discounted_strike, ex_dates_before

# Time steps from the quote date to a stage's horizon. This many resolve the kinks of a payoff or an ex-date.
MIN_STEPS = 64
# Exercising only at steps forgoes about a step's interest on the strike, so steps are added to keep it small.
MAX_INTEREST_PER_STEP = 1e-4
# The payoff's kink must smooth out before a call's last ex-date adds another beside it.
STEPS_BETWEEN_KINKS = 3
# The cost grows as steps ** 1.5; this bounds it for long-lived options.
MAX_STEPS = 512
# Standard deviations from the spot to either edge. One path in 100,000 gets that far.
REACH = 4.5
# Inner nodes come in blocks of this many pairs, which the compiler turns into vector instructions.
BLOCK = 8
# Each stage halves the band around the exercise boundary in which delta and gamma are blurred.
MIN_STAGES = 3
# A whole number of steps, give or take this much, is not rounded up.
STEP_ROUNDING = 1e-6


class Nodes(NamedTuple):
    """A number for each node, in pairs: `even[i]` is that of node 2i, and `odd[i]` that of node 2i + 1.

    A node's neighbours are then both in the other array, and a time step needs far fewer loads and shuffles.
    """

    even: Floats
    odd: Floats


class Lattice(NamedTuple):
    """The nodes of the current stage, and both options' values at them. Each stage overwrites the one before.

    At time t a node stands for a discounted risky stock price of `stock * exp(-variance * t / 2)`. The spot is the
    middle one of the odd nodes. `scratch` has room for a number per node, in their own order.
    """

    variance: float
    stock: Nodes
    american: Nodes
    european: Nodes
    scratch: Floats


@kernel
def american_valuation(contract: Contract, volatility: float) -> Valuation:
    """The option's value, delta and gamma when it may be exercised at any time."""
    now, steps = contract.years, _steps(contract)
    max_step = now / steps
    # This spacing matches the normal distribution's fourth moment as well as its second.
    spacing = math.sqrt(3 * volatility**2 * max_step)
    gone_ex = ex_dates_before(contract, now)
    lattice = _empty_lattice(volatility, steps)
    _set_prices(lattice.stock, contract.risky_spot, spacing)
    _set_payoffs(lattice, contract, contract.escrow[gone_ex])

    horizon, last_horizon = now, now / 4 ** (MIN_STAGES - 1)
    if gone_ex > 0:
        # The first ex-date needs a quarter of a stage before it, for its kink to smooth out.
        last_horizon = min(last_horizon, 4 * contract.ex_years[0] + SAME_TIME)
    while now > 0:
        stage_start = horizon / 4 if horizon > last_horizon else 0.0
        ex_date = contract.ex_years[gone_ex - 1] if gone_ex > 0 else 0.0
        then = max(stage_start, ex_date)
        _roll_back(lattice, contract, contract.escrow[gone_ex], now, then, max_step, spacing)
        now = then
        if ex_date > stage_start:
            gone_ex = ex_dates_before(contract, now)
            if contract.is_call:
                deferred = discounted_strike(contract, now) - discounted_strike(contract, contract.years)
                _exercise_once(lattice, lattice.american, contract.escrow[gone_ex] - deferred, 0.0)
        elif now > 0:
            horizon, max_step, spacing = now, max_step / 4, spacing / 2
            _set_prices(lattice.stock, contract.risky_spot, spacing)
            _refine(lattice.american, lattice.scratch)
            _refine(lattice.european, lattice.scratch)

    premium, twin = _premium(lattice), european_valuation(contract, volatility)
    return Valuation(twin.value + premium.value, twin.delta + premium.delta, twin.gamma + premium.gamma)


@kernel
def _steps(contract: Contract) -> float:
    """The number of time steps. It ignores the volatility, so that the value is continuous in that."""
    steps = max(abs(contract.rate) * contract.years / MAX_INTEREST_PER_STEP, MIN_STEPS)
    gone_ex = ex_dates_before(contract, contract.years)
    if contract.is_call and gone_ex > 0:
        last_leg = contract.years - contract.ex_years[gone_ex - 1]
        steps = max(steps, STEPS_BETWEEN_KINKS * contract.years / last_leg)
    return min(steps, MAX_STEPS)


@inner_kernel
def _empty_lattice(volatility: float, steps: float) -> Lattice:
    """Enough nodes to reach either edge at the spacing that goes with this many `steps`."""
    pairs = BLOCK * math.ceil(REACH * math.sqrt(steps / 3) / BLOCK) + 1
    return Lattice(volatility**2, _zeros(pairs), _zeros(pairs), _zeros(pairs), np.empty(2 * pairs))


@inner_kernel
def _zeros(pairs: int) -> Nodes:
    return Nodes(np.zeros(pairs), np.zeros(pairs))


@inner_kernel
def _set_prices(stock: Nodes, spot: float, spacing: float) -> None:
    """Make the prices `spacing` apart in logarithm, with `spot` in the middle."""
    pairs = len(stock.odd)
    price, ratio = spot * math.exp(-pairs * spacing), math.exp(spacing)
    for i in range(pairs):
        stock.even[i], stock.odd[i] = price, price * ratio
        price *= ratio * ratio


@inner_kernel
def _set_payoffs(lattice: Lattice, contract: Contract, last_dividend: float) -> None:
    """Give both options their values at expiry. `last_dividend` is what goes ex on that day."""
    if contract.is_call:
        lattice.american.even.fill(last_dividend)
        lattice.american.odd.fill(last_dividend)
    strike, shares = discounted_strike(contract, contract.years), math.exp(-lattice.variance * contract.years / 2)
    _exercise_once(lattice, lattice.american, strike, shares)
    _exercise_once(lattice, lattice.european, strike, shares)


@inner_kernel
def _roll_back(
    lattice: Lattice, contract: Contract, escrow: float, now: float, then: float, max_step: float, spacing: float
) -> None:
    """Take both options from `now` back to `then`, with no ex-date between, exercising wherever it pays."""
    variance, stock, american, european, _ = lattice
    steps = math.ceil((now - then) / max_step - STEP_ROUNDING)
    if steps == 0:
        return
    step = (now - then) / steps
    growth, interest = math.expm1(variance * step / 2), math.exp(contract.rate * step)
    # The chance of a move up, or down, that makes the discounted stock an exact martingale: about a sixth.
    move = growth / (2 * math.sinh(spacing / 2)) ** 2
    # A step leaves out the chance of staying, which saves a product at each node. All amounts swell by `scale`.
    odds, swelling, scale = move / (1 - 2 * move), 1 / (1 - 2 * move), 1.0

    strike, final_strike = discounted_strike(contract, now), discounted_strike(contract, contract.years)
    shares = 0.0 if contract.is_call else math.exp(-variance * now / 2)
    # The lowest and the highest node keep their values.
    last = len(stock.odd) - 1
    a_lowest, a_highest, e_lowest, e_highest = (
        american.even[0],
        american.odd[last],
        european.even[0],
        european.odd[last],
    )
    for _ in range(steps):
        # The update is in place, so the old value of the node below each pair is carried along.
        a_below, e_below = scale * a_lowest, scale * e_lowest
        scale *= swelling
        strike *= interest
        shares *= (1 + growth) * swelling
        cash = scale * (escrow + final_strike - strike if contract.is_call else strike - escrow)
        for i in range(last):
            odd, even, above = american.odd[i], american.even[i + 1], american.odd[i + 1]
            american.odd[i] = max(odd + odds * (a_below + even), cash - shares * stock.odd[i])
            american.even[i + 1] = max(even + odds * (odd + above), cash - shares * stock.even[i + 1])
            a_below = even
            odd, even, above = european.odd[i], european.even[i + 1], european.odd[i + 1]
            european.odd[i] = odd + odds * (e_below + even)
            european.even[i + 1] = even + odds * (odd + above)
            e_below = even
        american.odd[last], european.odd[last] = scale * a_highest, scale * e_highest
    _rescale(american, 1 / scale)
    _rescale(european, 1 / scale)


@inner_kernel
def _rescale(values: Nodes, factor: float) -> None:
    """Multiply all nodes but the lowest, which `_roll_back` does not write."""
    for i in range(len(values.odd) - 1):
        values.odd[i] *= factor
        values.even[i + 1] *= factor
    values.odd[-1] *= factor


@inner_kernel
def _exercise_once(lattice: Lattice, values: Nodes, cash: float, shares: float) -> None:
    """Offer a single chance to take `cash` in exchange for `shares` of the stock.

    That leaves a kink between two nodes, and an error that swings with its position. The Euler-Maclaurin
    formula gives the error as a second Bernoulli polynomial, and the two nodes share its correction.
    """
    stock, gain = lattice.stock, lattice.scratch
    for i in range(len(values.odd)):
        gain[2 * i] = even = cash - shares * stock.even[i] - values.even[i]
        gain[2 * i + 1] = odd = cash - shares * stock.odd[i] - values.odd[i]
        values.even[i] += max(even, 0.0)
        values.odd[i] += max(odd, 0.0)
    for j in range(1, len(gain) - 2):
        if (gain[j] > 0) != (gain[j + 1] > 0):
            position = gain[j] / (gain[j] - gain[j + 1])
            # Blending the slopes at both nodes keeps the value continuous as the kink passes one of them.
            slope = ((1 - position) * (gain[j + 1] - gain[j - 1]) + position * (gain[j + 2] - gain[j])) / 2
            correction = abs(slope) * (position**2 - position + 1 / 6) / 2
            odd_share = 1 - position if j % 2 else position
            values.odd[j // 2] += odd_share * correction
            values.even[(j + 1) // 2] += (1 - odd_share) * correction


@inner_kernel
def _refine(values: Nodes, coarse: Floats) -> None:
    """Spread the middle half of the nodes over the odd ones, and fill the even ones by cubic interpolation."""
    pairs = len(values.odd)
    for i in range(pairs):
        coarse[2 * i], coarse[2 * i + 1] = values.even[i], values.odd[i]
    middle = coarse[pairs // 2 - 1 :]
    for i in range(pairs):
        values.even[i] = (9 * (middle[i + 1] + middle[i + 2]) - middle[i] - middle[i + 3]) / 16
        values.odd[i] = middle[i + 2]


@inner_kernel
def _premium(lattice: Lattice) -> Valuation:
    """The early-exercise premium at the spot, with derivatives from the parabola through three nodes."""
    _, stock, american, european, _ = lattice
    i = len(stock.odd) // 2
    below = american.even[i] - european.even[i]
    here = american.odd[i] - european.odd[i]
    above = american.even[i + 1] - european.even[i + 1]
    down, up = stock.odd[i] - stock.even[i], stock.even[i + 1] - stock.odd[i]
    slope_down, slope_up = (here - below) / down, (above - here) / up
    delta = (up * slope_down + down * slope_up) / (down + up)
    return Valuation(here, delta, 2 * (slope_up - slope_down) / (down + up))
