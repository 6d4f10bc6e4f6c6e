"""Option volume and open interest."""

from typing import NamedTuple

import numpy as np

from optret_assets.pricing.arrays import Floats
from optret_assets.sources.simulated.listing import Contracts, traits_of
from optret_assets.sources.simulated.stocks import StockMonth
from optret_assets.sources.simulated.valuation import Valuation

# The daily chance of a trade at the money. It falls off sharply beyond TRADED_DISTANCE deviations.
POPULAR_TRADE_CHANCE, OTHER_TRADE_CHANCE = 0.8, 0.002
TRADED_DISTANCE = 1.2
CONTRACTS_PER_SHARE_TRADED = 1e-4
# Changes in the log of volume per unit of a trait; demand for puts takes as much from calls as it adds.
VOLUME_PER_ATTENTION, VOLUME_PER_PUT_DEMAND = 0.8, 0.4
CALL_PREFERENCE = 0.2
# The share of volume that opens positions, and the share of positions that close each day.
OPENING_SHARE, CLOSING_SHARE = 0.5, 0.02


class Trading(NamedTuple):
    """Contracts traded, and contracts open at the close, by trading day and contract."""

    volume: Floats
    open_interest: Floats


def trade_contracts(
    rng: np.random.Generator, stocks: StockMonth, contracts: Contracts, valuation: Valuation
) -> Trading:
    """Draw a month's volume, and carry open interest on from that of `contracts`."""
    stock, shape = contracts["stock"], valuation.distance.shape
    chance = np.where(contracts["is_popular"], POPULAR_TRADE_CHANCE, OTHER_TRADE_CHANCE)
    remoteness = np.square(np.square(valuation.distance / TRADED_DISTANCE))
    trades = rng.standard_exponential(shape) > remoteness - np.log(chance)

    traits = traits_of(contracts, stocks.drivers)
    call_demand = CALL_PREFERENCE - VOLUME_PER_PUT_DEMAND * traits.put_demand.mean
    appetite = np.exp(VOLUME_PER_ATTENTION * traits.attention.mean + valuation.side * call_demand)
    typical = CONTRACTS_PER_SHARE_TRADED * stocks.bars.volume.take(stock, axis=1) * appetite
    volume = np.where(trades, np.ceil(typical * rng.standard_exponential(shape)), 0.0)

    # Counted in contracts before the month's splits, each of which multiplies the contracts held.
    splits = valuation.split_factor / valuation.split_factor[0]
    held, open_interest = contracts["open_interest"], np.empty(shape)
    for day, opened in enumerate(OPENING_SHARE * volume / splits):
        held = open_interest[day] = (1 - CLOSING_SHARE) * held + opened
    return Trading(volume, open_interest * splits)
