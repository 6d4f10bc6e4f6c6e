from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from optret_assets.market.calendar import NYSE
from optret_assets.market.expiries import third_friday
from optret_assets.plan.periods import Period, holding_periods


def periods(horizon, first, last, without=()):
    days = set(NYSE.between(first, last)) - set(without)
    return holding_periods(NYSE, horizon, days, date(2000, 1, 1), date(2030, 1, 1))


def test_good_friday_moves_the_monthly_expiry_to_thursday():
    assert third_friday(2014, 4) == date(2014, 4, 18)
    assert NYSE.last_trading_day(date(2014, 4, 19)) == date(2014, 4, 17)


def test_months_are_formed_on_their_last_trading_day_and_the_newest_has_no_end():
    assert periods("month", date(2021, 4, 12), date(2021, 6, 15)) == [
        Period(date(2021, 4, 30), date(2021, 5, 28), date(2021, 5, 28), is_early=False),
        Period(date(2021, 5, 28), date(2021, 6, 30), None, is_early=False),
    ]


def test_a_week_that_ends_in_a_holiday_is_formed_on_thursday():
    found = periods("week", date(2020, 12, 21), date(2021, 1, 8))
    assert [p.formation_date for p in found] == [date(2020, 12, 24), date(2020, 12, 31), date(2021, 1, 8)]
    assert not any(p.is_early for p in found)


def test_a_skipped_close_moves_back_and_is_flagged_but_the_promised_end_stays():
    first, second = periods("month", date(2021, 3, 1), date(2021, 5, 5), without=[date(2021, 4, 30)])
    assert first == Period(date(2021, 3, 31), date(2021, 4, 30), date(2021, 4, 29), is_early=False)
    assert second == Period(date(2021, 4, 29), date(2021, 5, 28), None, is_early=True)
    assert not first.ended_before(date(2021, 4, 30))


def test_data_that_stops_short_of_the_close_has_not_skipped_it():
    [only] = periods("month", date(2021, 3, 1), date(2021, 4, 29))
    assert only.end_date is None


def test_a_period_runs_on_over_a_gap_of_more_than_three_days():
    gap = NYSE.between(date(2021, 4, 27), date(2021, 4, 30))
    first, _ = periods("month", date(2021, 3, 1), date(2021, 5, 28), without=gap)
    assert (first.due_date, first.end_date) == (date(2021, 4, 30), date(2021, 5, 28))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sampled_from(["week", "month"]), st.sets(st.dates(date(2019, 11, 1), date(2020, 3, 1)), max_size=60))
def test_periods_tile_the_data_whatever_days_are_missing(horizon, missing):
    found = periods(horizon, date(2019, 11, 1), date(2020, 3, 31), without=missing)
    assert [p.end_date for p in found] == [*(p.formation_date for p in found[1:]), None]
    assert all(p.formation_date not in missing and p.formation_date < p.due_date for p in found)
    assert len({p.due_date for p in found}) == len(found)
