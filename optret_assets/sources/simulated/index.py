"""The market index, its volatility index and its puts, under the secids of the S&P 500 and the VIX.

The index is the value-weighted portfolio of the stocks. Its puts are European, and have Black's price at the
volatility index, with no premium and no noise.
"""

from dataclasses import dataclass

import numpy as np

from optret_assets.pricing.arrays import Floats, Integers
from optret_assets.sources.simulated import black, dynamics
from optret_assets.sources.simulated.factors import market_returns, market_weights
from optret_assets.sources.simulated.listing import nearest_strike_step
from optret_assets.sources.simulated.months import Expiry, Month, years_between
from optret_assets.sources.simulated.quotes import bid_and_ask
from optret_assets.sources.simulated.stocks import StockMonth

FIRST_LEVEL = 1200.0
# For days on which every stock of a very small market has left.
LEAST_VOLATILITY = 0.05
STEP_PER_LEVEL = 0.005
# A strike is listed on the day that it comes within these deviations of the index, and stays until expiry.
# The bear portfolio needs those at -1.5 and -1.
LOWEST_DISTANCE, HIGHEST_DISTANCE = -2.0, 0.0
SPREAD_PER_PRICE = 0.04
DAILY_VOLUME, OPEN_INTEREST = 500, 10_000
FIRST_OPTIONID, OPTIONIDS_PER_EXPIRY = 1_000_000_000, 10_000


@dataclass(frozen=True)
class Series:
    """An index at the close of the month before, and then of each trading day."""

    closes: Floats

    @property
    def previous(self) -> Floats:
        return self.closes[:-1]

    @property
    def close(self) -> Floats:
        return self.closes[1:]


@dataclass(frozen=True)
class Puts:
    """One expiry's quotes in a month, an element per quote. `day` counts the month's trading days."""

    expiry: Expiry
    day: Integers
    optionid: Integers
    strike: Floats
    bid: Floats
    ask: Floats
    volatility: Floats
    greeks: black.Greeks
    volume: Integers
    open_interest: Integers


@dataclass(frozen=True)
class IndexMonth:
    """One month of the index. `vix` is in points."""

    month: Month
    level: Series
    vix: Series
    puts: list[Puts]


@dataclass
class _Strikes:
    """An expiry's strikes so far: the multiples of `step` from `lowest` to `highest`."""

    step: float
    lowest: int = OPTIONIDS_PER_EXPIRY
    highest: int = 0


class Index:
    """Follows the stocks from month to month, with puts that expire in each month and the next."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._level = FIRST_LEVEL
        self._vix: float | None = None
        self._strikes: dict[Month, _Strikes] = {}

    def follow(self, stocks: StockMonth) -> IndexMonth:
        """The index through the next month of `stocks`."""
        month = stocks.month
        level = Series((self._level * np.cumprod(np.append(1, 1 + market_returns(stocks)))).round(2))
        volatility = np.maximum(dynamics.portfolio_volatility(market_weights(stocks), stocks.rung), LEAST_VOLATILITY)
        vix = Series((np.append(self._vix or 100 * volatility[0], 100 * volatility)).round(2))
        step = float(nearest_strike_step(np.array([STEP_PER_LEVEL * self._level]))[0])
        self._strikes = {each: self._strikes.get(each, _Strikes(step)) for each in (month, month + 1)}
        self._level, self._vix = level.close[-1], vix.close[-1]
        puts = [self._quote(stocks, each.standard_expiry, level.close, vix.close / 100) for each in self._strikes]
        return IndexMonth(month, level, vix, puts)

    def _quote(self, stocks: StockMonth, expiry: Expiry, level: Floats, volatility: Floats) -> Puts:
        # They settle at the opening of their last day, so that day has no closing quote.
        years = years_between(stocks.month.dates, np.datetime64(expiry.last_day))
        years = years[years > 0]
        level, volatility = level[: len(years)], volatility[: len(years)]
        deviation = volatility * np.sqrt(years)

        strikes = self._strikes[expiry.month]
        lowest = np.floor(level * np.exp(LOWEST_DISTANCE * deviation) / strikes.step).clip(1, strikes.lowest)
        highest = np.ceil(level * np.exp(HIGHEST_DISTANCE * deviation) / strikes.step).clip(strikes.highest)
        lowest, highest = np.minimum.accumulate(lowest), np.maximum.accumulate(highest)
        strikes.lowest, strikes.highest = int(lowest[-1]), int(highest[-1])
        multiples = np.arange(strikes.highest + 1)
        day, multiple = np.nonzero((lowest[:, None] <= multiples) & (multiples <= highest[:, None]))

        spot, strike, side = level[day], strikes.step * multiple.astype(np.float64), np.full(len(day), -1.0)
        discount = np.exp(-stocks.rate * years[day])
        forward = spot / discount
        price = black.price(forward, strike, side, deviation[day], discount)
        bid, ask = bid_and_ask(price, SPREAD_PER_PRICE * price)
        return Puts(
            expiry=expiry,
            day=day,
            optionid=FIRST_OPTIONID + OPTIONIDS_PER_EXPIRY * expiry.month.number + multiple,
            strike=strike,
            bid=bid,
            ask=ask,
            volatility=volatility[day],
            greeks=black.greeks(spot, forward, strike, side, deviation[day], years[day], stocks.rate),
            volume=self._rng.poisson(DAILY_VOLUME, len(day)),
            open_interest=self._rng.poisson(OPEN_INTEREST, len(day)),
        )
