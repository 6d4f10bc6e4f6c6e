"""The steps that summarize each day's quotes."""

import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.characteristics.family import GROUP
from optret_assets.characteristics.options import tables
from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.plan.dates import BY_DATE
from optret_assets.plan.task import Task
from optret_assets.sample.returns import store_priced_days
from optret_assets.sources.fields import NOTICE_MONTHS

SQL = "characteristics/options"
# A month's first day is compared with the last day of the month before.
SINCE_THE_EVE = (-1, 0)
CHANGES = (
    Input("quotes", SINCE_THE_EVE),
    Input("stocks", SINCE_THE_EVE),
    Input("dividends", (-NOTICE_MONTHS - 1, 0)),
    Input("undeclared_splits"),
)
DAYS_AHEAD = {"fifth_day_on": 5, "thirty_fifth_day_on": 35}  # columns of the table `days`


def _define_changes(task: Task, quote_columns: str) -> None:
    """Make `days`, `chains`, `contract_changes`, and `chain_quotes` with those columns."""
    calendar = task.calendar
    month = calendar.between(task.first_day, task.last_day)
    before = [calendar.last_trading_day(day, 1) for day in month]
    ahead = {name: [calendar.scheduled.last_trading_day(day, -on) for day in month] for name, on in DAYS_AHEAD.items()}
    task.provide("days", pa.table({"date": month, "previous_date": before, **ahead}))
    task.skip_before("quotes", before[0])
    store_priced_days(task)
    task.define("standard_quotes")
    task.store("stock_moves", "chains")
    task.sql("chain_quotes").select(quote_columns).to_table("chain_quotes")
    task.define("contract_changes")


def _option_activity(task: Task) -> DuckDBPyRelation:
    task = task.within(SQL)
    _define_changes(task, "* exclude (open_interest, weight, contract_size)")
    # One at a time, so that their hash tables are not all in memory at once.
    task.store("daily_totals", "daily_price_impact", "daily_skew", "daily_parity", "daily_borrow_fee")
    return task.sql("option_activity")


def _bucket_days(task: Task) -> DuckDBPyRelation:
    task = task.within(SQL)
    _define_changes(task, "* exclude (delta)")
    task.store("atm_volatilities")
    return task.sql("bucket_days")


OPTION_ACTIVITY = Step(
    tables.OPTION_ACTIVITY, GROUP, Axis.MONTHS, _option_activity, inputs=(*CHANGES, Input("zero_rates")), dating=BY_DATE
)
BUCKET_DAYS = Step(
    tables.BUCKET_DAYS,
    GROUP,
    Axis.MONTHS,
    _bucket_days,
    inputs=(*CHANGES, Input("surface", SINCE_THE_EVE)),
    dating=BY_DATE,
)
