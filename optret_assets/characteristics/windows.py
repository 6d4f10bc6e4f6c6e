"""The months over which characteristics look back."""

from datetime import date

import pyarrow as pa

from optret_assets.config import Horizon
from optret_assets.lake.task import Task
from optret_assets.months import first_day, last_day, month_of, shift
from optret_assets.sample.calendar import last_trading_day

TRADING_DAYS_PER_MONTH = 21
WINDOWS = pa.schema(
    {"formation_date": pa.date32(), "months_back": pa.int32(), "first_day": pa.date32(), "last_day": pa.date32()}
)


def window(horizon: Horizon, formation_date: date, months_back: int) -> tuple[date, date]:
    """The first and last day of a month: a calendar month, or at the weekly horizon 21 trading days."""
    if horizon == "month":
        month = shift(month_of(formation_date), -months_back)
        return first_day(month), min(last_day(month), formation_date)
    days_back = months_back * TRADING_DAYS_PER_MONTH
    first = last_trading_day(formation_date, days_back + TRADING_DAYS_PER_MONTH - 1)
    return first, last_trading_day(formation_date, days_back)


def provide_windows(task: Task, months: int) -> None:
    """Make the table `windows`: the last `months` months of each of the partition's formation dates."""
    horizon = task.plan.settings.study.horizon
    rows = [
        (period.formation_date, back, *window(horizon, period.formation_date, back))
        for period in task.plan.formed_in(task.partition)
        for back in range(months)
    ]
    task.provide("windows", pa.Table.from_pylist([dict(zip(WINDOWS.names, row, strict=True)) for row in rows], WINDOWS))
