"""Worked cases. Each is one stock in one market, held from Friday 5 March 2021 for a week."""

from datetime import date

import pytest

from optret_assets.lake.pipeline import Node
from optret_assets.market.calendar import NYSE
from optret_assets_tests.harness import build, query
from optret_assets_tests.markets import (
    FRIDAY,
    MONDAY,
    NEXT_FRIDAY,
    TUESDAY,
    WEDNESDAY,
    WEEK,
    Market,
    closes,
    mids,
)
from optret_assets_tests.sample.reference import black_scholes

FLAT = [(5, 0.5)] * 6
DEEP = {"strike": 80}


def stock(market, name, prices, quotes, dividend=None, **terms):
    market.stocks += closes(*prices, underlying=name)
    market.quotes += mids(*quotes, underlying=name, **{"contract_id": name, **terms})
    if dividend:
        market.dividends.append({"underlying": name, **dividend})


def chain(name, strikes, day, scale=1):
    """Calls with no permanent id, at prices that fall with the strike."""
    return [
        {"underlying": name, "date": day, "strike": strike / scale, "delta": 0.5}
        | {"bid": (130 - strike - 0.1) / scale, "ask": (130 - strike + 0.1) / scale}
        for strike in strikes
    ]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    market = Market()
    stock(market, "held", [100, 102, 101, 101, 101, 103], [(5, 0.5), (6.1, 0.6), *[(5.4, 0.55)] * 3, (7, None)])
    stock(market, "paid", [100, 100, 99, 99, 99, 99], [*FLAT[:2], *[(4.6, 0.45)] * 4], {"ex_date": TUESDAY})
    stock(
        market, "paid while halted", [100, 100, None, 99, 99, 99], [*FLAT[:2], *[(4.6, 0.45)] * 4], {"ex_date": TUESDAY}
    )
    deep = [(20.3, 0.9), (20.2, 0.9), (19.96, 0.9), *[(19.1, 0.9)] * 3]
    stock(market, "exercised", [100, 100, 100, 99, 99, 99], deep, {"ex_date": WEDNESDAY}, **DEEP)
    stock(
        market, "too soon to exercise", [100, *[99] * 5], [(20.3, 0.9), *[(19.2, 0.9)] * 5], {"ex_date": MONDAY}, **DEEP
    )
    stock(
        market, "spun off", [100, 101, 80, 80, 80, 80], [(5, 0.5), (5.6, 0.5)], {"ex_date": TUESDAY, "kind": "spinoff"}
    )
    stock(
        market, "special", [100, 101, 98], [(5, 0.5), (5.6, 0.5)], {"ex_date": TUESDAY, "kind": "special", "amount": 3}
    )
    stock(market, "vanished", [100, 101], [(5, 0.5), (5.6, 0.5), (9, 0.9)])
    stock(market, "gone at once", [100], FLAT)
    stock(market, "bought out", [100, 101], [(5, 0.5), (5.6, 0.6)])
    stock(market, "bankrupt", [100, 101], [(5, -0.5), (4.6, -0.4)], is_call=False)
    market.stocks += [
        {"underlying": "bought out", "date": TUESDAY, "close": None, "delisting_value": 130},
        {"underlying": "bankrupt", "date": TUESDAY, "close": None, "delisting_value": 0},
    ]
    stock(market, "no exit quote", [100, 100, 100, 100, 100, 104], FLAT[:5])
    stock(market, "frozen at exit", [100, 100, 100, 100, 100, 104], FLAT)
    stock(market, "no greeks", [100, 100, 101, 101, 101, 101], [(5, 0.5), (5, None), *[(5.5, 0.5)] * 4])

    stock(market, "split", [100, 102], [(5, 0.5), (6, 0.6)])
    market.stocks += [row | {"split_factor": 1.5} for row in closes(*[70] * 4, underlying="split", days=WEEK[1:])]
    market.quotes += mids(*[(5.2, 0.7)] * 4, days=WEEK[1:], underlying="split", contract_id="split", strike=66.67)
    stock(market, "new strike", [100, 101, 98, 98, 98, 98], [(5, 0.5), (5.6, 0.5)])
    market.quotes += mids(*FLAT, days=WEEK[1:], underlying="new strike", contract_id="new strike", strike=97)

    for name, scale, factor in (("declared", 2, 2), ("undeclared", 2, None), ("crash", 1, None)):
        market.stocks += [row | {"split_factor": factor and 1} for row in closes(100, 100, underlying=name)]
        later = closes(*[50] * 4, underlying=name, days=WEEK[1:])
        market.stocks += [row | {"split_factor": factor} for row in later]
        for day in (FRIDAY, *WEEK):
            market.quotes += chain(name, [50, 100, 110], day, scale if day >= TUESDAY else 1)
    folder = market.write(tmp_path_factory.mktemp("returns"))
    return folder, build(folder, "option_returns")


@pytest.fixture(scope="module")
def outcome(project):
    rows = query(project[0], "from option_returns where strike in (80, 100)").set_index("underlying")

    def of(name):
        row = rows.loc[name]
        return row.exit_reason, row.exit_date.date(), row.filled_days, pytest.approx(row.gain, abs=1e-10)

    return of


