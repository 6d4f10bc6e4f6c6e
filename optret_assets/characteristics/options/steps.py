"""The steps that compute characteristics from option quotes."""

from datetime import date
from statistics import NormalDist

import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.characteristics.family import BUCKET, PER_BUCKET, PER_CONTRACT, PER_STOCK, Family
from optret_assets.characteristics.options import bucket_entries, contract_entries, underlying_entries
from optret_assets.characteristics.options.summaries import BUCKET_DAYS, OPTION_ACTIVITY, SQL
from optret_assets.characteristics.windows import looking_back, provide_windows
from optret_assets.lake.step import Input
from optret_assets.market.columns import UNDERLYING
from optret_assets.plan import Plan
from optret_assets.plan.dates import before_formation
from optret_assets.plan.plan import OPTION_LOOK_BACK_MONTHS
from optret_assets.plan.task import Task
from optret_assets.sources.dividends_ahead import provide_coming_dividends
from optret_assets.sources.facts import has_dividends
from optret_assets.sources.steps import EVENTS, KNOWN_DIVIDENDS

YEAR = 252  # trading days among which iv_rank ranks
MOST_DAYS_IN_A_MONTH = 25
LAGS = pa.schema(
    {"formation_date": pa.date32(), "days_back": pa.int32(), "date": pa.date32(), "days_passed": pa.int32()}
)


def _contract(task: Task) -> DuckDBPyRelation:
    task = task.within(SQL)
    task.provide_periods(task.formed())
    task.sql("held_chains").create_view("chains")
    task.define("atm_volatilities")
    return task.sql("contract_characteristics")


def _bucket(task: Task) -> DuckDBPyRelation:
    task = task.within(SQL)
    provide_windows(task, months=1)
    _provide_lags(task)
    _provide_zero_share_quantiles(task)
    task.store("characteristics/held_stocks", "bucket_month")
    task.define("bucket_moments", "bucket_reversal", "bucket_overhang", "bucket_iv_rank", "unbroken_stocks")
    return task.sql("bucket_characteristics")


def _underlying(task: Task) -> DuckDBPyRelation:
    task = task.within(SQL)
    provide_windows(task, months=2)
    task.define("standard_quotes")
    task.store("characteristics/held_stocks", "month_ends", "month_end_quotes", "month_end_pairs")
    task.define("month_of_activity", "volatility_spreads", "call_put_spread", "term_slope")
    provide_coming_dividends(task, task.db.sql("from stocks where date in (select formation_date from windows)"))
    task.store("borrowing_costs", has_dividends=task.ask(has_dividends))
    return task.sql("underlying_characteristics")


def _provide_lags(task: Task) -> None:
    """Make `lags`: the year of trading days up to each formation date, with the calendar days since the one before."""
    rows = []
    for period in task.formed():
        for back in range(YEAR):
            day, previous = (task.calendar.last_trading_day(period.formation_date, lag) for lag in (back, back + 1))
            rows.append(dict(zip(LAGS.names, (period.formation_date, back, day, (day - previous).days), strict=True)))
    task.provide("lags", pa.Table.from_pylist(rows, LAGS))


def _provide_zero_share_quantiles(task: Task) -> None:
    """SQL has no normal quantile, and pfht needs it at few points: each share of a month's days, short of all."""
    shares = sorted({zeros / days for days in range(1, MOST_DAYS_IN_A_MONTH + 1) for zeros in range(days)})
    quantiles = [NormalDist().inv_cdf((1 + share) / 2) for share in shares]
    task.provide("zero_share_quantiles", pa.table({"share": shares, "quantile": quantiles}))


def _a_year_back(plan: Plan, formation_date: date) -> date:
    return plan.calendar.last_trading_day(formation_date, YEAR - 1)


SUMMARIES = (OPTION_ACTIVITY, BUCKET_DAYS)

CONTRACT_FAMILY = Family(
    "contract_characteristics",
    "What each position's own quote shows on the formation date, and the bucket that it is in.",
    PER_CONTRACT,
    contract_entries.CONTRACT,
    _contract,
    inputs=(Input("positions"), Input("stocks"), Input("surface"), Input("zero_rates")),
    labels=(UNDERLYING, BUCKET),
)
BUCKET_FAMILY = Family(
    "bucket_characteristics",
    "What the daily series of a bucket show, for each stock that has a position.",
    PER_BUCKET,
    bucket_entries.BUCKET,
    _bucket,
    inputs=(
        Input("positions"),
        Input("stocks"),
        before_formation("bucket_days", OPTION_LOOK_BACK_MONTHS, _a_year_back),
        looking_back("stock_history", 2),
        looking_back("rates", 1),
    ),
)
UNDERLYING_FAMILY = Family(
    "underlying_characteristics",
    "What all of a stock's options show, for each stock that has a position.",
    PER_STOCK,
    underlying_entries.UNDERLYING,
    _underlying,
    inputs=(
        Input("positions"),
        Input("stocks"),
        Input("zero_rates"),
        KNOWN_DIVIDENDS,
        EVENTS,
        looking_back("quotes", 2),
        looking_back("option_activity", 2),
        looking_back("stock_history", 1),
    ),
)
FAMILIES = (CONTRACT_FAMILY, BUCKET_FAMILY, UNDERLYING_FAMILY)
