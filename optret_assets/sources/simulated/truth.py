"""Each contract's true expected delta-hedged return over the month after a month's last trading day.

The stock and the fair value of an option are both martingales, so any hedge gains nothing on average and
the expected gain is the expected exit price less the mid. The exit price is the fair value plus whatever
gap is left by then; quote errors at the exit average zero.
"""

import numpy as np

from optret_assets.pricing.arrays import Floats
from optret_assets.settings.simulation import Premium
from optret_assets.sources.simulated import black
from optret_assets.sources.simulated.listing import Contracts, traits_of
from optret_assets.sources.simulated.premium import gap, tilts
from optret_assets.sources.simulated.quotes import CENTS, Quotes
from optret_assets.sources.simulated.stocks import StockMonth
from optret_assets.sources.simulated.traits import Normal
from optret_assets.sources.simulated.valuation import Valuation, american_price

# The `capital` filter's limit, as a share of the mid. It only keeps the return of a non-position finite.
LEAST_CAPITAL = 0.1


def expected_exit_price(stocks: StockMonth, contracts: Contracts, now: Valuation, premium: Premium) -> Floats:
    """The mean of each contract's market value at the end of next month, or of its payoff before that.

    The gap's part is to first order, and treats the fair smile as flat. A gap is worth the vega that is left,
    whose mean shrinks with the share of the contract's life that is left. Weighted by that vega, the
    distance to the strike follows a Brownian bridge that ends at zero.
    """
    life_left = np.maximum(1 - len((stocks.month + 1).days) / np.maximum(now.days_left[-1], 1), 0)
    distance = Normal(now.distance[-1] * np.sqrt(life_left), 1 - life_left)
    tilt = tilts(traits_of(contracts, stocks.next_drivers), premium)
    deviation = now.fair_deviation[-1] * (1 + life_left * gap(tilt, now.side, now.volatility[-1], distance))
    return american_price(now.spot[-1], now.forward[-1], now.strike[-1], now.side, deviation)


def expected_returns(
    stocks: StockMonth, contracts: Contracts, now: Valuation, quotes: Quotes, premium: Premium
) -> Floats:
    """The expected gain from the month's last mid, over the capital `abs(delta * S - mid)`."""
    mid, spot = (quotes.bid[-1] + quotes.ask[-1]) / 2, now.spot[-1]
    # A contract that lacks the vendor's delta can still be a position where Greeks are recomputed.
    priced = black.greeks(
        spot,
        now.forward[-1],
        now.strike[-1],
        now.side,
        now.priced_deviation[-1],
        now.years_left[-1].clip(1e-9),
    )
    delta = np.where(np.isnan(quotes.greeks.delta[-1]), priced.delta, quotes.greeks.delta[-1])
    capital = np.maximum(np.abs(delta * spot - mid), LEAST_CAPITAL * np.maximum(mid, 1 / CENTS))
    return np.asarray((expected_exit_price(stocks, contracts, now, premium) - mid) / capital)
