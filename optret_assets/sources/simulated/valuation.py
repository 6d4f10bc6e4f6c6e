"""What each contract is worth on each day of a month: its fair value, and the market's."""

from dataclasses import dataclass

import numpy as np

from optret_assets.pricing.arrays import Flags, Floats, Integers
from optret_assets.settings.simulation import Premium
from optret_assets.sources.simulated import black, dynamics, smile
from optret_assets.sources.simulated.listing import Contracts
from optret_assets.sources.simulated.months import day_number, years_between
from optret_assets.sources.simulated.premium import Tilts, gap, tilts
from optret_assets.sources.simulated.stocks import StockMonth
from optret_assets.sources.simulated.traits import Normal

# Leaves no time value on the last day, without a division by zero.
DEVIATION_AT_EXPIRY = 1e-9


@dataclass(frozen=True)
class Valuation:
    """Contracts through a month, by trading day and contract, in dollars per share of that day."""

    alive: Flags
    side: Floats
    strike: Floats
    spot: Floats
    forward: Floats
    """What the market expects of the stock at expiry: it grows at the interest rate less the borrow fee."""
    vendor_forward: Floats
    """The same without the borrow fee, of which the vendor knows nothing."""
    discount: Floats
    split_factor: Floats
    days_left: Integers
    """Trading days, on which the true dynamics run."""
    years_left: Floats
    """Calendar days over 365, as vendors count."""
    volatility: Floats
    """The stock's true yearly volatility on the day, without its jumps."""
    fair_deviation: Floats
    priced_deviation: Floats
    distance: Floats
    """The log of strike over forward, in fair deviations."""

    def price(self, deviation: Floats, spot_error: Floats | float = 0.0) -> Floats:
        """Black's price, but at least what exercise pays, with the stock off by a share `spot_error` of its close."""
        shift = 1 + spot_error
        held = black.price(self.forward * shift, self.strike, self.side, deviation, self.discount)
        return np.maximum(held, black.payoff(self.spot * shift, self.strike, self.side))


def fair_smile(rung: Integers, days_left: Integers, strike: Floats, forward: Floats) -> tuple[Floats, Floats]:
    """The fair deviation at each strike, and the strike's distance from the forward in such deviations."""
    log_strike = np.log(strike / forward)
    fair = smile.fair_deviation(rung, np.maximum(days_left, 1), log_strike)
    return np.where(days_left > 0, fair, DEVIATION_AT_EXPIRY), log_strike / fair


def less_dividends(stocks: StockMonth, day: Integers, stock: Integers, expiry_month: Integers) -> Floats:
    """The close less the dividends up to an expiry. `day` counts the month's trading days; the arrays broadcast."""
    cycle = stocks.dividend_cycle[stock]
    later_dividends = (expiry_month - cycle) // 3 - (stocks.month.number - cycle) // 3
    return np.asarray((stocks.close - stocks.owed)[day, stock] * (1 - stocks.quarterly_yield[stock]) ** later_dividends)


def gliding_tilts(
    stocks: StockMonth, day: Integers, stock: Integers, expiry_month: Integers, side: Floats, premium: Premium
) -> Tilts:
    """Tilts glide from last month's to this month's, so that a premium is earned through the month."""
    elapsed = (day + 1) / len(stocks.close)
    before = tilts(stocks.previous_drivers.traits(stock, expiry_month, side), premium)
    after = tilts(stocks.drivers.traits(stock, expiry_month, side), premium)
    return Tilts(*(start + elapsed * (end - start) for start, end in zip(before, after, strict=True)))


def value_contracts(stocks: StockMonth, contracts: Contracts, premium: Premium) -> Valuation:
    """Value `contracts` on every trading day of the month, including days after they end."""
    stock, expiry_month, days = contracts["stock"], contracts["expiry_month"], stocks.month.days
    day = np.arange(len(days))[:, None]
    spot, split_factor = stocks.close.take(stock, axis=1), stocks.split_factor.take(stock, axis=1)
    strike = contracts["strike"] / split_factor

    days_left = contracts["last_day_number"] - day_number(days[0]) - day
    years_left = years_between(stocks.month.dates[:, None], contracts["last_day"])
    discount = np.exp(-stocks.rate * years_left)
    vendor_forward = less_dividends(stocks, day, stock, expiry_month) / discount
    forward = vendor_forward * np.exp(-stocks.borrow_fee[stock] * years_left)

    rung = stocks.rung.take(stock, axis=1)
    fair, distance = fair_smile(rung, days_left, strike, forward)
    side, volatility = contracts["side"].copy(), dynamics.VOLATILITIES[rung]
    daily_gap = gap(gliding_tilts(stocks, day, stock, expiry_month, side, premium), side, volatility, Normal(distance))
    return Valuation(
        alive=stocks.listed.take(stock, axis=1) & (days_left >= 0),
        side=side,
        strike=strike,
        spot=spot,
        forward=forward,
        vendor_forward=vendor_forward,
        discount=discount,
        split_factor=split_factor,
        days_left=days_left,
        years_left=years_left,
        volatility=volatility,
        fair_deviation=fair,
        priced_deviation=fair * (1 + daily_gap),
        distance=distance,
    )
