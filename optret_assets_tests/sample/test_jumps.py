"""A jump in the price is a return, unless the strikes show a split. Each case is one stock of one market."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from optret_assets.report.faults import about_faults
from optret_assets_tests import retail
from optret_assets_tests.harness import build, opened, query
from optret_assets_tests.retail import DAYS, EVENT, after_split, chain, closes

IS_AFTER = np.array(DAYS) >= EVENT
NEXT_DAY = date(2021, 3, 11)
CALM = (closes() * 100 / closes()[EVENT]).round(2)


def near(spacing, width):
    """The strikes that a file keeps if it keeps those within a share of the price."""
    return lambda spot: [k for k in np.arange(1, 2000) * spacing(spot) if abs(k / spot - 1) <= width]


WINDOWS = {
    "fives": near(lambda spot: 5, 0.2),
    "narrow": near(lambda spot: 1, 0.04),
    "graded": near(lambda spot: 2.5 if spot < 70 else 5, 0.15),
}
MOVES = (0.3, 0.42, 0.5, 0.56, 2 / 3, 0.8, 1.126, 1.25, 1.5, 1.7, 2, 3)
# Where the price halves, the graded strikes halve too. Only the open interest then tells a crash from a split.
JUMPS = [(window, move) for window in WINDOWS for move in MOVES]
SPLITS = [(window, ratio) for window in WINDOWS for ratio in (1.25, 1.5, 2, 3, 7, 20, 1 / 2, 1 / 10)]


def jumping(name, window, move):
    rows = chain((CALM * np.where(IS_AFTER, move, 1)).round(2), name, WINDOWS[window])
    return rows.assign(open_interest=(1000 * np.exp(-4 * np.log(rows.strike / 100) ** 2)).round())


def splitting(name, window, ratio, prices=CALM):
    rows = after_split(chain(prices, name, WINDOWS[window]), ratio)
    return rows.assign(strike=rows.strike.round(2), open_interest=100)


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    quotes = [jumping(f"jump {window} {move:.2f}", window, move) for window, move in JUMPS]
    quotes += [splitting(f"split {window} {ratio:.2f}", window, ratio) for window, ratio in SPLITS]
    rising = chain((CALM * np.where(IS_AFTER, 1.12, 1)).round(2), "split and rise")
    quotes += [after_split(rising), splitting("listed", "fives", 2)]
    quotes += [splitting("split unquoted", "fives", 2), jumping("jump unquoted", "fives", 0.5)]
    quotes += [splitting("never quoted", "fives", 2)]
    rows = pd.concat(quotes)
    stocks = rows[["date", "underlying", "spot"]].drop_duplicates().rename(columns={"spot": "close"})
    stocks["split_factor"] = np.where(stocks.underlying == "listed", 1, np.nan)
    is_missing = rows.underlying.str.endswith("unquoted") & (rows.date == EVENT)
    is_missing |= (rows.underlying == "never quoted") & (rows.date >= EVENT)
    folder = retail.write(tmp_path_factory.mktemp("jumps"), rows[~is_missing], stocks=stocks)
    build(folder, "option_returns", "stock_history")
    return folder


@pytest.fixture(scope="module")
def held(market):
    columns = "underlying, list(distinct exit_reason) as reasons, avg(gain) as gain"
    rows = query(market, f"select {columns} from option_returns where formation_date = '2021-03-05' group by all")
    return rows.assign(reasons=rows.reasons.map(list)).set_index("underlying")


@pytest.mark.parametrize(("window", "move"), JUMPS)
def test_a_real_jump_is_a_large_gain_although_the_old_strikes_leave_the_file(held, window, move):
    row = held.loc[f"jump {window} {move:.2f}"]
    assert row.reasons == ["period_end"]
    assert row.gain > 0.1 * abs(100 * move - 100)


@pytest.mark.parametrize("name", [*(f"split {window} {ratio:.2f}" for window, ratio in SPLITS), "split and rise"])
def test_strikes_that_reappear_divided_are_a_split(held, name):
    assert held.loc[name].reasons == ["adjusted"]
    assert abs(held.loc[name].gain) < 0.5


def test_a_source_that_lists_splits_is_believed(held):
    assert held.loc["listed"].reasons == ["period_end"]


def test_the_next_quotes_decide_where_the_day_has_none(market, held):
    assert held.loc[["jump unquoted", "split unquoted", "never quoted"]].reasons.sum() == [
        *("period_end", "adjusted", "adjusted")
    ]
    shown = query(market, "select underlying, shown_on::varchar as day from undeclared_splits").set_index("underlying")
    assert shown.day["split unquoted"] == str(NEXT_DAY)
    with opened(market) as catalog:
        assert f"No quotes show whether the jump in the price of never quoted on {EVENT}" in about_faults(catalog.db)[1]


def test_a_stocks_own_return_uses_no_later_quotes(market):
    returns = query(market, f"from stock_history where date = '{EVENT}'").set_index("security")["ret"]
    assert returns[["jump unquoted", "split unquoted", "split fives 2.00"]].isna().all()
    assert returns["jump fives 0.50"] == pytest.approx(50 / CALM[date(2021, 3, 9)] - 1)
