"""The ten filters: applying them, counting what each drops, and checking the positions that remain."""

from collections import Counter
from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.lake.code import read_sql
from optret_assets.lake.expectations import PLACE, Rule, Suite, between
from optret_assets.months import month_of
from optret_assets.plan.task import Task
from optret_assets.settings.sample import SampleRules

# In the order of sql/sample/filter_verdicts.sql, each with the condition on which a contract stays.
FILTERS = {
    "nonstandard": "standard settlement and size, a common stock where known, and no index unless admitted",
    "greeks": "a delta, and an implied volatility of at least {min_iv:g}",
    "dividend": "no declared cash dividend goes ex in the holding period",
    "volume": "traded in the last {volume_days} calendar days; where the data has no volume, any open interest",
    "quote": "0 < bid < ask, a mid of at least {min_mid:g}, and a spread of at most {max_spread:g} times the mid",
    "frozen": "the quote has not stood still while the stock moved by more than the spread",
    "bounds": "a mid between intrinsic value and the stock price (call) or the strike (put)",
    "expiry": "a standard monthly contract with at least {min_days} days to run",
    "monotonicity": "a mid not above (call) or below (put) that of the next lower strike",
    "capital": "abs(delta * spot - mid) is positive, and at least {min_capital:g} times the mid",
}
WITHOUT_QUOTES = {
    "volume": "a trade on the formation date",
    "quote": "a price of at least {min_mid:g}",
    "frozen": "anything: a trade is never stale",
}
# The SQL compares prices as decimals of six places; the suite repeats it in floating point.
ROUNDING = 4e-6
EARLY = " (early: the data skips the close)"
Count = tuple[date, str | None, int]  # a row of filter_counts.sql


def conditions(rules: SampleRules, has_trade_prices: bool) -> dict[str, str]:
    """What each filter asks for under those settings."""
    written = FILTERS | (WITHOUT_QUOTES if has_trade_prices else {})
    asked = {name: condition.format(**rules.thresholds) for name, condition in written.items()}
    return asked | ({} if rules.drop_frozen else {"frozen": "anything: the filter is off"})


def apply_filters(task: Task) -> DuckDBPyRelation:
    """Give each contract quoted on the month's formation dates its verdict."""
    task.provide_periods(task.formed())
    task.by_month(_note_dates)
    rules = task.settings.sample
    task.store("sample/filter_evidence", volume_days=rules.volume_days)
    return judge(task, rules)


def _note_dates(task: Task) -> None:
    dates = [f"{period.formation_date}{EARLY if period.is_early else ''}" for period in task.formed()]
    task.notes["formation dates"] = ", ".join(dates) or "none"


def judge(task: Task, rules: SampleRules) -> DuckDBPyRelation:
    """The verdict on each row of `filter_evidence`."""
    thresholds = {name: value for name, value in rules.thresholds.items() if name != "volume_days"}
    return task.sql("sample/filter_verdicts", **thresholds)


def select_positions(task: Task) -> DuckDBPyRelation:
    """The contracts that no filter dropped."""
    counts = _counts(task.db)

    def note_funnel(month: Task) -> None:
        month.notes["filter funnel"] = _funnel(row for row in counts if month_of(row[0]) == month.partition)

    task.by_month(note_funnel)
    return task.sql("sample/positions")


def funnel(db: DuckDBPyConnection) -> pd.DataFrame:
    """For each filter in order, the contracts that it was the first to drop and those left after it."""
    return _funnel(_counts(db))


def _counts(db: DuckDBPyConnection) -> list[Count]:
    return db.execute(read_sql("sample/filter_counts")).fetchall()


def _funnel(rows: Iterable[Count]) -> pd.DataFrame:
    counts: Counter[str | None] = Counter()
    for _, name, contracts in rows:
        counts[name] += contracts
    dropped = pd.Series([0, *(counts[name] for name in FILTERS)])
    return pd.DataFrame(
        {"filter": ["(quoted)", *FILTERS], "dropped": dropped, "left": counts.total() - dropped.cumsum()}
    )


def margins(positions: pd.DataFrame, rules: SampleRules) -> pd.DataFrame:
    """How far inside each filter every position lies; negative is outside. Worked out apart from the SQL."""
    p = positions
    bid, ask = p.bid.fillna(p.price), p.ask.fillna(p.price)
    mid, spread, side = (bid + ask) / 2, ask - bid, np.where(p.is_call, 1, -1)
    is_priced = (bid > 0) & ((spread > 0) | p.price.notna())

    def holds(condition: "pd.Series[bool]") -> "pd.Series[float]":
        return condition.fillna(False).astype(float) - 1

    def least(*values: "pd.Series[float]") -> "pd.Series[float]":
        return pd.concat(values, axis=1).min(axis=1, skipna=False)

    is_unchanged = (p.bid == p.previous_bid) & (p.ask == p.previous_ask) & rules.drop_frozen
    found = {
        "nonstandard": holds(p.is_standard),
        "greeks": least(holds(p.delta.notna()), p.iv - rules.min_iv),
        "dividend": holds(p.declared_ex_date.isna()),
        "volume": p.week_volume.astype(float).fillna(p.open_interest.astype(float).abs()).fillna(1) - 1,
        "quote": least(holds(is_priced), mid - rules.min_mid, rules.max_spread * mid - spread),
        "frozen": (spread - (p.delta * (p.spot - p.previous_spot)).abs()).where(is_unchanged, 0),
        "bounds": least(mid - side * (p.spot - p.strike), p.spot.where(p.is_call, p.strike) - mid),
        "expiry": least(holds(p.is_monthly), (p.expiry - p.formation_date).dt.days - rules.min_days),
        "monotonicity": (side * (p.lower_strike_mid - mid)).fillna(0),
        "capital": (p.delta * p.spot - mid).abs() - rules.min_capital * mid,
    }
    return pd.DataFrame(found).astype(float).fillna(-1).assign(**{PLACE: p[PLACE]})


OBEYS_FILTERS = Suite(
    "filters",
    "Every position obeys each of the ten filters.",
    lambda task: margins(task.sql("sample/position_evidence").df(), task.settings.sample),
    tuple(
        Rule(
            name,
            *between(name, low=-ROUNDING),
            f"a position breaks the {name} filter",
            "This is a fault in optret. Please report it with that row of filter_verdicts.",
        )
        for name in FILTERS
    ),
)
