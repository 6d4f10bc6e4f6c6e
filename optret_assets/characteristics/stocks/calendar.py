"""The calendar by which the queries on stocks count days and weeks."""

from datetime import date, timedelta

import pyarrow as pa

from optret_assets.market.expiries import FRIDAY
from optret_assets.plan.task import Task

CALENDAR = pa.schema({"date": pa.date32(), "day_number": pa.int32(), "friday": pa.date32()})


def provide_calendar(task: Task, first: date, last: date) -> None:
    """Make the table `calendar`: the trading days of a span, each with its number and the Friday that ends its week."""
    days = task.calendar.between(first, last)
    fridays = [day + timedelta(days=(FRIDAY - day.weekday()) % 7) for day in days]
    task.provide("calendar", pa.table([days, list(range(len(days))), fridays], schema=CALENDAR))
