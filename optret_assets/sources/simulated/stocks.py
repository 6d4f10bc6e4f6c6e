"""The stock market, month by month: prices, dividends, splits, listings and delistings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from typing import NamedTuple

import numpy as np

from optret_assets.pricing.arrays import Flags, Floats, Integers
from optret_assets.sources.simulated import dynamics
from optret_assets.sources.simulated.identifiers import stock_secids
from optret_assets.sources.simulated.months import Month
from optret_assets.sources.simulated.traits import Drivers, unknown_drivers

# Medians at listing, with the standard deviations of their logs.
LISTING_PRICE, LISTING_PRICE_SPREAD = 55.0, 0.5
LISTING_SHARES, LISTING_SHARES_SPREAD = 60e6, 1.0
DAILY_TURNOVER, DAILY_TURNOVER_SPREAD = 0.008, 0.4
DAILY_VOLUME_SPREAD = 0.3
NO_TRADE_CHANCE = 0.002

DIVIDEND_PAYER_SHARE = 0.35
QUARTERLY_YIELD = 0.003
SPLIT_PRICE, SPLIT_CHANCE, SPLIT_RATIO = 100.0, 0.1, 2
# The monthly chance includes that of a buyout. The other delistings have no known value.
DELISTING_PRICE, DELISTING_CHANCE = 6.0, 0.003
# Places among a month's trading days. Every dividend goes ex before any expiry, split or delisting of
# its month, so each contract that is alive bears it in full.
EX_DIVIDEND_DAY = 5
FIRST_EVENT_DAY = 8


class Distribution(NamedTuple):
    """A cash dividend in dollars per share, or a split with its ratio."""

    secid: int
    declared: date
    ex_date: date
    amount: float = 0.0
    split_ratio: int = 0


class Bars(NamedTuple):
    """What a vendor prints beside the close, by day and stock. Volume and shares are counts."""

    open: Floats
    high: Floats
    low: Floats
    volume: Floats
    total_return: Floats
    shares: Floats


@dataclass(frozen=True)
class StockMonth:
    """One month of every stock. Arrays run over stocks, or over trading days and then stocks."""

    month: Month
    secid: Integers
    listed: Flags
    settles: Flags
    """The day after the last listed one, for a stock that is bought out. Its holders receive that day's close."""
    close: Floats
    bars: Bars
    split_factor: Floats
    """Shares per share at listing."""
    rung: Integers
    opening_price: Floats
    """The price before the month's first day, when new contracts are listed."""
    opening_rung: Integers
    owed: Floats
    """The part of the close that is this month's dividend, until it goes ex."""
    quarterly_yield: Floats
    dividend_cycle: Integers
    """The remainder by three of the numbers of the months in which dividends go ex."""
    distributions: list[Distribution]
    previous_drivers: Drivers
    drivers: Drivers
    next_drivers: Drivers
    rate: float
    """The yearly interest rate, continuously compounded, which is every stock's expected return."""
    borrow_fee: Floats
    """The yearly fee for borrowing the stock. It moves the prices of its options, and not its own."""

    @property
    def opening_value(self) -> Floats:
        """The market value before the month's first day, in dollars."""
        return np.asarray(self.opening_price * self.bars.shares[0])


