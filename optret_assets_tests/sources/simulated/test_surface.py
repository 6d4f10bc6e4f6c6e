from datetime import date

import numpy as np
from scipy.stats import norm

from optret_assets_tests.sources.simulated.exports import row, rows


def test_each_strike_has_its_delta(clean):
    points = clean.sql("""
        select close, impl_strike, impl_volatility * sqrt(days / 365) as deviation, delta, cp_flag = 'P' as is_put
        from vsurfd join stocks using (secid, date)
        where secid not in (select secid from distributions where distr_type = 1)
    """).fetchnumpy()

    d1 = np.log(points["close"] / points["impl_strike"]) / points["deviation"] + points["deviation"] / 2

    np.testing.assert_allclose(norm.cdf(d1) - points["is_put"], points["delta"] / 100, atol=1e-4)


def test_it_agrees_with_the_quotes_of_the_same_maturity_and_strike(clean):
    matches, typical_error, largest_error = row(
        clean,
        """
        with errors as (
            select abs(quotes.impl_volatility / vsurfd.impl_volatility - 1) as error
            from quotes join vsurfd using (secid, date, cp_flag)
            where exdate - (dayname(exdate) = 'Saturday')::int = date + days::int
                and abs(strike / impl_strike - 1) < 0.002 and mid > 0.5
        )
        select count(*), median(error), max(error) from errors
        """,
    )

    assert matches > 50
    assert typical_error < 0.002
    assert largest_error < 0.02


def test_it_is_at_the_money_daily_and_a_smile_where_a_week_or_month_ends(clean):
    april = dict(
        rows(
            clean,
            "select date, count(*) from vsurfd where secid = 100001 and date_trunc('month', date) = '2014-04-01'"
            " group by date",
        )
    )

    assert sorted(day for day, points in april.items() if points == 3 * 2 + 5 * 18) == [
        date(2014, 4, day) for day in (4, 11, 17, 25, 30)
    ]
    assert sum(points == 8 * 2 for points in april.values()) == 16
    assert rows(clean, "select distinct secid, date from vsurfd order by all") == rows(
        clean, "select secid, date from stocks order by all"
    )
