"""Closes and options that disagree for a day, or that are a day apart. Each case is one stock of one market."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets.report.faults import about_faults
from optret_assets_tests import retail
from optret_assets_tests.harness import build, edit, opened, query, stale
from optret_assets_tests.retail import DAYS, EVENT, chain, closes

PRICES = closes()
FIRST_OF_MARCH, THURSDAY, FRIDAY = date(2021, 3, 1), date(2021, 3, 11), date(2021, 3, 12)
FALLEN = (PRICES * np.where(np.array(DAYS) >= FRIDAY, 0.88, 1)).round(2)


def off(factor, *days):
    return PRICES * np.where(np.isin(DAYS, days), factor, 1)


# The price at which the options were quoted, and the close.
WRONG_CLOSES = {
    "HIGH": (PRICES, off(1.08, EVENT)),
    "LOW AT EXIT": (PRICES, off(0.7, FRIDAY)),
    "TENTH": (PRICES, off(0.1, FIRST_OF_MARCH)),
    "TWICE": (PRICES, off(2, THURSDAY, FRIDAY)),
    "STOOD STILL": (FALLEN, FALLEN.mask(FALLEN.index == FRIDAY, FALLEN[THURSDAY])),
}
OTHERS = {
    "CLEAN": (PRICES, PRICES),
    "FALLEN": (FALLEN, FALLEN),
    "OTHER CHAIN": (off(1.1, FRIDAY), PRICES),
    "BORROWED": (PRICES * np.linspace(1, 0.93, len(DAYS)), PRICES),
    "BORROWED AND WRONG": (PRICES * np.linspace(1, 0.93, len(DAYS)), off(1.3, DAYS[-2])),
    "FIRST DAY": (PRICES, off(1.3, DAYS[0])),
    "LASTING": (PRICES, off(1.3, *DAYS[2:])),
    "FROZEN": (FALLEN, FALLEN),
    "CALLS ONLY": (PRICES, off(10, EVENT)),
}


def stock_file(prices_by_name):
    return pd.concat(pd.DataFrame({"date": DAYS, "ticker": name, "close": p}) for name, p in prices_by_name.items())


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    cases = WRONG_CLOSES | OTHERS
    quotes = pd.concat(chain(quoted, name) for name, (quoted, _) in cases.items()).drop(columns="spot")
    is_frozen = quotes.underlying == "FROZEN"
    repeated = quotes[is_frozen & (quotes.date == THURSDAY)].assign(date=FRIDAY)
    is_left_out = (is_frozen & (quotes.date == FRIDAY)) | ((quotes.underlying == "CALLS ONLY") & ~quotes.is_call)
    stocks = stock_file({name: listed for name, (_, listed) in cases.items()})
    folder = retail.write(tmp_path_factory.mktemp("parity"), pd.concat([quotes[~is_left_out], repeated]), stocks=stocks)
    build(folder, "option_returns", "stock_history")
    return folder


@pytest.fixture(scope="module")
def returns(market):
    rows = query(market, "from option_returns")
    return rows.pivot(index=["formation_date", "is_call", "strike"], columns="underlying", values="ret")


@pytest.mark.parametrize("name", WRONG_CLOSES)
def test_the_options_price_takes_the_place_of_a_wrong_close(market, returns, name):
    true_prices, _ = WRONG_CLOSES[name]
    staged = query(market, f"from stocks where underlying = '{name}' order by date")
    assert list(staged.close) == pytest.approx(list(true_prices), abs=0.015)
    clean = returns["FALLEN" if true_prices is FALLEN else "CLEAN"]
    assert list(returns[name]) == pytest.approx(list(clean), abs=0.001, nan_ok=True)
    history = query(market, f"from stock_history where security = '{name}' order by date")
    assert list(history.ret[1:]) == pytest.approx(list(true_prices.pct_change()[1:]), abs=0.001)


def test_a_chain_that_leaps_for_a_day_gives_no_value_and_no_position(market, returns):
    assert returns.loc[str(FRIDAY), "OTHER CHAIN"].isna().all()
    assert list(returns.loc["2021-03-05", "OTHER CHAIN"]) == pytest.approx(
        list(returns.loc["2021-03-05", "CLEAN"]), abs=0.001
    )


def test_a_frozen_chain_or_a_growing_fee_overrules_no_close(market, returns):
    rejected = set(query(market, "from stocks where rejected is not null").underlying)
    assert rejected == {*WRONG_CLOSES, "OTHER CHAIN", "BORROWED AND WRONG", "FIRST DAY", "LASTING"}
    week = returns.loc["2021-03-05"]
    assert list(week["FROZEN"]) == pytest.approx(list(week["FALLEN"]), abs=0.001)


def test_a_wrong_close_is_found_beside_a_fee(returns):
    assert list(returns["BORROWED AND WRONG"].dropna()) == pytest.approx(list(returns["BORROWED"].dropna()), abs=0.01)


def test_a_large_gap_that_lasts_or_that_opens_the_data_gives_no_price_and_no_false_return(market, returns):
    lasting = query(market, "from stocks where underlying = 'LASTING' order by date")
    assert list(lasting.rejected.fillna("")) == [""] * 2 + ["close"] * 3 + ["both"] * (len(DAYS) - 5)
    assert lasting.close[5:].isna().all()
    assert returns["LASTING"].count() == 10
    assert returns["LASTING"].abs().max() < 0.03
    assert returns.loc[str(DAYS[0]), "FIRST DAY"].isna().all()
    assert returns["FIRST DAY"].count() == 30


def test_neither_a_change_of_the_first_expiry_nor_a_declared_split_overrules_a_close(tmp_path):
    """ROLLED costs 0.5% to borrow until its first expiry, and 7% until its next. MERGED keeps its old contracts."""
    first = chain(PRICES[PRICES.index <= FRIDAY] * 0.995, "ROLLED").assign(expiry=FRIDAY)
    quotes = pd.concat([first, chain(PRICES * 0.93, "ROLLED"), chain(PRICES[PRICES.index <= EVENT], "MERGED")])
    stocks = stock_file({"ROLLED": PRICES, "MERGED": off(10, *DAYS[DAYS.index(EVENT) :])})
    events = f"date,underlying,split\n{EVENT},MERGED,0.1\n"
    build(retail.write(tmp_path, quotes.drop(columns="spot"), stocks=stocks, events=events), "undeclared_splits")
    rejected = query(tmp_path, "select underlying, date::varchar, rejected from stocks where rejected is not null")
    assert rejected.values.tolist() == [["MERGED", str(EVENT), "quotes"]]


def test_a_tenfold_close_that_is_back_the_next_day_needs_no_parity(returns):
    calls = returns.dropna(subset="CALLS ONLY")
    assert len(calls) == 20
    assert list(calls["CALLS ONLY"]) == pytest.approx(list(calls["CLEAN"]), abs=0.005)


def test_the_notices_name_the_stock_and_the_day(market):
    with opened(market) as catalog:
        about_closes, about_quotes, about_both, _ = about_faults(catalog.db)
    assert f"HIGH on {EVENT} ({1.08 * PRICES[EVENT]:.2f} against" in about_closes
    assert f"the quotes of OTHER CHAIN on {FRIDAY}" in about_quotes
    assert f"LASTING on {DAYS[-1]}" in about_both


def two_stocks(folder, late_quotes=0, late_closes=0):
    """The second has the first one's prices, so many trading days late."""
    following = dict(zip(DAYS, [*DAYS[1:], date(2021, 3, 22)], strict=True))
    late = chain(PRICES, "LATE")
    late["date"] = late.date.map(following) if late_quotes else late.date
    stocks = stock_file({"ACME": PRICES, "LATE": PRICES.shift(late_closes)})
    return retail.write(folder, pd.concat([chain(PRICES), late]).drop(columns="spot"), stocks=stocks)


