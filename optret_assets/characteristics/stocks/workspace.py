"""What the queries on stocks and on accounts expect to find in the database."""

from datetime import date, timedelta

import pyarrow as pa

from optret_assets.lake.code import read_sql
from optret_assets.lake.task import Task
from optret_assets.sample.calendar import FRIDAY, trading_days_between

CALENDAR = pa.schema({"date": pa.date32(), "day_number": pa.int32(), "friday": pa.date32()})


def load_macros(task: Task) -> None:
    """Make the macros for compounding and least squares."""
    task.db.execute(read_sql("characteristics/stocks/macros"))


def store(task: Task, *names: str) -> None:
    """Like `Task.define`, but as tables: for rows that several queries read."""
    for name in names:
        task.sql(name).to_table(name.rpartition("/")[2])


def provide_calendar(task: Task, first: date, last: date) -> None:
    """Make the table `calendar`: the trading days of a span, each with its number and the Friday of its week."""
    days = trading_days_between(first, last)
    fridays = [day + timedelta(days=FRIDAY - day.weekday()) for day in days]
    task.provide("calendar", pa.table([days, list(range(len(days))), fridays], schema=CALENDAR))
