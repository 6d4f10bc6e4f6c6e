"""The months that a step reads, and the dates that it uses, as the calendar decides them."""

from collections.abc import Callable, Iterable
from datetime import date

from optret_assets.lake.step import Input
from optret_assets.months import month_of, months_between
from optret_assets.plan import Plan
from optret_assets.sample.periods import Period


def formation_dates(plan: Plan, month: str) -> dict[str, object]:
    """For `Step.uses`: all that is known of the month's periods when they are formed."""
    return {"formation dates": [(period.formation_date, period.due_date) for period in plan.formed_in(month)]}


def holding_periods(plan: Plan, month: str) -> dict[str, object]:
    """For `Step.uses`: the periods that end in the month."""
    return {"holding periods": [(period.formation_date, period.end_date) for period in plan.ended_in(month)]}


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
