"""From the smiles of listed expiries to smiles at fixed maturities."""

import math

from optret_assets.pricing.arrays import Floats, Integers
from optret_assets.pricing.compiled import kernel


@kernel
def interpolate_maturities(bounds: Integers, days: Floats, fitted: Floats, maturities: Floats, surface: Floats) -> None:
    """Set `surface[i, m, j]` to chain i's volatility at `maturities[m]` and the delta of column j of `fitted`.

    Chain i owns the smiles `bounds[i]:bounds[i + 1]`, in order of `days`. Column 0 is at the money, where total
    variance is linear in time. The other columns may be NaN; their ratio to column 0 is linear in time between
    the smiles that have them. Both are flat before the first expiry and after the last.
    """
    for chain in range(len(surface)):
        own = slice(bounds[chain], bounds[chain + 1])
        listed, smiles = days[own], fitted[own]
        for m, maturity in enumerate(maturities):
            near, far, share = _neighbours(listed, smiles[:, 0], maturity)
            share *= listed[far] / maturity
            at_the_money = math.sqrt((1 - share) * smiles[near, 0] ** 2 + share * smiles[far, 0] ** 2)
            surface[chain, m, 0] = at_the_money
            near, far, share = _neighbours(listed, smiles[:, -1], maturity)
            for j in range(1, fitted.shape[1]):
                ratio = (1 - share) * smiles[near, j] / smiles[near, 0] + share * smiles[far, j] / smiles[far, 0]
                surface[chain, m, j] = at_the_money * ratio


@kernel
def _neighbours(days: Floats, values: Floats, maturity: float) -> tuple[int, int, float]:
    """The expiries with a value on either side of the maturity, and how far it lies from one to the other."""
    near = far = -1
    for i in range(len(days)):
        if not math.isnan(values[i]):
            if days[i] <= maturity:
                near = i
            elif far < 0:
                far = i
    if near < 0 or far < 0:
        return max(near, far), max(near, far), 0.0
    return near, far, (maturity - days[near]) / (days[far] - days[near])
