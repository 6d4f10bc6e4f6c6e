import numpy as np
import pytest

from optret_assets_tests.sources.simulated.exports import SP500, VIX, row, rows


def test_the_index_is_the_market_factor_and_the_vix_is_its_volatility(clean):
    largest_error, surprise = row(
        clean,
        f"""
        select max(abs(spx."return" - mktrf)), stddev(spx."return" * sqrt(252) / (vix.open / 100))
        from factors_daily
        join (from secprd where secid = {SP500}) as spx using (date)
        join (from secprd where secid = {VIX}) as vix using (date)
        """,
    )

    assert largest_error < 2e-5
    assert surprise == pytest.approx(1, abs=0.15)


def test_the_market_factor_is_the_value_weighted_return_in_crsp(clean):
    (largest_error,) = row(
        clean,
        """
        with weighted as (
            select dlycaldt as date, dlyret, lag(dlyprc * shrout) over (partition by permno order by dlycaldt) as value
            from dsf_v2
        ),
        market as (
            select date, weighted_avg(dlyret, value) as ret from weighted group by date having count(value) = count(*)
        )
        select max(abs(ret - mktrf)) from market join factors_daily using (date)
        """,
    )

    assert largest_error < 1e-4


def test_the_bear_portfolio_has_its_strikes_on_every_day_and_five_days_later(clean):
    days, farthest, gaps = row(
        clean,
        f"""
        with puts as (from opprcd where secid = {SP500} and cp_flag = 'P' and am_settlement = 1 and best_bid > 0),
        levels as (
            select date, spx.close, vix.close / 100 as vix, lead(date, 5) over (order by date) as exit_date
            from (from secprd where secid = {SP500}) as spx join (from secprd where secid = {VIX}) as vix using (date)
        ),
        misses as (
            select *, abs(ln(strike / close) / (vix * sqrt((exdate - date) / 365)) + distance) as miss
            from puts join levels using (date) cross join (values (1), (1.5)) as legs(distance)
            where date_diff('month', date, exdate) = 1
        ),
        legs as (
            select date, exit_date, distance, min(miss) as miss, arg_min(optionid, miss) as id from misses group by all
        )
        select count(distinct legs.date), max(miss), countif(exit_date is not null and later.optionid is null)
        from legs left join opprcd as later on later.optionid = id and later.date = exit_date
        """,
    )

    assert (days,) == row(clean, "select count(distinct date) from stocks")
    assert farthest < 0.15
    assert gaps == 0


def test_an_index_put_keeps_its_terms_and_has_no_truth(clean):
    assert rows(clean, "select optionid from opprcd group by optionid, date having count(*) > 1") == []
    assert row(clean, f"select count(distinct (optionid, exdate, strike)) from opprcd where secid = {SP500}") == row(
        clean, f"select count(distinct optionid) from opprcd where secid = {SP500}"
    )
    assert rows(clean, f"from truth join opprcd on contract_id = optionid::varchar where secid = {SP500}") == []


def test_no_interest_is_paid(clean):
    rates = rows(clean, "select rate from zerocd union all select rf from factors_daily")

    np.testing.assert_array_equal(np.unique(rates), [0])
