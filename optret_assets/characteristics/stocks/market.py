"""The market's returns, against which each stock's are regressed."""

from datetime import timedelta

from duckdb import DuckDBPyRelation

from optret_assets.characteristics.family import GROUP
from optret_assets.characteristics.stocks.calendar import provide_calendar
from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.lake.table import Column, Table
from optret_assets.plan.dates import BY_DATE
from optret_assets.plan.task import Task

SQL = "characteristics/stocks"
# Far enough for the week before that of the month's first Friday, and for five trading days across any closure.
LEAD_IN = timedelta(days=14)

TABLE = Table(
    "market_returns",
    "The market's returns over the week, and over the five trading days, that end on each day.",
    ("date",),
    (
        Column("date", "date", "A trading day, or a Friday."),
        Column("weekly_mean", "double", "On Fridays: the mean return over the week of the stocks in the universe."),
        Column("riskless", "double", "The risk-free return over five days."),
        Column("market_excess", "double", "The market's return over five days, less the risk-free one."),
        Column("bear_excess", "double", "The same for the bear spread of S&P 500 puts; see bear_beta."),
    ),
)


def _build(task: Task) -> DuckDBPyRelation:
    task = task.within(SQL)
    first, last = task.first_day, task.last_day
    provide_calendar(task, first - LEAD_IN, last)
    task.db.view("stock_history").select("security").create_view("followed")
    task.define("traded_days", "weekly_returns", "bear_spreads")
    return task.sql("market_returns", first_day=first, last_day=last)


MARKET_RETURNS = Step(
    TABLE,
    GROUP,
    Axis.MONTHS,
    _build,
    tuple(Input(table, (-1, 0)) for table in ("stock_history", "factors", "quotes", "stocks", "zero_rates")),
    dating=BY_DATE,
)
