"""Worked cases at the edges of the rules."""

from datetime import date, timedelta
from math import sqrt

import pandas as pd
import pytest

from optret_assets.characteristics.options import steps
from optret_assets.market.calendar import NYSE
from optret_assets_tests.characteristics.options import market
from optret_assets_tests.staged import Staged

DAYS = NYSE.between(date(2021, 2, 26), date(2021, 3, 31))
EVE, FIRST, *_, FORMATION = DAYS
QUOTE = {
    "underlying": "ACME",
    "expiry": date(2021, 4, 30),
    "is_call": True,
    "strike": 100.0,
    "bid": 3.9,
    "ask": 4.1,
    "volume": 10,
    "open_interest": 100,
    "iv": 0.3,
    "delta": 0.5,
    "is_standard": True,
}


def build(quotes, *wanted, stocks=(), curve=((30, 0.3),), dividends=True):
    """The rows of the last of `wanted` for March. Quotes and stocks are given by how they differ from the usual."""
    quotes = pd.DataFrame([QUOTE | {"contract_id": f"{number:02}"} | row for number, row in enumerate(quotes)])
    prices = {day: {"date": day, "underlying": "ACME", "close": 100.0, "split_factor": 1.0} for day in DAYS}
    prices |= {row["date"]: prices[row["date"]] | row for row in stocks}
    points = [(day, "ACME", days, delta, iv) for day in DAYS for days, iv in curve for delta in (50, -50)]
    staged = Staged(
        market.plan("month", EVE, FORMATION, dividends=dividends),
        quotes=quotes,
        stocks=pd.DataFrame(prices.values()).assign(security="ACME"),
        stock_history=pd.DataFrame({"date": DAYS, "security": "ACME", "ret": 0.0}),
        positions=quotes[quotes.date == FORMATION].assign(formation_date=FORMATION, spot=100.0, mid=4.0),
        surface=pd.DataFrame(points, columns=["date", "underlying", "days", "delta", "iv"]),
        zero_rates=pd.DataFrame({"date": FORMATION, "days": range(100), "rate": 0.0}),
        rates=pd.DataFrame({"date": DAYS, "rate": 0.0}),
    )
    return [staged.build(getattr(step, "step", step), "2021-03") for step in wanted][-1]


def expiring_in(days, **terms):
    return {"date": FORMATION, "expiry": FORMATION + timedelta(days=days), **terms}


def test_atm_iv_is_linear_in_variance_and_flat_outside():
    found = build(map(expiring_in, (15, 30, 45, 60, 400)), steps.CONTRACT_FAMILY, curve=[(30, 0.2), (60, 0.4)])
    assert found.atm_iv.tolist() == pytest.approx([0.2, 0.2, sqrt((1.2 + 9.6) / 2 / 45), 0.4, 0.4])


def test_the_edges_of_the_buckets():
    # At 30% and a year, the at-the-money strikes run from 74.08 to 134.99.
    strikes = [(74, True), (74, False), (74.1, False), (134.9, True), (135, True), (135, False)]
    quotes = [expiring_in(365, strike=strike, is_call=is_call) for strike, is_call in strikes]
    found = build([*quotes, expiring_in(90), expiring_in(91)], steps.CONTRACT_FAMILY)
    classes = ["itm_call", "otm_put", "atm", "atm", "otm_call", "itm_put"]
    assert found.bucket.tolist() == [*(f"long_term_{name}" for name in classes), "short_term_atm", "long_term_atm"]


def test_without_a_surface_a_position_has_no_bucket():
    [row] = build([expiring_in(30)], steps.CONTRACT_FAMILY, curve=()).itertuples()
    assert row.ttm == 30
    assert pd.isna([row.bucket, row.atm_iv, row.m_degree]).all()


@pytest.mark.parametrize("new_strike", [66.67, 66.625])
def test_a_return_follows_its_contract_across_a_split_on_the_first_of_a_month(new_strike):
    quotes = [
        {"date": EVE, "contract_id": "100", "bid": 2.9, "ask": 3.1},
        {"date": FIRST, "contract_id": "66", "strike": new_strike, "bid": 2.1, "ask": 2.3},
        {"date": FIRST, "contract_id": "100", "bid": 0.1, "ask": 0.2},
    ]
    found = build(quotes, steps.BUCKET_DAYS, stocks=[{"date": FIRST, "close": 66.0, "split_factor": 1.5}])
    assert found.set_index("bucket").ret.dropna().to_dict() == pytest.approx({"short_term_atm": 2.2 * 1.5 / 3 - 1})


def test_a_day_without_a_quote_breaks_the_returns():
    found = build([{"date": day} for day in DAYS[:5] if day != DAYS[2]], steps.BUCKET_DAYS)
    assert found.dropna(subset="ret").date.dt.date.tolist() == [DAYS[1], DAYS[4]]


def test_a_mid_that_never_moves():
    # As doubles, 0.1 + 0.5 and 0.2 + 0.4 differ.
    quotes = [{"date": day, "bid": (0.1, 0.2)[day.day % 2], "ask": (0.5, 0.4)[day.day % 2]} for day in DAYS]
    [row] = build(quotes, steps.BUCKET_DAYS, steps.BUCKET_FAMILY).itertuples()
    assert (row.pzeros, row.hvol, row.roll, row.illiq, row.amihud, row.bucket_vol_share) == (1, 0, 0, 0, 0, 1)
    assert row.ocgo == pytest.approx(-(0.9**20))
    assert pd.isna([row.pfht, row.pifht, row.hskew, row.hkurt, row.gammaps, row.iv_rank]).all()


def test_unknown_volume_and_open_interest_give_nulls():
    quotes = [{"date": day, "volume": None, "open_interest": None} for day in DAYS]
    for summary, family in ((steps.BUCKET_DAYS, steps.BUCKET_FAMILY), (steps.OPTION_ACTIVITY, steps.UNDERLYING_FAMILY)):
        found = build(quotes, summary, family)
        assert len(found) == 1
        assert found[[entry.name for entry in family.entries]].isna().all(axis=None)


def test_a_non_standard_contract_counts_in_totals_and_in_no_pair():
    quotes = [expiring_in(30), expiring_in(30, is_call=False, iv=0.34)]
    quotes.append(expiring_in(30, is_call=False, iv=0.9, is_standard=False))
    [row] = build(quotes, steps.OPTION_ACTIVITY, steps.UNDERLYING_FAMILY).itertuples()
    assert (row.vol, row.toi) == (30, 300)
    assert (row.vs_level, row.civpiv) == pytest.approx((-0.04, -0.04))


def test_borrowing_costs_need_a_dividend_source():
    quotes = [expiring_in(30), expiring_in(30, is_call=False, bid=4.9, ask=5.1)]
    known, unknown = (build(quotes, *steps.SUMMARIES[:1], steps.UNDERLYING_FAMILY, dividends=d) for d in (True, False))
    assert (known.fric[0], known.shrtfee[0]) == pytest.approx((-0.01, 1 - 0.99 ** (1 / 30)))
    assert unknown[["fric", "shrtfee"]].isna().all(axis=None)


def test_empty_months_give_no_rows():
    # The data stops before March has a formation date.
    staged = Staged(market.plan("month", date(2021, 2, 1), date(2021, 3, 10)))
    for step in (*steps.SUMMARIES, *(family.step for family in steps.FAMILIES)):
        assert staged.build(step).empty