def test_the_methods_own_example(tmp_path):
    # One day between hedges needs a formation on Monday: the last day of August 2020.
    days = NYSE.between(date(2020, 8, 31), date(2020, 9, 30))
    quotes = mids((5, 0.5), (6.1, 0.58), (5.4, 0.5), days=days, expiry=date(2020, 10, 16))
    Market(quotes, closes(100, 102, 101, days=days), days=days, rate=0.0365, horizon="month").write(tmp_path)
    build(tmp_path, "option_returns")
    [row] = query(tmp_path, "from option_returns").itertuples()
    assert row.gain == pytest.approx(-0.010194, abs=1e-12)
    assert row.ret == pytest.approx(-0.010194 / 45, abs=1e-12)


def test_interest_runs_over_the_weekend(tmp_path):
    Market(mids(*FLAT), closes(*[100] * 6), rate=0.0365).write(tmp_path)
    build(tmp_path, "option_returns")
    assert query(tmp_path, "from option_returns")["gain"].item() == pytest.approx(7 * 0.0001 * 45)


@pytest.mark.parametrize(
    ("skipped", "exit_date", "spot"), [(None, date(2021, 3, 19), 103), (19, date(2021, 3, 18), 102)]
)
def test_expiry_pays_intrinsic_value_at_the_last_close(tmp_path, skipped, exit_date, spot):
    days = [date(2021, 2, 26), *(date(2021, 3, day) for day in (18, 19, 31) if day != skipped)]
    prices = [{"date": day, "close": {26: 100, 18: 102, 19: 103, 31: 90}[day.day]} for day in days]
    quotes = mids((5, 0.5), (2.2, 0.5), (9, 0.5), days=days[:-1], expiry=date(2021, 3, 19))
    Market(quotes, prices, days=days, horizon="month").write(tmp_path)
    build(tmp_path, "option_returns")
    [row] = query(tmp_path, "from option_returns").itertuples()
    assert (row.exit_reason, row.exit_date.date(), row.filled_days) == ("expiry", exit_date, 0)
    assert row.gain == pytest.approx(spot - 100 - 5 - 0.5 * (spot - 100))


def test_the_exit_needs_a_value_but_no_delta(outcome):
    assert outcome("held") == ("period_end", NEXT_FRIDAY, 0, 7 - 5 - (0.5 * 2 - 0.6 * 1 + 0.55 * 2))


@pytest.mark.parametrize("name", ["paid", "paid while halted"])
def test_a_dividend_goes_into_the_stocks_change(outcome, name):
    assert outcome(name) == ("period_end", NEXT_FRIDAY, 0, 4.6 - 5 - 0.5 * (99 + 1 - 100))


def test_a_deep_call_is_exercised_at_no_less_than_intrinsic(outcome):
    assert outcome("exercised") == ("exercise", TUESDAY, 0, 20 - 20.3)


def test_no_call_is_exercised_on_its_formation_date(outcome):
    assert outcome("too soon to exercise") == ("period_end", NEXT_FRIDAY, 0, 19.2 - 20.3)


@pytest.mark.parametrize("name", ["spun off", "special", "new strike"])
def test_unknown_terms_close_the_position_the_day_before(outcome, name):
    assert outcome(name) == ("adjusted", MONDAY, 0, 0.6 - 0.5)


def test_a_stock_that_stops_ends_on_its_last_price(outcome):
    assert outcome("vanished") == ("vanished", MONDAY, 0, 0.6 - 0.5)
    assert outcome("gone at once") == ("vanished", FRIDAY, 0, 0)


def test_a_delisting_value_settles_the_option_and_the_hedge(outcome):
    assert outcome("bought out") == ("delisted", TUESDAY, 0, 30 - 5 - 0.5 * 1 - 0.6 * 29)
    assert outcome("bankrupt") == ("delisted", TUESDAY, 0, 100 - 5 + 0.5 * 1 - 0.4 * 101)


@pytest.mark.parametrize("name", ["no exit quote", "frozen at exit"])
def test_an_unusable_exit_quote_is_replaced_by_the_model_and_never_by_zero(outcome, name):
    value, _ = black_scholes(True, 104, 100, 35 / 365, 0, 0.35)
    assert outcome(name) == ("period_end", NEXT_FRIDAY, 1, value - 5 - 0.5 * 4)


def test_a_quote_without_greeks_keeps_its_mid_and_takes_the_models_delta(outcome):
    _, delta = black_scholes(True, 100, 100, 39 / 365, 0, 0.35)
    assert outcome("no greeks") == ("period_end", NEXT_FRIDAY, 1, 0.5 - delta)


def test_prices_across_a_split_are_per_formation_day_share(outcome):
    assert outcome("split") == ("period_end", NEXT_FRIDAY, 0, 5.2 * 1.5 - 5 - 0.5 * 2 - 0.6 * (70 * 1.5 - 102))


def test_a_contract_with_no_id_is_followed_across_a_split(outcome):
    assert outcome("declared") == ("period_end", NEXT_FRIDAY, 0, 0)


def test_a_split_that_nothing_declares_is_no_return_but_a_crash_is(outcome, project):
    assert outcome("undeclared") == ("adjusted", MONDAY, 0, 0)
    assert outcome("crash")[:2] == ("period_end", NEXT_FRIDAY)
    [_, verdict] = project[1][Node("undeclared_splits", "2021-03")].verdicts
    assert verdict.place == f"undeclared on {TUESDAY}, by about 2"
    assert "[sources.events]" in verdict.failure.remedy
