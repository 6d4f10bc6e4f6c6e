"""What a smile says of the return's distribution: the contracts of Bakshi, Kapadia and Madan (2003).

Strikes and prices are shares of the stock price.
"""

import numpy as np

from optret_assets.pricing.arrays import Floats, Integers
from optret_assets.pricing.black_scholes import european_values
from optret_assets.pricing.pchip import interpolate_curves

STRIKES = 3.0 ** (np.arange(-500, 501) / 500)
IS_PUT = STRIKES < 1

_LOGS = np.log(STRIKES)
_HOLDINGS = np.gradient(STRIKES) / STRIKES**2
# How many of each option make up the contracts that pay the log return's square, cube and fourth power.
CONTRACTS = {
    "put_square": 2 * (1 - _LOGS) * _HOLDINGS * IS_PUT,
    "call_square": 2 * (1 - _LOGS) * _HOLDINGS * ~IS_PUT,
    "third_power": (6 * _LOGS - 3 * _LOGS**2) * _HOLDINGS,
    "fourth_power": (12 * _LOGS**2 - 4 * _LOGS**3) * _HOLDINGS,
}


def option_prices(bounds: Integers, strike: Floats, iv: Floats, years: Floats, rate: Floats) -> Floats:
    """A row for each smile: Black-Scholes prices at `STRIKES`, of puts below the stock price and else of calls.

    Smile i owns the points `bounds[i]:bounds[i + 1]`, in order of strike.
    """
    deviation = np.empty((len(years), len(STRIKES)))
    interpolate_curves(bounds, strike, iv, STRIKES, deviation)
    deviation *= np.sqrt(years)[:, None]
    return european_values(np.where(IS_PUT, -1.0, 1.0), 1.0, STRIKES * np.exp(-rate * years)[:, None], deviation)


def contract_prices(prices: Floats) -> dict[str, Floats]:
    """The price of each of `CONTRACTS`, for each row of option prices."""
    # A matrix product would round differently with the number of rows.
    return {name: (prices * holdings).sum(axis=1) for name, holdings in CONTRACTS.items()}
