"""Implied volatilities and Greeks of American and European options, for whole columns of quotes."""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from optret_assets.pricing.arrays import Floats
from optret_assets.pricing.black_scholes import european_valuation, european_vega, european_volatility
from optret_assets.pricing.compiled import kernel
from optret_assets.pricing.contract import (
    SAME_TIME,
    Contract,
    escrowed_contract,
    european_floor,
    floor_value,
    may_exercise_early,
)
from optret_assets.pricing.implied import american_volatility
from optret_assets.pricing.lattice import american_valuation

# A price within this share of the strike from its floor is on it: 110.10 - 100 is not 10.10 in binary.
FLOOR_TOLERANCE = 1e-10
# The relative change in volatility that measures vega: wide enough to step over the lattice's ripples.
VEGA_BUMP = 0.02

UNSOLVED = (math.nan,) * 5

Item = TypeVar("Item", bound=np.generic)


@dataclass(frozen=True)
class Dividends:
    """Cash dividends per share. Quote i owns the items `start[i]:stop[i]` of `years` and `amount`.

    Ranges may be shared between quotes and may run past the expiry. `years` counts from the quote date to
    the ex-date, and is positive and ascending within a range. One going ex on the expiry day counts.
    """

    start: NDArray[np.int64]
    stop: NDArray[np.int64]
    years: NDArray[np.float64]
    amount: NDArray[np.float64]


class Greeks(NamedTuple):
    """Columns in OptionMetrics' units: `iv` a decimal, `vega` per 1.00 of volatility, `theta` per year."""

    iv: NDArray[np.float64]
    delta: NDArray[np.float64]
    gamma: NDArray[np.float64]
    vega: NDArray[np.float64]
    theta: NDArray[np.float64]


def implied_greeks(
    *,
    price: ArrayLike,
    spot: ArrayLike,
    strike: ArrayLike,
    years: ArrayLike,
    rate: ArrayLike,
    is_call: ArrayLike,
    is_european: ArrayLike = False,
    dividends: Dividends | None = None,
) -> Greeks:
    """The volatility that each price implies under the escrowed dividend model, and the Greeks there.

    Arguments are columns of one length, or scalars that stand for a column. `years` is calendar days over
    365 and `rate` is continuously compounded. Each row's result depends on that row alone.

    All five outputs are NaN where no volatility fits: the price is at or outside its no-arbitrage bounds,
    an input is missing or out of range, or the dividends are worth the whole stock. Only columns or dividend
    ranges that do not line up raise ValueError.
    """
    *numbers, calls, european = np.broadcast_arrays(
        *(_column(values, np.float64) for values in (price, spot, strike, years, rate)),
        _column(is_call, np.bool_),
        _column(is_european, np.bool_),
    )
    if calls.ndim != 1:
        raise ValueError(f"Quotes must be one-dimensional columns, not of shape {calls.shape}.")
    if dividends is None:
        nowhere = np.zeros(len(calls), np.int64)
        dividends = Dividends(nowhere, nowhere, np.empty(0), np.empty(0))
    start, stop = _column(dividends.start, np.int64), _column(dividends.stop, np.int64)
    ex_years, amount = _column(dividends.years, np.float64), _column(dividends.amount, np.float64)
    if start.shape != calls.shape or stop.shape != calls.shape or ex_years.shape != amount.shape:
        raise ValueError("Dividends need one start and stop per quote, and one amount per ex-date.")
    if np.any((start < 0) | (start > stop) | (stop > len(amount))):
        raise ValueError(f"Dividend ranges must satisfy 0 <= start <= stop <= {len(amount)}.")

    results = np.empty((len(Greeks._fields), len(calls)))
    _solve_rows(np.column_stack(numbers), calls.copy(), european.copy(), start, stop, ex_years, amount, results)
    return Greeks(*results)


def _column(values: ArrayLike, dtype: type[Item]) -> NDArray[Item]:
    """A writable, contiguous copy, since Numba compiles afresh for each other kind of array."""
    return np.array(values, dtype=dtype, ndmin=1)


@kernel
def _solve_rows(
    numbers: Floats,
    is_call: NDArray[np.bool_],
    is_european: NDArray[np.bool_],
    start: NDArray[np.int64],
    stop: NDArray[np.int64],
    ex_years: Floats,
    amount: Floats,
    results: Floats,
) -> None:
    for row in range(len(numbers)):
        price, spot, strike, years, rate = numbers[row]
        own = slice(start[row], stop[row])
        contract = escrowed_contract(is_call[row], spot, strike, years, rate, ex_years[own], amount[own])
        for field, result in enumerate(_solve(contract, price, is_european[row])):
            results[field, row] = result


@kernel
def _solve(contract: Contract, price: float, is_european: bool) -> tuple[float, ...]:
    """One quote's implied volatility, delta, gamma, vega and theta."""
    for size in (price, contract.risky_spot, contract.strike, contract.years - SAME_TIME):
        if not 0 < size < math.inf:
            return UNSOLVED
    floor = european_floor(contract) if is_european else floor_value(contract)
    if not (math.isfinite(contract.rate) and price > floor + FLOOR_TOLERANCE * contract.strike):
        return UNSOLVED

    if not is_european and may_exercise_early(contract):
        iv, valuation = american_volatility(contract, price, floor)
        if math.isnan(iv):
            return UNSOLVED
        bump = VEGA_BUMP * iv
        rise = american_valuation(contract, iv + bump).value - american_valuation(contract, iv - bump).value
        vega = rise / (2 * bump)
    else:
        iv = european_volatility(contract, price)
        valuation, vega = european_valuation(contract, iv), european_vega(contract, iv)

    # Rounding and interpolation must not carry a Greek past its bound.
    delta = min(max(valuation.delta, 0.0), 1.0) if contract.is_call else min(max(valuation.delta, -1.0), 0.0)
    gamma, vega = max(valuation.gamma, 0.0), max(vega, 0.0)
    # The Black-Scholes equation holds wherever the option is worth keeping. Only the risky part diffuses.
    spot = contract.risky_spot + contract.escrow[0]
    theta = contract.rate * (price - delta * spot) - gamma * (iv * contract.risky_spot) ** 2 / 2
    if not math.isfinite(iv + delta + gamma + vega + theta):
        return UNSOLVED
    return iv, delta, gamma, vega, theta
