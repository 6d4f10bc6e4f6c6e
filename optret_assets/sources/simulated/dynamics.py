"""The true law of a stock's daily return: stochastic volatility, a leverage effect and jumps.

Volatility moves on a ladder of levels, at most one rung a day. With so few states, the law that draws the
paths (`draw_day`) also has an exact transform (`transforms`), from which fair prices follow.
These returns are in excess of the interest rate. Their mean is zero, so no hedge can earn a risk premium.
"""

import numpy as np
from scipy.special import ndtr

from optret_assets.pricing.arrays import Complexes, Floats, Integers

DAYS_PER_YEAR = 252

# Chosen so that implied volatilities and hedged returns are about as dispersed as in the paper's Table 1.
CENTRAL_VOLATILITY = 0.4
VOLATILITY_OF_VOLATILITY = 0.7
REVERSION_PER_YEAR = 1.5
LEVERAGE_CORRELATION = -0.4
JUMPS_PER_YEAR = 6
# A jump's mean and standard deviation, in units of that day's ordinary standard deviation.
JUMP_MEAN = -0.6
JUMP_DEVIATION = 2.5
# The shares of variance that all stocks have in common. They leave each stock's own law unchanged.
COMMON_RETURN_SHARE = 0.25
COMMON_VOLATILITY_SHARE = 0.1
# The monthly chance that a stock is bought out at its next close. That ends its options at their payoff, so
# fair prices allow for it.
BUYOUT_CHANCE = 0.0015

RUNG = 0.06
LOG_LEVELS = RUNG * np.arange(-18, 19)
VOLATILITIES = CENTRAL_VOLATILITY * np.exp(LOG_LEVELS)
VOLATILITY_SCORES = LOG_LEVELS * np.sqrt(2 * REVERSION_PER_YEAR) / VOLATILITY_OF_VOLATILITY
"""Each rung's distance from the central one, in long-run standard deviations."""

_DAILY_DEVIATION = VOLATILITIES / np.sqrt(DAYS_PER_YEAR)
_JUMP_CHANCE = JUMPS_PER_YEAR / DAYS_PER_YEAR
_MOVE_CHANCE = VOLATILITY_OF_VOLATILITY**2 / DAYS_PER_YEAR / RUNG**2
_PULL = REVERSION_PER_YEAR * LOG_LEVELS / DAYS_PER_YEAR / RUNG
_UP_CHANCE = np.append((_MOVE_CHANCE - _PULL[:-1]) / 2, 0.0)
_DOWN_CHANCE = np.append(0.0, (_MOVE_CHANCE + _PULL[1:]) / 2)
_SHOCK_PER_MOVE = LEVERAGE_CORRELATION / np.sqrt(_MOVE_CHANCE)
_SHOCK_PER_NORMAL = np.sqrt(1 - LEVERAGE_CORRELATION**2)


def _driftless_transforms(powers: Complexes) -> Complexes:
    scaled = _DAILY_DEVIATION[:, None] * powers
    diffusion = np.exp((_SHOCK_PER_NORMAL * scaled) ** 2 / 2)
    jump = 1 + _JUMP_CHANCE * np.expm1(JUMP_MEAN * scaled + (JUMP_DEVIATION * scaled) ** 2 / 2)
    chances = {-1: _DOWN_CHANCE, 0: 1 - _DOWN_CHANCE - _UP_CHANCE, 1: _UP_CHANCE}
    moves = [chance[:, None] * np.exp(move * _SHOCK_PER_MOVE * scaled) for move, chance in chances.items()]
    return np.asarray(np.stack(moves) * diffusion * jump)


_DRIFT = -np.log(_driftless_transforms(np.ones(1, dtype=complex)).sum(axis=0).real[:, 0])


def transforms(powers: Complexes) -> Complexes:
    """The mean of a day's gross return to each power, split by the day's move: down, none, up.

    The axes are move, rung and power.
    """
    return np.asarray(_driftless_transforms(powers) * np.exp(_DRIFT[:, None] * powers))


def portfolio_volatility(weights: Floats, rungs: Integers) -> Floats:
    """The yearly volatility of each row's portfolio, but for the little that common moves of volatility add."""
    exposure = weights * VOLATILITIES[rungs]
    common = _SHOCK_PER_NORMAL**2 * COMMON_RETURN_SHARE
    own = 1 + _JUMP_CHANCE * (JUMP_MEAN**2 + JUMP_DEVIATION**2) - common
    return np.asarray(np.sqrt(common * exposure.sum(axis=1) ** 2 + own * (exposure**2).sum(axis=1)))


def draw_rungs(rng: np.random.Generator, count: int) -> Integers:
    """Volatility rungs from their long-run distribution."""
    weights = np.append(1.0, np.cumprod(_UP_CHANCE[:-1] / _DOWN_CHANCE[1:]))
    return rng.choice(len(weights), size=count, p=weights / weights.sum())


def _correlated_normals(rng: np.random.Generator, count: int, common_share: float) -> Floats:
    common, own = rng.standard_normal(), rng.standard_normal(count)
    return np.asarray(np.sqrt(common_share) * common + np.sqrt(1 - common_share) * own)


def draw_day(rng: np.random.Generator, rungs: Integers) -> tuple[Floats, Integers]:
    """One day for each stock: its log return, and its rung at the close."""
    count = len(rungs)
    quantile = ndtr(_correlated_normals(rng, count, COMMON_VOLATILITY_SHARE))
    move = (quantile > 1 - _UP_CHANCE[rungs]).astype(np.int64) - (quantile < _DOWN_CHANCE[rungs])
    diffusion = _SHOCK_PER_NORMAL * _correlated_normals(rng, count, COMMON_RETURN_SHARE)
    jump = (rng.random(count) < _JUMP_CHANCE) * rng.normal(JUMP_MEAN, JUMP_DEVIATION, count)
    shock = _SHOCK_PER_MOVE * move + diffusion + jump
    return _DRIFT[rungs] + _DAILY_DEVIATION[rungs] * shock, rungs + move
