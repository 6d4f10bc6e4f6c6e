"""Borrow fees: from a source, or implied by the options, and what they take from a position."""

import math
from datetime import date

import pytest

from optret_assets.errors import OptretError
from optret_assets.market.calendar import NYSE
from optret_assets_tests.harness import build, edit, query
from optret_assets_tests.markets import APRIL, FRIDAY, MONDAY, WEDNESDAY, Market, closes, mids
from optret_assets_tests.sample.bhavcopies import black_scholes

DAYS = NYSE.between(date(2021, 3, 1), date(2021, 3, 12))


def with_fees(folder, text, settings=""):
    (folder / "fees.csv").write_text(f"date,underlying,fee\n{text}")
    edit(folder / "optret.toml", "[study]", f'[sources.borrow_fees]\nfiles = "fees.csv"\n{settings}\n[study]')


def fees(folder):
    build(folder, "borrow_fees")
    return query(folder, "from borrow_fees where underlying != 'CLOCK'").set_index(["underlying", "date"])


def test_the_options_imply_the_fee_that_is_in_their_prices(tmp_path):
    """The fee is a yield on the stock. One stock's is negative, and on one day another's quotes are far off."""
    quotes, yields = [], {"HARD": 0.12, "EASY": 0.0, "ODD": -0.05}
    for day in DAYS:
        for name, fee in yields.items():
            years, seen = (APRIL - day).days / 365, 0.6 if (name, day) == ("HARD", MONDAY) else fee
            for side, strike in ((1, 95), (-1, 95), (1, 100), (-1, 100)):
                price, _ = black_scholes(side, 100 * math.exp(-seen * years), strike, years, 0.4, rate=0)
                terms = {"date": day, "underlying": name, "is_call": side == 1, "strike": strike}
                quotes.append(terms | {"bid": price - 0.05, "ask": price + 0.05})
    Market(quotes, [{"date": day, "underlying": name} for day in DAYS for name in yields], days=DAYS).write(tmp_path)
    edit(tmp_path / "optret.toml", '"vendor"', '"computed"')
    found = fees(tmp_path)
    assert list(found.fee["HARD"].index.date) == DAYS[2:]
    assert found.fee["HARD"].to_numpy() == pytest.approx(0.12, abs=0.004)
    assert found.fee[["EASY", "ODD"]].to_numpy() == pytest.approx(0, abs=1e-6)

    with_fees(tmp_path, f"{MONDAY},HARD,0.02\n")
    given = fees(tmp_path).loc["HARD"]
    assert list(given.is_implied) == [day < MONDAY for day in DAYS[2:]]
    assert set(given.fee[~given.is_implied]) == {0.02}
    edit(tmp_path / "optret.toml", "[study]", "[costs]\nimplied_fees = false\n[study]")
    assert not fees(tmp_path).is_implied.any()


def test_fees_in_percent_are_refused_until_the_unit_is_set(tmp_path):
    with_fees(Market([{}], closes(100)).write(tmp_path), f"{FRIDAY},ACME,0.3\n")
    with pytest.raises(OptretError, match="may be a percentage"):
        fees(tmp_path)
    edit(tmp_path / "optret.toml", '"fees.csv"', '"fees.csv"\nunits = { fee = "percent" }')
    assert fees(tmp_path).fee.item() == pytest.approx(0.003)


def test_the_late_return_is_after_each_days_fee(tmp_path):
    """Nothing moves. From Monday, half a share is short for two days at 10% and then two at 20%."""
    quotes = mids(*[(5, 0.5)] * 6) + mids(*[(5, -0.5)] * 6, is_call=False)
    with_fees(Market(quotes, closes(*[100] * 6)).write(tmp_path), f"{FRIDAY},ACME,0.1\n{WEDNESDAY},ACME,0.2\n")
    build(tmp_path, "late_returns")
    fee = 50 * (2 * 0.1 + 2 * 0.2) / 365
    assert list(query(tmp_path, "from late_returns order by contract_id").ret) == pytest.approx([-fee / 45, fee / 55])


def test_a_forecast_after_fees_does_not_pay_them_twice(tmp_path):
    """For a call, the buyer borrows the stock. Of the fee of 3, the forecast of `tradable` knows 2."""
    build(Market([{}], closes(100)).write(tmp_path), "rates")
    paid = [f"fee_to_pay('{model}', {forecast}, 3, 0, 2)" for model in ("g_en", "tradable") for forecast in (1, -1)]
    assert query(tmp_path, f"select {', '.join(paid)}").iloc[0].tolist() == [3, 0, 1, 2]
