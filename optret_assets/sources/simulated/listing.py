"""Which option contracts are listed: expiries, strikes, and a few contracts that the filters should drop."""

import numpy as np
from numpy.typing import NDArray

from optret_assets.pricing.arrays import Flags, Floats, Integers
from optret_assets.sources.simulated import dynamics
from optret_assets.sources.simulated.months import Expiry, Month, day_number
from optret_assets.sources.simulated.stocks import StockMonth
from optret_assets.sources.simulated.traits import Drivers, Traits

CONTRACT = np.dtype(
    [
        ("optionid", np.int64),
        ("secid", np.int64),
        ("stock", np.int64),  # the stock's column in a StockMonth
        ("side", np.float64),  # 1 for a call, -1 for a put
        ("strike", np.float64),  # dollars per share at the stock's listing, so that splits leave it alone
        ("first_split_factor", np.float64),
        ("expiry_month", np.int64),
        ("last_day_number", np.int64),
        ("last_day", "datetime64[D]"),
        ("printed_expiry", "datetime64[D]"),
        ("is_standard", np.bool_),
        ("is_weekly", np.bool_),
        ("is_popular", np.bool_),
        ("open_interest", np.float64),
    ]
)
Contracts = NDArray[np.void]
"""An array of CONTRACT records."""

FIRST_OPTIONID = 10_000_001
NEAR_MONTHS, FARTHEST_MONTH = 2, 8
STRIKE_STEPS = np.array([0.25, 0.5, 1, 2.5, 5, 10, 25, 50])
# The width that each month's new strikes cover, as a share of the price per unit of yearly volatility.
STRIKE_SPAN = 0.7
# However many strikes are listed, about this many in each span trade, which keeps the sample near the
# paper's 26 contracts a stock.
POPULAR_STRIKES = 3
ODD_CONTRACT_CHANCE = 0.05
# Puts a nonstandard contract's strike between the regular ones.
NONSTANDARD_STRIKE_OFFSET = 0.1


def traits_of(contracts: Contracts, drivers: Drivers) -> Traits:
    """Each contract's traits in the month of `drivers`."""
    return drivers.traits(contracts["stock"], contracts["expiry_month"], contracts["side"])


def nearest_strike_step(wanted: Floats) -> Floats:
    """The exchange's distances between strikes that come closest to those `wanted`."""
    return np.asarray(STRIKE_STEPS[np.abs(np.log(wanted[:, None] / STRIKE_STEPS)).argmin(axis=1)])


def _pairs(stocks: StockMonth, stock: Integers, strike: Floats, expiry: Expiry) -> Contracts:
    """A call and a put for each stock and strike, given in today's dollars."""
    pairs = np.zeros((2, len(stock)), dtype=CONTRACT)
    pairs["side"] = [[1], [-1]]
    pairs["stock"], pairs["secid"] = stock, stocks.secid[stock]
    pairs["first_split_factor"] = stocks.split_factor[0, stock]
    pairs["strike"] = strike * pairs["first_split_factor"]
    pairs["expiry_month"] = expiry.month.number
    pairs["last_day_number"] = day_number(expiry.last_day)
    pairs["last_day"], pairs["printed_expiry"] = expiry.last_day, expiry.printed
    pairs["is_standard"] = pairs["is_popular"] = True
    return pairs


class Exchange:
    """Lists contracts on the first day of each month, and keeps them until expiry or delisting."""

    def __init__(self, rng: np.random.Generator, strikes: int) -> None:
        self._rng = rng
        self._strikes = strikes
        self._contracts: Contracts = np.zeros(0, dtype=CONTRACT)
        self._next_optionid = FIRST_OPTIONID

    def open_month(self, stocks: StockMonth) -> Contracts:
        """The month's contracts, in order of secid. Changes to their open interest carry to later months."""
        old = self._contracts
        old = old[(old["expiry_month"] >= stocks.month.number) & (old["secid"] == stocks.secid[old["stock"]])]
        wanted = np.concatenate([old, *(pairs.ravel() for pairs in self._candidates(stocks))])

        # The sort is stable, so a contract that is already listed comes before its duplicate.
        terms = np.stack([wanted[term] for term in ("side", "strike", "last_day_number", "secid")])
        order = np.lexsort(terms)
        contracts: Contracts = wanted[order[np.append(True, np.diff(terms[:, order]).any(axis=0))]]

        new = np.flatnonzero(contracts["optionid"] == 0)
        contracts["optionid"][new] = self._next_optionid + np.arange(len(new))
        self._next_optionid += len(new)
        self._contracts = contracts
        return contracts

    def _candidates(self, stocks: StockMonth) -> list[Contracts]:
        month, price = stocks.month, stocks.opening_price
        step = nearest_strike_step(price * dynamics.VOLATILITIES[stocks.opening_rung] * STRIKE_SPAN / self._strikes)
        central = np.maximum((price / step).round(), 1) * step
        strikes = central[:, None] + step[:, None] * (np.arange(self._strikes) - self._strikes // 2)

        candidates = []
        for ahead in range(FARTHEST_MONTH + 1):
            stock, column = np.nonzero(self._lists(stocks.secid, month, ahead)[:, None] & (strikes > 0))
            pairs = _pairs(stocks, stock, strikes[stock, column], (month + ahead).standard_expiry)
            pairs["is_popular"] = self._rng.random(len(stock)) < POPULAR_STRIKES / self._strikes
            candidates.append(pairs)

        stock = np.flatnonzero(self._rng.random(len(price)) < ODD_CONTRACT_CHANCE)
        weekly = _pairs(stocks, stock, central[stock], (month + 1).weekly_expiry)
        weekly["is_weekly"] = True
        odd_strike = central[stock] + NONSTANDARD_STRIKE_OFFSET
        nonstandard = _pairs(stocks, stock, odd_strike, (month + 1).standard_expiry)
        nonstandard["is_standard"] = False
        return [*candidates, weekly, nonstandard]

    @staticmethod
    def _lists(secid: Integers, month: Month, ahead: int) -> Flags:
        """Every stock has the nearest expiries, and later ones in its own quarterly cycle."""
        return np.asarray((ahead <= NEAR_MONTHS) | ((month + ahead).number % 3 == secid % 3))
