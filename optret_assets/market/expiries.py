"""The day on which a month's standard contracts expire."""

from calendar import Calendar
from datetime import date

LAST_LISTED = "last listed"  # the rule of a market in which the listed contracts tell
PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday")
FRIDAY = WEEKDAYS.index("friday")
RULES = (LAST_LISTED, *(f"{place} {weekday}" for place in PLACES for weekday in WEEKDAYS))


def nominal_expiry(rule: str, year: int, month: int) -> date:
    """By a rule like "third friday". The contracts last trade a day earlier if that is a holiday."""
    place, weekday = rule.split()
    days = [day for day in Calendar().itermonthdates(year, month) if day.month == month]
    return [day for day in days if day.weekday() == WEEKDAYS.index(weekday)][PLACES[place]]


def third_friday(year: int, month: int) -> date:
    """The nominal expiry in the United States."""
    return nominal_expiry("third friday", year, month)