class _Companies:
    """The state that carries from one month to the next. A delisted company's place goes to a new one."""

    def __init__(self, rng: np.random.Generator, count: int, rate: float, borrow_fee: Floats) -> None:
        self.rng = rng
        self.rate, self.borrow_fee = rate, borrow_fee
        (self.no_trade_rng,) = rng.spawn(1)
        self.count = count
        self.unused_secids = stock_secids()
        self.secid = np.zeros(count, dtype=np.int64)
        self.price = np.zeros(count)
        self.dividend = np.zeros(count)
        self.split_factor = np.zeros(count)
        self.listing_shares = np.zeros(count)
        self.turnover = np.zeros(count)
        self.quarterly_yield = np.zeros(count)
        self.dividend_cycle = np.zeros(count, dtype=np.int64)
        self.rung = np.zeros(count, dtype=np.int64)
        self.drivers = self.next_drivers = unknown_drivers(count)
        self.list_new(np.ones(count, dtype=bool))

    def list_new(self, places: Flags) -> None:
        rng, count = self.rng, int(places.sum())
        self.secid[places] = list(islice(self.unused_secids, count))
        self.price[places] = LISTING_PRICE * rng.lognormal(0, LISTING_PRICE_SPREAD, count)
        self.dividend[places] = 0
        self.split_factor[places] = 1
        self.listing_shares[places] = LISTING_SHARES * rng.lognormal(0, LISTING_SHARES_SPREAD, count)
        self.turnover[places] = DAILY_TURNOVER * rng.lognormal(0, DAILY_TURNOVER_SPREAD, count)
        self.quarterly_yield[places] = QUARTERLY_YIELD * (rng.random(count) < DIVIDEND_PAYER_SHARE)
        self.dividend_cycle[places] = rng.integers(3, size=count)
        self.rung[places] = dynamics.draw_rungs(rng, count)
        self.next_drivers = replace(
            self.next_drivers,
            past_returns=~places * self.next_drivers.past_returns,
            volatility=dynamics.VOLATILITY_SCORES[self.rung],
        )

    def live_through(self, month: Month) -> StockMonth:
        rng, days = self.rng, month.days
        day = np.arange(len(days))[:, None]
        opening_price, opening_rung, previous_drivers = self.price, self.rung, self.drivers
        self.drivers = self.next_drivers.realize(rng)

        event_day = rng.integers(FIRST_EVENT_DAY, len(days) - 1, size=self.count)
        fate = rng.random(self.count)
        delists = (self.price < DELISTING_PRICE) | (fate < DELISTING_CHANCE)
        splits = ~delists & (self.price > SPLIT_PRICE) & (rng.random(self.count) < SPLIT_CHANCE)
        split_since_opening = np.where(splits & (day >= event_day), SPLIT_RATIO, 1)
        split_factor = self.split_factor * split_since_opening

        # A declared dividend is certain, so only the rest of the price is at risk.
        log_returns, rung = self._draw_days(len(days))
        owed = self.dividend * (day < EX_DIVIDEND_DAY)
        growth = np.exp((log_returns + self.rate * month.years_since_close[:, None]).cumsum(axis=0))
        price = ((self.price - self.dividend) * growth + owed) / split_since_opening
        close = price.round(2)
        bars = self._draw_bars(close, split_factor, rung, paid=self.dividend * (day == EX_DIVIDEND_DAY))

        self.price, self.rung, self.split_factor = price[-1].copy(), rung[-1].copy(), split_factor[-1].copy()
        self.next_drivers = self.drivers.forecast(log_returns.sum(axis=0), dynamics.VOLATILITY_SCORES[self.rung])
        pays_next = ~delists & (self.dividend_cycle == (month + 1).number % 3)
        self.dividend = (pays_next * self.quarterly_yield * self.price).round(2)

        next_ex_date = (month + 1).days[EX_DIVIDEND_DAY]
        distributions = [
            Distribution(int(self.secid[stock]), days[0], days[event_day[stock]], split_ratio=SPLIT_RATIO)
            for stock in np.flatnonzero(splits)
        ] + [
            Distribution(int(self.secid[stock]), days[-1], next_ex_date, amount=float(self.dividend[stock]))
            for stock in np.flatnonzero(self.dividend)
        ]
        return StockMonth(
            month=month,
            secid=self.secid.copy(),
            listed=~delists | (day <= event_day),
            settles=(fate < dynamics.BUYOUT_CHANCE) & (day == event_day + 1),
            close=close,
            bars=bars,
            split_factor=split_factor,
            rung=rung,
            opening_price=opening_price,
            opening_rung=opening_rung,
            owed=owed,
            quarterly_yield=self.quarterly_yield.copy(),
            dividend_cycle=self.dividend_cycle.copy(),
            distributions=distributions,
            previous_drivers=previous_drivers,
            drivers=self.drivers,
            next_drivers=self.next_drivers,
            rate=self.rate,
            borrow_fee=self.borrow_fee,
        )

    def _draw_days(self, days: int) -> tuple[Floats, Integers]:
        log_returns, rungs = np.empty((days, self.count)), np.empty((days, self.count), dtype=np.int64)
        for day in range(days):
            log_returns[day], rungs[day] = dynamics.draw_day(self.rng, rungs[day - 1] if day else self.rung)
        return log_returns, rungs

    def _draw_bars(self, close: Floats, split_factor: Floats, rung: Integers, paid: Floats) -> Bars:
        per_listing_share = np.vstack([self.price.round(2) * self.split_factor, close * split_factor])
        previous_close = per_listing_share[:-1] / split_factor
        opening = previous_close - paid
        move = np.log(close / opening)
        daily_variance = dynamics.VOLATILITIES[rung] ** 2 / dynamics.DAYS_PER_YEAR
        # The highest and lowest points of a Brownian bridge from the open to the close.
        rise, fall = np.sqrt(move**2 + 2 * daily_variance * self.rng.exponential(size=(2, *close.shape)))
        shares = self.listing_shares * split_factor
        busy = np.sqrt((1 + move**2 / daily_variance) / 2)
        volume = shares * self.turnover * busy * self.rng.lognormal(0, DAILY_VOLUME_SPREAD, close.shape)
        return Bars(
            open=opening.round(2),
            high=(opening * np.exp((move + rise) / 2)).round(2),
            low=(opening * np.exp((move - fall) / 2)).round(2),
            volume=volume * (self.no_trade_rng.random(close.shape) >= NO_TRADE_CHANCE),
            total_return=(close + paid) / previous_close - 1,
            shares=shares,
        )


def stock_months(
    rng: np.random.Generator, stocks: int, calendar: list[Month], rate: float = 0.0, borrow_fee: Floats | None = None
) -> Iterator[StockMonth]:
    """The history of `stocks` stocks over consecutive months. Without a `borrow_fee` for each, all are free."""
    companies = _Companies(rng, stocks, rate, np.zeros(stocks) if borrow_fee is None else borrow_fee)
    for month in calendar:
        history = companies.live_through(month)
        yield history
        companies.list_new(~history.listed[-1])