def test_quotes_from_the_next_morning_are_refused_and_the_setting_dates_them_rightly(tmp_path):
    with pytest.raises(OptretError, match=r"quotes are a day older than their date.*\(LATE\).*saved_before_open"):
        build(two_stocks(tmp_path, late_quotes=1), "quotes")
    edit(tmp_path / "optret.toml", "greeks =", 'saved_before_open = "late"\ngreeks =')
    build(tmp_path, "option_returns")
    found = query(tmp_path, "from option_returns order by all").groupby("underlying").ret.agg(list)
    assert len(found["ACME"]) == 40
    assert found["LATE"] == found["ACME"]


def test_closes_of_the_day_before_are_refused(tmp_path):
    with pytest.raises(OptretError, match=r"stock prices are a day older than the quotes.*\(LATE\)"):
        build(two_stocks(tmp_path, late_closes=1), "quotes")


def test_a_month_depends_on_the_one_before_only_if_it_began_with_a_gap(tmp_path):
    for name, listed in (("clean", PRICES), ("gap", off(0.1, FIRST_OF_MARCH))):
        folder = retail.write(tmp_path / name, chain(PRICES), stocks=stock_file({"ACME": listed}))
        build(folder, "stocks")
        revised = pd.read_csv(folder / "quotes.csv").assign(volume=lambda rows: 5 + (rows.date < "2021-03"))
        revised.to_csv(folder / "quotes.csv", index=False)
        assert ("stocks 2021-03" in stale(folder)) == (name == "gap")


def test_quotes_from_before_the_close_are_hedged_at_their_own_price(tmp_path):
    rows = chain(PRICES.drop(EVENT))
    datashop = pd.DataFrame(
        {"underlying_symbol": "ACME", "quote_date": rows.date, "expiration": rows.expiry, "strike": rows.strike}
    ).assign(
        option_type=np.where(rows.is_call, "C", "P"),
        bid_1545=rows.bid,
        ask_1545=rows.ask,
        underlying_bid_1545=rows.spot - 0.01,
        underlying_ask_1545=rows.spot + 0.01,
    )
    folder = retail.write(tmp_path, datashop, stocks=stock_file({"ACME": PRICES + 0.3}))
    edit(folder / "optret.toml", '"vendor"', '"computed"')
    build(folder, "stocks")
    expected = PRICES + 0.3 * (PRICES.index == EVENT)
    assert list(query(folder, "from stocks order by date").close) == pytest.approx(list(expected))
