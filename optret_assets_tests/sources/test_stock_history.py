"""Daily stock returns where there is no CRSP."""

from datetime import date

import numpy as np

from optret_assets_tests.harness import build, edit, query
from optret_assets_tests.markets import (
    FRIDAY,
    MONDAY,
    STOCK,
    THURSDAY,
    TUESDAY,
    WEDNESDAY,
    Market,
    closes,
    mids,
    write_csv,
)


def unlisted(*prices, **rest):
    """Closes from a source that lists no splits."""
    return [row | {"split_factor": None} for row in closes(*prices, **rest)]


def returns(folder):
    build(folder, "stock_history")
    return query(folder, "from stock_history where security != 'CLOCK' order by security, date").ret


def test_returns_have_dividends_and_splits_and_the_index_is_left_out(tmp_path):
    stocks = closes(100, 101, None, 51, 40) + closes(4000, 4010, underlying="^SPX")
    stocks = [row | {"split_factor": 2 if row["date"] >= WEDNESDAY else 1} for row in stocks]
    dividends = [{"ex_date": MONDAY, "amount": 2}, {"ex_date": THURSDAY, "kind": "spinoff"}]
    found = returns(Market(stocks=stocks, dividends=dividends).write(tmp_path))
    np.testing.assert_allclose(found, [np.nan, 0.03, 102 / 101 - 1, np.nan])


def test_an_undeclared_split_is_no_return_but_a_crash_is(tmp_path):
    quotes = mids((5, 0.5), days=[FRIDAY]) + mids((2.5, 0.5), (1, 0.2), days=[MONDAY, TUESDAY], strike=50)
    found = returns(Market(quotes, unlisted(100, 50, 25)).write(tmp_path))
    np.testing.assert_allclose(found, [np.nan, np.nan, -0.5])


def test_a_crash_that_brings_lower_strikes_is_no_split(tmp_path):
    before = [{"strike": strike} for strike in (90, 100, 110)]
    after = [{"date": MONDAY, "strike": strike} for strike in range(30, 120, 10)]
    np.testing.assert_allclose(returns(Market(before + after, unlisted(100, 60)).write(tmp_path)), [np.nan, -0.4])


def test_a_split_whose_new_strikes_overlap_the_old_ones_is_found(tmp_path):
    before = [{"strike": strike} for strike in range(10, 210, 10)]
    after = [{"date": MONDAY, "strike": row["strike"] / 2} for row in before]
    assert returns(Market(before + after, unlisted(100, 50)).write(tmp_path)).isna().all()


def test_a_split_long_before_the_start_is_still_no_return(tmp_path):
    days = (date(2019, 1, 7), date(2019, 1, 8), FRIDAY)
    quotes = [{"date": days[0]}, {"date": days[1], "strike": 50}]
    Market(quotes, unlisted(100, 50, days=days), days=days).write(tmp_path)
    edit(tmp_path / "optret.toml", "[study]", '[study]\nstart = "2021-03"')
    assert returns(tmp_path).isna().tolist() == [True, True]


def test_the_move_of_a_missing_day_is_not_lost(tmp_path):
    Market().write(tmp_path)
    rows = [{"date": FRIDAY}, {"date": TUESDAY, "close": 110}, {"date": WEDNESDAY, "close": 110, "total_return": 0.01}]
    write_csv(tmp_path / "stocks.csv", STOCK | {"total_return": 0}, rows)
    np.testing.assert_allclose(returns(tmp_path), [0, 0.1, 0.01])
