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
from optret_assets.pricing.compiled import kernel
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
# Inner nodes come in blocks of this many, which the compiler turns into vector instructions.
BLOCK = 16
# Each stage halves the band around the exercise boundary in which delta and gamma are blurred.
MIN_STAGES = 3
# A whole number of steps, give or take this much, is not rounded up.
STEP_ROUNDING = 1e-6


class Lattice(NamedTuple):
    """The nodes of one stage, `spacing` apart in logarithm, and both options' values at them.

    At time t a node stands for a discounted risky stock price of `stock * exp(-variance * t / 2)`.
    """

    variance: float
    max_step: float
    spacing: float
    stock: Floats
    american: Floats
    european: Floats


@kernel
def american_valuation(contract: Contract, volatility: float) -> Valuation:
    """The option's value, delta and gamma when it may be exercised at any time."""
    now = contract.years
    gone_ex = ex_dates_before(contract, now)
    lattice = _at_expiry(contract, volatility, contract.escrow[gone_ex])

    horizon, last_horizon = now, now / 4 ** (MIN_STAGES - 1)
    if gone_ex > 0:
        # The first ex-date needs a quarter of a stage before it, for its kink to smooth out.
        last_horizon = min(last_horizon, 4 * contract.ex_years[0] + SAME_TIME)
    while now > 0:
        stage_start = horizon / 4 if horizon > last_horizon else 0.0
        ex_date = contract.ex_years[gone_ex - 1] if gone_ex > 0 else 0.0
        then = max(stage_start, ex_date)
        _roll_back(lattice, contract, contract.escrow[gone_ex], now, then)
        now = then
        if ex_date > stage_start:
            gone_ex = ex_dates_before(contract, now)
            if contract.is_call:
                deferred = discounted_strike(contract, now) - discounted_strike(contract, contract.years)
                _exercise_once(lattice.american, lattice.stock, contract.escrow[gone_ex] - deferred, 0.0)
        elif now > 0:
            horizon, lattice = now, _next_stage(lattice, contract.risky_spot)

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


@kernel
def _at_expiry(contract: Contract, volatility: float, last_dividend: float) -> Lattice:
    """The coarsest stage, holding the payoffs. `last_dividend` is what goes ex on the expiry day."""
    steps = _steps(contract)
    variance, max_step = volatility**2, contract.years / steps
    # This spacing matches the normal distribution's fourth moment as well as its second.
    spacing = math.sqrt(3 * variance * max_step)
    nodes = BLOCK * math.ceil(2 * REACH * math.sqrt(steps / 3) / BLOCK) + 2

    stock = _stock_prices(contract.risky_spot, spacing, nodes)
    american, european = np.empty(nodes), np.zeros(nodes)
    american.fill(last_dividend if contract.is_call else 0.0)
    strike, shares = discounted_strike(contract, contract.years), math.exp(-variance * contract.years / 2)
    _exercise_once(american, stock, strike, shares)
    _exercise_once(european, stock, strike, shares)
    return Lattice(variance, max_step, spacing, stock, american, european)


@kernel
def _next_stage(lattice: Lattice, spot: float) -> Lattice:
    """The middle half of the lattice, at half the spacing."""
    spacing = lattice.spacing / 2
    stock = _stock_prices(spot, spacing, len(lattice.stock))
    american, european = _refine(lattice.american), _refine(lattice.european)
    return Lattice(lattice.variance, lattice.max_step / 4, spacing, stock, american, european)


@kernel
def _roll_back(lattice: Lattice, contract: Contract, escrow: float, now: float, then: float) -> None:
    """Take both options from `now` back to `then`, with no ex-date between, exercising wherever it pays."""
    variance, max_step, spacing, stock, american, european = lattice
    steps = math.ceil((now - then) / max_step - STEP_ROUNDING)
    if steps == 0:
        return
    step = (now - then) / steps
    growth, interest = math.expm1(variance * step / 2), math.exp(contract.rate * step)
    # The chance of a move up, or down, that makes the discounted stock an exact martingale: about a sixth.
    move = growth / (2 * math.sinh(spacing / 2)) ** 2
    stay = 1 - 2 * move

    strike, final_strike = discounted_strike(contract, now), discounted_strike(contract, contract.years)
    shares = 0.0 if contract.is_call else math.exp(-variance * now / 2)
    for _ in range(steps):
        strike *= interest
        shares *= 1 + growth
        cash = escrow + final_strike - strike if contract.is_call else strike - escrow
        # The update is in place, so the old values of the node below and the node itself are carried along.
        a_below, a_here, e_below, e_here = american[0], american[1], european[0], european[1]
        for j in range(1, len(stock) - 1):
            a_above, e_above = american[j + 1], european[j + 1]
            american[j] = max(move * (a_below + a_above) + stay * a_here, cash - shares * stock[j])
            european[j] = move * (e_below + e_above) + stay * e_here
            a_below, a_here, e_below, e_here = a_here, a_above, e_here, e_above


@kernel
def _exercise_once(values: Floats, stock: Floats, cash: float, shares: float) -> None:
    """Offer a single chance to take `cash` in exchange for `shares` of the stock.

    That leaves a kink between two nodes, and an error that swings with its position. The Euler-Maclaurin
    formula gives the error as a second Bernoulli polynomial, and the two nodes share its correction.
    """
    gain = np.empty(len(values))
    for j in range(len(values)):
        gain[j] = cash - shares * stock[j] - values[j]
        values[j] += max(gain[j], 0.0)
    for j in range(1, len(values) - 2):
        if (gain[j] > 0) != (gain[j + 1] > 0):
            position = gain[j] / (gain[j] - gain[j + 1])
            # Blending the slopes at both nodes keeps the value continuous as the kink passes one of them.
            slope = ((1 - position) * (gain[j + 1] - gain[j - 1]) + position * (gain[j + 2] - gain[j])) / 2
            correction = abs(slope) * (position**2 - position + 1 / 6) / 2
            values[j] += (1 - position) * correction
            values[j + 1] += position * correction


@kernel
def _premium(lattice: Lattice) -> Valuation:
    """The early-exercise premium at the spot, with derivatives from the parabola through three nodes."""
    _, _, _, stock, american, european = lattice
    j = len(stock) // 2
    below = american[j - 1] - european[j - 1]
    here = american[j] - european[j]
    above = american[j + 1] - european[j + 1]
    down, up = stock[j] - stock[j - 1], stock[j + 1] - stock[j]
    slope_down, slope_up = (here - below) / down, (above - here) / up
    delta = (up * slope_down + down * slope_up) / (down + up)
    return Valuation(here, delta, 2 * (slope_up - slope_down) / (down + up))


@kernel
def _stock_prices(spot: float, spacing: float, nodes: int) -> Floats:
    """Prices that are `spacing` apart in logarithm, with `spot` at index `nodes // 2`."""
    stock = np.empty(nodes)
    price, ratio = spot * math.exp(-(nodes // 2) * spacing), math.exp(spacing)
    for j in range(nodes):
        stock[j] = price
        price *= ratio
    return stock


@kernel
def _refine(coarse: Floats) -> Floats:
    """The middle half of `coarse`, with midpoints added by cubic interpolation."""
    fine = np.empty(len(coarse))
    for j in range(len(fine)):
        i, is_midpoint = divmod(len(fine) // 2 + j, 2)
        midpoint = (9 * (coarse[i] + coarse[i + 1]) - coarse[i - 1] - coarse[i + 2]) / 16
        fine[j] = midpoint if is_midpoint else coarse[i]
    return fine
