"""Closing quotes as a vendor records them: spreads, noise, defects, and Greeks computed from the mids."""

from dataclasses import dataclass

import numpy as np

from optret_assets.pricing.arrays import Flags, Floats
from optret_assets.sources.simulated import black
from optret_assets.sources.simulated.listing import Contracts, traits_of
from optret_assets.sources.simulated.stocks import StockMonth
from optret_assets.sources.simulated.valuation import Valuation

CENTS = 100
# A typical spread is this share of the price, plus this share of the stock's price.
SPREAD_PER_PRICE, SPREAD_PER_SPOT = 0.07, 0.0003
# The change in the log of the spread per unit of a series' spread trait.
SPREAD_PER_TRAIT = 0.55
WIDEST_SPREAD_PER_PRICE = 2.0

# Standard deviations at a noise of 1, each with the limit that keeps prices sane at any noise.
# The ask strays from the bid by a lognormal factor of the spread, and takes the mid half as far.
ASK_ERROR, LARGEST_ASK_ERROR = 0.4, 1.5
# All of a stock's quotes reflect a price that is off its close, since they are not taken at that instant.
SPOT_ERROR, LARGEST_SPOT_ERROR = 0.0025, 0.05
# At a noise of 1, the chance of each defect: frozen, crossed, empty, without Greeks, and absent.
DEFECT_CHANCE, LARGEST_DEFECT_CHANCE = 0.002, 0.05


@dataclass(frozen=True)
class Quotes:
    """The vendor's record by trading day and contract. Missing volatilities and Greeks are NaN."""

    recorded: Flags
    bid: Floats
    ask: Floats
    volatility: Floats
    greeks: black.Greeks


def draw_spot_errors(rng: np.random.Generator, stocks: StockMonth, noise: float) -> Floats:
    """By day and stock, how far the price behind the option quotes is from the close, as a share of it."""
    return rng.normal(0, min(noise * SPOT_ERROR, LARGEST_SPOT_ERROR), stocks.close.shape)


def bid_and_ask(mid: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """Whole-cent quotes whose mean is within a quarter of a cent of `mid`, if that is half a cent or more."""
    total = np.maximum((2 * CENTS * mid).round(), 1)
    bid = np.clip(((total - CENTS * spread) / 2).round(), 0, (total - 1) // 2)
    return bid / CENTS, (total - bid) / CENTS


def quote_contracts(
    rng: np.random.Generator,
    stocks: StockMonth,
    contracts: Contracts,
    valuation: Valuation,
    spot_errors: Floats,
    noise: float,
) -> Quotes:
    """Quote `contracts` around their market value, with errors of mean zero and no memory."""
    stock = contracts["stock"]
    price = valuation.price(valuation.priced_deviation, spot_errors.take(stock, axis=1))
    width = np.exp(SPREAD_PER_TRAIT * traits_of(contracts, stocks.drivers).spread.mean)
    spread = width * (SPREAD_PER_PRICE * price + SPREAD_PER_SPOT * valuation.spot)
    spread = np.minimum(spread, WIDEST_SPREAD_PER_PRICE * price)
    deviation = min(noise * ASK_ERROR, LARGEST_ASK_ERROR)
    ask_error = spread * np.expm1(rng.normal(-(deviation**2) / 2, deviation, price.shape))
    bid, ask = bid_and_ask(price + ask_error / 2, spread + ask_error)

    chance = min(noise * DEFECT_CHANCE, LARGEST_DEFECT_CHANCE)
    lot = rng.random(price.shape)
    frozen, crossed, empty, no_greeks, absent = (
        (kind * chance <= lot) & (lot < (kind + 1) * chance) for kind in range(5)
    )
    for day in range(1, len(price)):
        stale = frozen[day] & (valuation.split_factor[day] == valuation.split_factor[day - 1])
        bid[day, stale], ask[day, stale] = bid[day - 1, stale], ask[day - 1, stale]
    bid[crossed], ask[crossed] = ask[crossed], bid[crossed]
    bid[empty] = ask[empty] = 0

    recorded = valuation.alive & ~absent
    volatility, greeks = _vendor_greeks(valuation, (bid + ask) / 2, stocks.rate, wanted=recorded & ~no_greeks)
    return Quotes(recorded, bid, ask, volatility, greeks)


def _vendor_greeks(valuation: Valuation, mid: Floats, rate: float, wanted: Flags) -> tuple[Floats, black.Greeks]:
    spot, forward, strike, side = valuation.spot, valuation.vendor_forward, valuation.strike, valuation.side
    # Half-cent mids that equal the exercise value must not pass for more through floating-point error.
    has_time_value = (mid - black.payoff(spot, strike, side)).round(6) > 0
    solvable = wanted & has_time_value & (valuation.days_left > 0)
    target = np.where(solvable, mid / valuation.discount - black.payoff(forward, strike, side), 0)
    deviation = black.implied_deviation(forward, strike, target, valuation.priced_deviation)
    years = np.where(solvable, valuation.years_left, np.nan)
    return deviation / np.sqrt(years), black.greeks(spot, forward, strike, side, deviation, years, rate)
