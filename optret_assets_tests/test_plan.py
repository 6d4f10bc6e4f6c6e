from datetime import date

import pytest

from optret_assets.errors import OptretError
from optret_assets.lake.partitions import Axis
from optret_assets.months import month_of
from optret_assets_tests.plans import plan_for

PAPER = (date(1996, 1, 2), date(2020, 12, 31))
SUMMER = (date(2026, 6, 9), date(2026, 8, 21))


def ends(periods):
    return month_of(periods[0].end_date), month_of(periods[-1].end_date)


def test_the_papers_split():
    plan = plan_for(*PAPER, first_test_month="2003-01", min_train_periods=59)
    split = plan.split(2010)
    assert (ends(split.train), ends(split.validation)) == (("1996-02", "2007-12"), ("2008-01", "2009-12"))
    assert plan.partitions(Axis.TEST_YEARS) == [str(year) for year in range(2003, 2022)]
    assert plan.partitions(Axis.TEST_MONTHS)[0] == "2002-12"


def test_testing_starts_as_soon_as_the_history_allows():
    plan = plan_for(*PAPER)
    assert plan.first_test_month == "2003-02"
    assert (len(plan.split(2003).train), len(plan.split(2003).validation)) == (60, 24)


def test_a_first_test_month_inside_a_year():
    plan = plan_for(*SUMMER, horizon="week", first_test_month="2026-08", min_train_periods=5, validation_periods=2)
    assert [p.formation_date.isoformat()[5:] for p in plan.tested(plan.periods)] == ["07-31", "08-07", "08-14", "08-21"]
    assert plan.split(2026).validation[-1].end_date == date(2026, 7, 31)


def test_a_period_is_never_both_learned_and_forecast_when_its_end_moves_into_the_old_year():
    days = (date(2019, 9, 3), date(2020, 2, 28), [date(2020, 1, 2), date(2020, 1, 3)])
    plan = plan_for(*days, horizon="week", min_train_periods=4, validation_periods=2)
    [moved] = [period for period in plan.periods if period.end_date == date(2019, 12, 31)]
    assert moved.due_date.year == 2020
    assert moved not in plan.split(2020).train + plan.split(2020).validation


def test_data_before_start_serves_the_look_backs_and_forms_nothing():
    plan = plan_for(*PAPER, start="2010-01", end="2010-06")
    months = plan.partitions(Axis.MONTHS)
    assert (months[0], months[-1]) == ("2005-11", "2010-06")
    assert [plan.needs_options(month) for month in ("2008-11", "2008-12")] == [False, True]
    assert (plan.periods[0].formation_date, plan.periods[-1].end_date) == (date(2010, 1, 29), None)


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({}, 'Too little history: 1 monthly holding.*needs 84.*horizon = "week"'),
        ({"horizon": "week", "min_train_periods": 6, "validation_periods": 2}, "Too little history: 7 weekly.*needs 8"),
        (
            {"horizon": "week", "min_train_periods": 5, "validation_periods": 2, "first_test_month": "2026-07"},
            "2 holding periods end before first_test_month = 2026-07.*2026-08",
        ),
        (
            {"horizon": "week", "min_train_periods": 1, "validation_periods": 1, "first_test_month": "2027-01"},
            "lies after the data.*between 2026-07 and 2026-08",
        ),
        ({"start": "2027-01"}, "The data runs from 2026-06 to 2026-08"),
    ],
)
def test_a_study_that_the_data_cannot_support(study, message):
    with pytest.raises(OptretError, match=message):
        plan_for(*SUMMER, **study).split(2026)
