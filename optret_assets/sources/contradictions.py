"""Which is wrong, when a stock's close and its options disagree. Each day is judged by itself and the days before."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from math import log

import pyarrow as pa

# Gaps and moves are logarithms of ratios.
SUDDEN = 0.04  # twice the largest gap in 1,000 real stock-days
BEYOND_A_FEE = 0.15
MOST_DAYS = 3  # for which a gap is a slip of one side
REJECTIONS = pa.schema(
    {"date": pa.date32(), "underlying": pa.string(), "rejected": pa.string(), "option_price": pa.float64()}
)


@dataclass(frozen=True)
class StockDay:
    """A row of sql/sources/disputed_stocks.sql."""

    underlying: str
    date: datetime.date
    close: float
    gap: float
    is_apart: bool
    prices: dict[datetime.date, float]
    is_repeated: bool
    shares: float

    def option_price(self, accepted: "StockDay | None") -> float:
        """By the first expiry. Its ratio to an accepted day's close allows for interest, dividends and a fee."""
        expiry = min(self.prices)
        if accepted is None:
            return self.prices[expiry]
        return self.prices[expiry] * accepted.close / accepted.prices.get(expiry, accepted.prices[min(accepted.prices)])


def rejections(days: Iterable[StockDay]) -> pa.Table:
    """The days on which the `close`, the `quotes` or `both` are rejected. `days` are in order of stock and date."""
    rows = [
        {"date": day.date, "underlying": name, "rejected": rejected, "option_price": round(price, 4)}
        for name, own_days in groupby(days, key=lambda day: day.underlying)
        for day, rejected, price in _judge(own_days)
    ]
    return pa.Table.from_pylist(rows, REJECTIONS)


def _judge(days: Iterable[StockDay]) -> Iterator[tuple[StockDay, str, float]]:
    """A gap that builds up slowly, or a moderate one that stays, is a fee for borrowing the stock."""
    accepted, suspect, days_apart = None, "", 0
    for day in days:
        price, is_large = day.option_price(accepted), abs(day.gap) > BEYOND_A_FEE
        is_sudden = accepted is not None and abs(log(day.close / price)) > SUDDEN
        if day.is_apart and day.is_repeated:
            continue  # the quotes are frozen, and say nothing of this day's price
        if accepted and day.is_apart and is_sudden and days_apart < MOST_DAYS:
            suspect, days_apart = suspect or _wrong_side(day, accepted, price), days_apart + 1
            yield day, suspect, price
        elif is_large:
            yield day, "both", price
        else:
            accepted, suspect, days_apart = day, "", 0


def _wrong_side(day: StockDay, accepted: StockDay, option_price: float) -> str:
    """The one that leapt, or a close that stood still while the options moved."""
    expected = accepted.close * accepted.shares / day.shares
    close_move, option_move = abs(log(day.close / expected)), abs(log(option_price / expected))
    stood_still = day.close == accepted.close and option_move < log(2)
    return "close" if close_move > option_move or stood_still else "quotes"
