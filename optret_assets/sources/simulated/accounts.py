"""Each firm's accounts through time, as Compustat's annual and quarterly tables."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from optret_assets.pricing.arrays import Dates, Floats, Integers
from optret_assets.sources.items import ANNUAL_ITEMS, QUARTERLY_ITEMS
from optret_assets.sources.simulated import dynamics, identifiers
from optret_assets.sources.simulated.columns import constants, decimal_or_null
from optret_assets.sources.simulated.industries import industry_codes
from optret_assets.sources.simulated.months import month_ends
from optret_assets.sources.simulated.statements import FLOWS, HABITS, MEDIAN_RATIOS, Items, draw_statements
from optret_assets.sources.simulated.stocks import StockMonth

MILLION = 1e6
EARLIER_QUARTERS = 24
# Calendar months in which fiscal years end, with their chances.
YEAR_ENDS = {12: 0.6, 6: 0.12, 9: 0.1, 3: 0.08, 1: 0.06, 5: 0.04}
# Compustat names a fiscal year that ends before June for the calendar year before.
FIRST_MONTH_OF_OWN_YEAR = 6
# Standard deviations of logs: of a ratio between firms, of a firm's ratio over time, and of quarterly growth.
FIRM_SPREAD, TIME_SPREAD, GROWTH_SPREAD = 0.4, 0.15, 0.04
PERSISTENCE = 0.85
# The share of the distance from a firm's log assets to its log market value that closes in a quarter.
PULL_TO_VALUE = 0.03
# Firms count their shares on another day than CRSP does.
SHARE_COUNT_SPREAD = 0.01
FEWEST_DAYS_TO_ANNOUNCE, MOST_DAYS_TO_ANNOUNCE = 18, 45
MISSING_CHANCE = 0.01
NEVER_MISSING = ("at", "sale", "ib", "ni", "csho", "prcc", "prcc_f")
DECIMALS = 3
STANDARD_FORMAT = {"indfmt": "INDL", "datafmt": "STD", "consol": "C", "popsrc": "D"}

_MEDIANS = np.array(list(MEDIAN_RATIOS.values()))
_HABIT_SHARES, _HABIT_RENEWALS = np.array(list(HABITS.values())).T

FIRM = np.dtype(
    [
        ("secid", np.int64),
        ("year_end", np.int64),  # a calendar month, from 1
        ("assets", np.float64),
        ("usual_ratios", np.float64, len(MEDIAN_RATIOS)),
        ("log_departures", np.float64, len(MEDIAN_RATIOS)),
        ("habits", np.bool_, len(HABITS)),
        ("flows", np.float64, (4, len(FLOWS))),  # by fiscal quarter; NaN until the firm has reported it
    ]
)


class Filings(NamedTuple):
    """Rows of `funda` and of `fundq`."""

    annual: pa.Table
    quarterly: pa.Table


class Accounts:
    """Closes each firm's books at the end of its fiscal quarters, from its stock's price on that day."""

    def __init__(self, rng: np.random.Generator, stocks: int) -> None:
        self._rng = rng
        self._firms = np.zeros(stocks, dtype=FIRM)
        self._sic, self._naics = industry_codes(stocks)

    def report(self, stocks: StockMonth) -> Iterator[Filings]:
        """The statements dated in this month, and before those of the first month, six years of history.

        Firms that list later have no history. It would add rows to the past when a market is extended.
        """
        is_first_month = not self._firms["secid"].any()
        self._found(np.flatnonzero(self._firms["secid"] != stocks.secid), stocks)
        if is_first_month:
            yield from self._history(stocks)
        month = np.full(len(self._firms), stocks.month.number)
        due = np.flatnonzero(stocks.listed[-1] & (self._months_into_year(month) % 3 == 0))
        yield self._close_quarter(due, month, stocks.close[-1], stocks.bars.shares[-1], stocks.quarterly_yield)

    def _months_into_year(self, month: Integers) -> Integers:
        """From 1 in the first month of each firm's fiscal year to 12 in its last."""
        return np.asarray((month - self._firms["year_end"]) % 12 + 1)

    def _found(self, places: Integers, stocks: StockMonth) -> None:
        rng, count = self._rng, len(places)
        firms = np.zeros(count, dtype=FIRM)
        firms["secid"] = stocks.secid[places]
        firms["year_end"] = rng.choice(list(YEAR_ENDS), count, p=list(YEAR_ENDS.values()))
        firms["assets"] = stocks.opening_value[places] / MILLION * rng.lognormal(0, FIRM_SPREAD, count)
        firms["usual_ratios"] = _MEDIANS * rng.lognormal(0, FIRM_SPREAD, (count, len(_MEDIANS)))
        firms["log_departures"] = rng.normal(0, TIME_SPREAD, (count, len(_MEDIANS)))
        firms["habits"] = rng.random((count, len(HABITS))) < _HABIT_SHARES
        firms["flows"] = np.nan
        self._firms[places] = firms

    def _history(self, stocks: StockMonth) -> Iterator[Filings]:
        """The quarters before the market begins, along a walk of prices that leads to the opening ones."""
        count, before = len(self._firms), stocks.month.number - 1
        steps = self._rng.normal(0, dynamics.CENTRAL_VOLATILITY / 2, (EARLIER_QUARTERS, count))
        prices = stocks.opening_price * np.exp(steps.cumsum(axis=0))
        self._firms["assets"] *= prices[-1] / stocks.opening_price
        latest = before - self._months_into_year(np.full(count, before)) % 3
        for back in reversed(range(EARLIER_QUARTERS)):
            price, shares = prices[back].round(2), stocks.bars.shares[0]
            yield self._close_quarter(np.arange(count), latest - 3 * back, price, shares, stocks.quarterly_yield)

    def _close_quarter(self, due: Integers, month: Integers, price: Floats, shares: Floats, yields: Floats) -> Filings:
        """Move the firms in the places `due` on by a quarter. The other arrays run over all places."""
        rng, firms = self._rng, self._firms[due]
        quarter = self._months_into_year(month)[due] // 3
        month, price, shares = month[due], price[due], shares[due] / MILLION

        pull = PULL_TO_VALUE * np.log(price * shares / firms["assets"])
        firms["assets"] *= rng.lognormal(pull, GROWTH_SPREAD)
        shock = TIME_SPREAD * np.sqrt(1 - PERSISTENCE**2)
        firms["log_departures"] = rng.normal(PERSISTENCE * firms["log_departures"], shock)
        renews = (quarter == 1)[:, None] & (rng.random(firms["habits"].shape) < _HABIT_RENEWALS)
        firms["habits"] = np.where(renews, rng.random(renews.shape) < _HABIT_SHARES, firms["habits"])

        ratios = dict(zip(MEDIAN_RATIOS, (firms["usual_ratios"] * np.exp(firms["log_departures"])).T, strict=True))
        habits = dict(zip(HABITS, firms["habits"].T, strict=True))
        items = draw_statements(rng, firms["assets"], ratios, habits, price, yields[due] * price * shares)
        items |= {"prcc": price, "prcc_f": price, "csho": shares * rng.lognormal(0, SHARE_COUNT_SPREAD, len(due))}
        firms["flows"][np.arange(len(due)), quarter - 1] = np.column_stack([items[name] for name in FLOWS])
        self._firms[due] = firms

        year_end = month + 3 * (4 - quarter)
        keys = {"gvkey": identifiers.gvkey(firms["secid"]), "datadate": month_ends(month)}
        fiscal_year = (year_end - (FIRST_MONTH_OF_OWN_YEAR - 1)) // 12
        yearly = items | dict(zip(FLOWS, firms["flows"].sum(axis=1).T, strict=True))
        annual = {
            "fyear": fiscal_year,
            "sich": self._sic[due],
            "naicsh": self._naics[due],
            **constants(len(due), **STANDARD_FORMAT, curcd="USD"),
            **self._columns(yearly, {name: name for name in ANNUAL_ITEMS}),
        }
        quarterly = {
            "fyearq": fiscal_year,
            "fqtr": quarter,
            "rdq": self._announcements(month_ends(month)),
            **constants(len(due), **STANDARD_FORMAT, curcdq="USD"),
            **self._columns(items, {name: name.removesuffix("q") for name in QUARTERLY_ITEMS}),
        }
        has_full_year = (quarter == 4) & np.isfinite(yearly["sale"])
        return Filings(pa.table(keys | annual).filter(has_full_year), pa.table(keys | quarterly))

    def _announcements(self, period_ends: Dates) -> pa.Array:
        wait = self._rng.integers(FEWEST_DAYS_TO_ANNOUNCE, MOST_DAYS_TO_ANNOUNCE, len(period_ends))
        weekdays = np.busday_offset(period_ends + wait, 0, roll="forward")
        return pa.array(weekdays, mask=self._rng.random(len(weekdays)) < MISSING_CHANCE)

    def _columns(self, items: Items, names: dict[str, str]) -> dict[str, pa.Array]:
        """The columns that `names` maps to items, with a few values lost."""
        values = np.array([items[item] for item in names.values()])
        chances = np.array([0 if item in NEVER_MISSING else MISSING_CHANCE for item in names.values()])
        values[self._rng.random(values.shape) < chances[:, None]] = np.nan
        return {name: decimal_or_null(column, DECIMALS) for name, column in zip(names, values, strict=True)}
