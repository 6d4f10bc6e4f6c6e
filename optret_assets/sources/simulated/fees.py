"""The stocks that are costly to borrow."""

import numpy as np

from optret_assets.pricing.arrays import Floats

COSTLY_SHARE = 0.04
LOWEST_FEE, HIGHEST_FEE = 0.05, 0.3


def draw_fees(rng: np.random.Generator, stocks: int) -> Floats:
    """Each stock's yearly borrow fee, which never changes and passes to the stock that replaces it.

    The number of costly stocks is not left to chance, so that a market of a few dozen stocks always has some.
    """
    fees = np.zeros(stocks)
    costly = rng.choice(stocks, size=round(COSTLY_SHARE * stocks), replace=False)
    fees[costly] = rng.uniform(LOWEST_FEE, HIGHEST_FEE, len(costly)).round(4)
    return fees
