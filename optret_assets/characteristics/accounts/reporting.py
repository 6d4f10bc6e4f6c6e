"""Which statements may be used on a formation date."""

from datetime import date

import pyarrow as pa

from optret_assets.characteristics.windows import reporting_month
from optret_assets.market.calendar import Calendar
from optret_assets.months import first_day, last_day, shift
from optret_assets.plan.task import Task
from optret_assets.settings.file import Settings

# A usable period ended this many months before the reporting month: at least, and at most.
ANNUAL_LAGS = (6, 18)
QUARTERLY_WINDOW_MONTHS = 5


def quarterly_lags(settings: Settings) -> tuple[int, int]:
    """As `ANNUAL_LAGS`, for quarters."""
    lag = settings.characteristics.quarterly_lag_months
    return lag, lag + QUARTERLY_WINDOW_MONTHS - 1


def usable_span(settings: Settings, formation_date: date, lags: tuple[int, int]) -> tuple[date, date]:
    """The first and last day on which a period that is usable at formation may have ended."""
    month = reporting_month(Calendar(settings.market.calendar), settings.study.horizon, formation_date)
    return first_day(shift(month, -lags[1])), last_day(shift(month, -lags[0]))


def provide_span(task: Task, name: str, lags: tuple[int, int]) -> None:
    """Make a table of that name, with the usable span of each of the partition's formation dates."""
    schema = pa.schema(dict.fromkeys(("formation_date", "first_day", "last_day"), pa.date32()))
    dates = [period.formation_date for period in task.formed()]
    rows = [dict(zip(schema.names, (day, *usable_span(task.settings, day, lags)), strict=True)) for day in dates]
    task.provide(name, pa.Table.from_pylist(rows, schema))
