"""Each contract's true expected delta-hedged return over the month after a month's last trading day.

A stock earns the interest rate on average, so any hedge that is financed at that rate gains nothing. The expected
gain is therefore the expected exit price, less the mid, less the interest on the option. The exit price is the
fair value plus whatever gap is left by then; quote errors at the exit average zero.
"""

import numpy as np
from scipy.special import roots_hermitenorm

from optret_assets.pricing.arrays import Floats
from optret_assets.settings.simulation import Premium
from optret_assets.sources.simulated import black
from optret_assets.sources.simulated.listing import Contracts, traits_of
from optret_assets.sources.simulated.premium import gap, tilts
from optret_assets.sources.simulated.quotes import CENTS, Quotes
from optret_assets.sources.simulated.stocks import StockMonth
from optret_assets.sources.simulated.traits import Normal
from optret_assets.sources.simulated.valuation import Valuation, fair_smile, less_dividends

# The `capital` filter's limit, as a share of the mid. It only keeps the return of a non-position finite.
LEAST_CAPITAL = 0.1
# The number of stock prices at the exit over which the floor at the exercise value is averaged.
EXIT_PRICES = 32


def _years_held(stocks: StockMonth, now: Valuation) -> Floats:
    return np.asarray(now.years_left[-1].clip(0, (stocks.month + 1).years_since_close.sum()))


def _expected_floor(
    spot: Floats, forward: Floats, strike: Floats, side: Floats, discount: Floats, before: Floats, after: Floats
) -> Floats:
    """The mean amount by which the exercise value exceeds Black's price at the exit.

    `spot` and `forward` are their means at the exit. `before` is the deviation up to the exit, and `after` the one
    from there to expiry.
    """
    shocks, weights = roots_hermitenorm(EXIT_PRICES)
    move = np.exp(shocks[:, None] * before - before**2 / 2)
    excess = black.payoff(spot * move, strike, side) - black.price(forward * move, strike, side, after, discount)
    return np.asarray(np.average(np.maximum(excess, 0), axis=0, weights=weights))


def expected_exit_price(stocks: StockMonth, contracts: Contracts, now: Valuation, premium: Premium) -> Floats:
    """The mean of each contract's market value at the end of next month, or of its payoff before that.

    The gap's part is to first order, and treats the fair smile as flat. A gap is worth the vega that is left,
    whose mean shrinks with the share of the contract's life that is left. Weighted by that vega, the
    distance to the strike follows a Brownian bridge that ends at zero.
    """
    stock, strike, side, days_left = contracts["stock"], now.strike[-1], now.side, now.days_left[-1]
    years_held, fee = _years_held(stocks, now), stocks.borrow_fee[stock]
    growth = np.exp(stocks.rate * years_held)
    # The forward allows for a borrow fee that the stock's path does not bear, so it rises as that fee runs off.
    forward, discount = now.forward[-1] * np.exp(fee * years_held), now.discount[-1] * growth
    fair, distance = fair_smile(stocks.rung[-1, stock], days_left, strike, forward)

    life_left = np.maximum(1 - len((stocks.month + 1).days) / np.maximum(days_left, 1), 0)
    exit_distance = Normal(distance * np.sqrt(life_left), 1 - life_left)
    tilt = tilts(traits_of(contracts, stocks.next_drivers), premium)
    deviation = fair * (1 + life_left * gap(tilt, side, now.volatility[-1], exit_distance))
    price = black.price(forward, strike, side, deviation, discount)

    # Interest brings puts down to their exercise value, and a fee calls. Dividends alone rarely do.
    floored = (life_left > 0) & np.where(side > 0, fee > 0, stocks.rate > 0)
    exit_spot = growth * less_dividends(stocks, np.array(-1), stock, np.array((stocks.month + 1).number))
    before, after = fair * np.sqrt(1 - life_left), deviation * np.sqrt(life_left)
    terms = (exit_spot, forward, strike, side, discount, before, after)
    price[floored] += _expected_floor(*(term[floored] for term in terms))
    # A call can also be exercised before next month's dividend.
    return np.maximum(price, black.payoff(growth * now.spot[-1], strike, side))


def expected_returns(
    stocks: StockMonth, contracts: Contracts, now: Valuation, quotes: Quotes, premium: Premium
) -> Floats:
    """The expected gain from the month's last mid, after interest, over the capital `abs(delta * S - mid)`."""
    mid, spot = (quotes.bid[-1] + quotes.ask[-1]) / 2, now.spot[-1]
    # A contract that lacks the vendor's delta can still be a position where Greeks are recomputed.
    priced = black.greeks(
        spot,
        now.forward[-1],
        now.strike[-1],
        now.side,
        now.priced_deviation[-1],
        now.years_left[-1].clip(1e-9),
        stocks.rate,
    )
    delta = np.where(np.isnan(quotes.greeks.delta[-1]), priced.delta, quotes.greeks.delta[-1])
    capital = np.maximum(np.abs(delta * spot - mid), LEAST_CAPITAL * np.maximum(mid, 1 / CENTS))
    exit_price = expected_exit_price(stocks, contracts, now, premium)
    interest = stocks.rate * _years_held(stocks, now) * (mid + exit_price) / 2
    return np.asarray((exit_price - mid - interest) / capital)
