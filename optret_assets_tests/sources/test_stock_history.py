"""Daily stock returns where there is no CRSP."""

import numpy as np

from optret_assets_tests.harness import build, query
from optret_assets_tests.markets import FRIDAY, MONDAY, THURSDAY, TUESDAY, WEDNESDAY, Market, closes, mids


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
    found = returns(Market(quotes, closes(100, 50, 25)).write(tmp_path))
    np.testing.assert_allclose(found, [np.nan, np.nan, -0.5])
