"""The steps that compute characteristics from the volatility surface."""

import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.characteristics.family import PER_STOCK, Family
from optret_assets.characteristics.surface.entries import ENTRIES
from optret_assets.characteristics.surface.fits import egarch_paths, spanned_contracts
from optret_assets.characteristics.windows import looking_back, provide_windows
from optret_assets.lake.step import Input
from optret_assets.months import first_day, month_of, shift
from optret_assets.plan.periods import MAX_DAYS_EARLY
from optret_assets.plan.task import Task

SQL = "characteristics/surface"
EGARCH_MONTHS = 12
MIN_EGARCH_RETURNS = 126


def _surface(task: Task) -> DuckDBPyRelation:
    task = task.within(SQL)
    provide_windows(task, EGARCH_MONTHS)
    _provide_numbered_days(task)
    task.store("characteristics/held_stocks")
    task.store("recent_volatilities", max_days_early=MAX_DAYS_EARLY)
    task.provide("spanned_contracts", spanned_contracts(task.sql("smile_curves").to_arrow_table()))
    series = task.sql("return_series", min_returns=MIN_EGARCH_RETURNS)
    task.provide("egarch_paths", egarch_paths(series.to_arrow_table()))
    task.define("risk_neutral", "implied_levels", "implied_duration", "realized_volatility", "volatility_uncertainty")
    return task.sql("surface_characteristics")


def _provide_numbered_days(task: Task) -> None:
    """Make the table `numbered_days`: the trading days that the last two windows may reach, counted in order."""
    days = task.calendar.between(first_day(shift(month_of(task.first_day), -2)), task.last_day)
    task.provide("numbered_days", pa.table({"date": pa.array(days, pa.date32()), "day": pa.array(range(len(days)))}))


FAMILIES = (
    Family(
        "surface_characteristics",
        "What the volatility surface shows, for each stock that has a position.",
        PER_STOCK,
        ENTRIES,
        _surface,
        inputs=(
            Input("positions"),
            Input("stocks"),
            Input("zero_rates"),
            looking_back("surface", 2),
            looking_back("stock_history", EGARCH_MONTHS),
        ),
    ),
)
