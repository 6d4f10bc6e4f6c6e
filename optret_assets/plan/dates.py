"""The months that a step reads, and the dates that it uses, as the calendar decides them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date, timedelta

from optret_assets.lake.basis import fact
from optret_assets.lake.step import Dating, Input
from optret_assets.months import first_day, last_day, month_of, months_between, shift
from optret_assets.plan.periods import Period
from optret_assets.plan.plan import Plan, Split


@fact("formation dates")
def formed(plan: Plan, month: str) -> list[Period]:
    """The month's periods, as far as they are known when they are formed."""
    return [replace(period, end_date=None) for period in plan.formed_in(month)]


@fact("holding periods")
def ended(plan: Plan, month: str) -> list[Period]:
    """The periods that end in the month."""
    return plan.ended_in(month)


@fact("periods forecast")
def forecast_periods(plan: Plan, month: str) -> list[Period]:
    """Those of `formed` that are forecast."""
    return plan.tested(formed(plan, month))


@fact("periods tested")
def tested_periods(plan: Plan, month: str) -> list[Period]:
    """Those of `ended` that were forecast."""
    return plan.tested(plan.ended_in(month))


@fact("periods tested")
def all_tested_periods(plan: Plan) -> list[Period]:
    """Every period that is forecast, also the newest, which has not ended."""
    return plan.tested(plan.periods)


@fact("training and validation periods")
def yearly_split(plan: Plan, year: int) -> Split:
    """The periods from which the year's models learn."""
    return plan.split(year)


@fact("days with data")
def studied_days(plan: Plan, month: str) -> list[date]:
    """The month's; none if it only serves look-backs."""
    return plan.studied_days(month)


@fact("the study's first month")
def first_month(plan: Plan) -> str:
    """Earlier ones only serve look-backs."""
    return plan.span[0]


@fact("the first test month")
def first_test_month(plan: Plan) -> str:
    """The first whose returns are forecast."""
    return plan.first_test_month


@fact("the exchange calendar")
def exchange_calendar(plan: Plan, month: str) -> list[date]:
    """The trading days around the month. A new release of the calendar can add a closure."""
    so_far = plan.calendar.between(first_day(shift(month, -1)), last_day(month))
    return so_far + plan.calendar.scheduled.between(first_day(shift(month, 1)), last_day(shift(month, 2)))


@fact("the exchange calendar")
def unscheduled_days(plan: Plan) -> list[date]:
    """The sessions and the holidays that only the data shows."""
    return sorted(plan.calendar.opened | plan.calendar.closed)


def _days(plan: Plan, month: str) -> list[date]:
    return [first_day(month) + timedelta(days=number) for number in range(last_day(month).day)]


# The month that a row belongs to: that of its date, of its formation date, or of its holding period's end.
BY_DATE = Dating("date", _days)
BY_FORMATION = Dating("formation_date", lambda plan, month: [each.formation_date for each in plan.formed_in(month)])
BY_END = Dating("formation_date", lambda plan, month: [each.formation_date for each in plan.ended_in(month)])


def formation_months(periods: Iterable[Period]) -> set[str]:
    """The months in which the periods were formed."""
    return {month_of(period.formation_date) for period in periods}


def before_formation(table: str, months: int, reach: Callable[[Plan, date], date]) -> Input:
    """The table from `reach(plan, formation_date)` to the formation date, which is at most `months` back."""

    def only(plan: Plan, month: str) -> list[str]:
        periods = plan.formed_in(month)
        return months_between(month_of(reach(plan, periods[0].formation_date)), month) if periods else []

    return Input(table, (-months, 0), only)


def at_formation(table: str) -> Input:
    """The table in the months in which the periods that end in this month were formed."""
    return Input(table, (-1, 0), lambda plan, month: formation_months(plan.ended_in(month)))


def while_held(table: str) -> Input:
    """The table from the formation to the end of the periods that end in this month."""

    def only(plan: Plan, month: str) -> list[str]:
        return months_between(min(formation_months(plan.ended_in(month)), default=month), month)

    return Input(table, (-1, 0), only)
