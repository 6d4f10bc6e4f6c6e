from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import pytest

from optret_assets.characteristics.accounts.summaries import ANNUAL_RATIOS
from optret_assets.characteristics.stocks.entries import ENTRIES, INDUSTRIES
from optret_assets.characteristics.stocks.market import MARKET_RETURNS
from optret_assets.characteristics.stocks.steps import FAMILY
from optret_assets.months import months_between
from optret_assets_tests.characteristics.stocks import random_stocks, stock_reference
from optret_assets_tests.characteristics.stocks.random_stocks import LAST, MONTH, assert_same, by_stock, trading_days
from optret_assets_tests.plans import plan_for
from optret_assets_tests.staged import Staged

FIRST = date(2014, 3, 12)
ANNUAL_SIC = {"c0": 7389, "c4": 2899, "c8": 2810}
HORIZONS = ("month", "week")


@cache
def random_tables():
    rng, days = np.random.default_rng(5), trading_days(FIRST)
    market = rng.normal(0, 0.008, len(days))
    history = random_stocks.stock_history(rng, days, market, 14)
    levels, quotes, zero_rates = random_stocks.index_market(rng, days[-300:], market[-300:])
    factors = pd.DataFrame({"date": days, "mktrf": market + rng.normal(0, 0.001, len(days))})
    factors["rf"] = rng.uniform(0, 1e-4, len(days))
    stocks, positions = random_stocks.with_options(history, plan_for(FIRST, LAST, horizon="week"), ("s12", "s13"))
    annual = pd.DataFrame({"company": list(ANNUAL_SIC), "sic": list(ANNUAL_SIC.values())})
    annual = annual.assign(datadate=pd.Timestamp("2017-09-30"), at=1.0, prcc_f=1.0, ni=1.0)
    return {
        "stock_history": history,
        "stocks": pd.concat([stocks, levels]),
        "positions": positions,
        "quotes": quotes,
        "zero_rates": zero_rates,
        "factors": factors.drop(index=len(days) - 100),
        "annual_accounts": pd.concat([annual, annual.assign(datadate=pd.Timestamp("2018-03-31"), sic=9999)]),
    }


@cache
def random_market_returns():
    return Staged(plan_for(FIRST, LAST), **random_tables()).build(MARKET_RETURNS, *months_between("2015-05", MONTH))


def build(plan, tables, month=MONTH, threads=1, earlier=None):
    """`earlier` holds the market's returns, of which those of `month` are built again."""
    dates = [pd.Timestamp(period.formation_date) for period in plan.periods]
    positions = tables["positions"][tables["positions"].formation_date.isin(dates)]
    staged = Staged(plan, threads, **{**tables, "positions": positions})
    staged.build(ANNUAL_RATIOS)
    staged.build(MARKET_RETURNS, month)
    if earlier is not None:
        staged.db.register("earlier", earlier[earlier.date < f"{month}-01"])
        staged.db.execute("insert into stored.market_returns from earlier")
    return by_stock(staged.build(FAMILY.step, month))


@cache
def found(horizon):
    return build(plan_for(FIRST, LAST, horizon=horizon), random_tables(), earlier=random_market_returns())


@cache
def expected(horizon):
    dates = [period.formation_date for period in plan_for(FIRST, LAST, horizon=horizon).formed_in(MONTH)]
    return by_stock(stock_reference.characteristics(random_tables(), trading_days(FIRST), dates, horizon, ANNUAL_SIC))


def from_closes(closes, horizon, month, without=()):
    """The characteristics of a frame of closes, with a column for each security."""
    history = closes.rename_axis("date").melt(ignore_index=False, var_name="security", value_name="close")
    history = history.dropna().reset_index()
    history = history.assign(ret=history.groupby("security").close.pct_change(), in_universe=True)
    plan = plan_for(closes.index[0].date(), closes.index[-1].date(), without, horizon=horizon)
    stocks, positions = random_stocks.with_options(history, plan)
    return build(plan, {"stock_history": history, "stocks": stocks, "positions": positions}, month)


def rising(first, last):
    days = trading_days(first, last)
    return pd.DataFrame({"s0": 100 * 1.01 ** np.arange(len(days))}, days)


def test_the_family_has_the_118_of_the_specification():
    assert len(ENTRIES) == 118
    assert {entry.name for entry in ENTRIES} == set(expected("month").columns)


@pytest.mark.parametrize("horizon", HORIZONS)
@pytest.mark.parametrize("name", [entry.name for entry in ENTRIES if not entry.is_indicator])
def test_agrees_with_a_plain_calculation(name, horizon):
    assert_same(found(horizon), expected(horizon), name)


@pytest.mark.parametrize("horizon", HORIZONS)
def test_industry_dummies_take_the_stock_s_code_and_then_the_annual_record_s(horizon):
    dummies = found(horizon)[list(INDUSTRIES)]
    np.testing.assert_array_equal(dummies, expected(horizon)[list(INDUSTRIES)].astype(float))
    last = dummies.loc["2018-06-29"]
    assert last.ind_28[["u0", "u4", "u8"]].tolist() == [1, 1, 0]
    assert last.loc["u10"].isna().all()
    assert (last.loc["u11"] == 0).all()


@pytest.mark.parametrize(("horizon", "t"), [("month", "2018-06-29"), ("week", "2018-06-15")])
@pytest.mark.parametrize("fate", ["deleted", "changed"])
def test_later_data_changes_nothing(horizon, t, fate):
    tables = dict(random_tables())
    for name in ("stock_history", "stocks", "quotes", "zero_rates", "factors"):
        early, late = tables[name][tables[name].date <= t], tables[name][tables[name].date > t]
        late = late.assign(**{column: late[column] * 1.5 for column in late.select_dtypes(float)})
        tables[name] = early if fate == "deleted" else pd.concat([early, late])
    plan = plan_for(FIRST, date.fromisoformat(t) if fate == "deleted" else LAST, horizon=horizon)
    again = build(plan, tables, earlier=random_market_returns())
    pd.testing.assert_frame_equal(again.loc[:t], found(horizon).loc[:t], check_exact=True)


def test_threads_and_the_order_of_rows_change_nothing():
    tables = {name: rows.sample(frac=1, random_state=1) for name, rows in random_tables().items()}
    again = build(plan_for(FIRST, LAST, horizon="week"), tables, threads=2, earlier=random_market_returns())
    pd.testing.assert_frame_equal(again, found("week"), check_exact=True)


def test_ten_weeks_of_closes_give_what_closes_allow():
    rng, days = np.random.default_rng(2), trading_days(date(2026, 6, 10), date(2026, 8, 21))
    closes = pd.DataFrame(50 * np.exp(rng.normal(0, 0.02, (len(days), 15)).cumsum(axis=0)), days).add_prefix("s")
    rows = from_closes(closes, "week", "2026-08")
    assert len(rows) == 3 * 15
    assert set(rows.columns[rows.notna().any()]) == {"close", "maxret", "mom1m", "retvol", "rv", "underlying_return"}
    assert rows.notna().sum().sum() == 6 * len(rows)
    last = rows.loc["2026-08-21", "u3"]
    assert last.mom1m == pytest.approx(closes.s3.iloc[-1] / closes.s3.iloc[-22] - 1)
    assert last.underlying_return == pytest.approx(closes.s3.iloc[-1] / closes.s3.iloc[-6] - 1)


def test_a_month_that_the_data_begins_in_has_no_return():
    closes = rising(date(2018, 1, 17), date(2018, 6, 29))
    closes["s1"] = closes.s0
    closes.loc[pd.Timestamp("2017-12-29"), "s1"] = 100
    rows = from_closes(closes.sort_index(), "month", "2018-06").loc["2018-06-29"]
    assert np.isnan(rows.mom6m["u0"])
    assert rows.mom6m["u1"] == pytest.approx(closes.s1["2018-05-31"] / 100 - 1)
    assert rows.mom1m.tolist() == pytest.approx([1.01**21 - 1] * 2)


def test_a_week_whose_quotes_end_early_uses_no_later_price():
    rows = from_closes(rising(date(2018, 5, 1), date(2018, 6, 29)), "week", "2018-06", without=[date(2018, 6, 15)])
    assert rows.underlying_return["2018-06-14"].item() == pytest.approx(1.01**4 - 1)


def test_a_month_without_a_formation_date_has_no_rows():
    assert from_closes(rising(date(2018, 5, 1), date(2018, 6, 12)), "month", "2018-06").empty


def test_a_stock_that_the_history_lacks_has_only_its_close():
    day = pd.Timestamp("2018-06-29")
    stocks = pd.DataFrame({"date": [day], "underlying": "u0", "close": 12.5})
    positions = pd.DataFrame({"formation_date": [day], "underlying": "u0", "contract_id": "x"})
    [(_, row)] = build(plan_for(FIRST, LAST), {"stocks": stocks, "positions": positions}).iterrows()
    assert row.dropna().to_dict() == {"close": 12.5}


def test_a_flat_stock_has_no_price_delay_and_a_flat_market_gives_no_beta():
    history = random_tables()["stock_history"]
    tables = {**random_tables(), "stock_history": history.assign(ret=history.ret.where(history.security != "s0", 0.0))}
    flat = build(plan_for(FIRST, LAST), tables, earlier=random_market_returns()).loc["2018-06-29", "u0"]
    assert (flat.beta, flat.idiovol, flat.mom36m) == (0, 0, 0)
    assert np.isnan(flat.pricedelay)

    still = random_market_returns().assign(weekly_mean=0.003)
    rows = build(plan_for(FIRST, LAST), {**tables, "stock_history": history.assign(in_universe=False)}, earlier=still)
    assert rows[["beta", "idiovol", "pricedelay"]].isna().all(axis=None)


@pytest.mark.parametrize(("lowest_strike", "payoff"), [(80, 3), (95, None)])
def test_the_bear_spread_mixes_listed_strikes_and_never_extrapolates(lowest_strike, payoff):
    # 35 days from expiry, K1 is 94.0 and K2 91.1. Prices are linear in the strike, and three times as steep at the end.
    days = trading_days(date(2018, 6, 15), date(2018, 6, 22))
    quotes = pd.DataFrame(
        {"date": day, "strike": strike, "contract_id": str(strike), "bid": slope * strike, "ask": slope * strike + 1}
        for day, slope in ((days[0], 0.1), (days[5], 0.3))
        for strike in range(lowest_strike, 105, 4)
    ).assign(underlying="^SPX", expiry=pd.Timestamp("2018-07-20"), is_call=False, is_monthly=True)
    staged = Staged(
        plan_for(date(2018, 6, 1), LAST),
        quotes=quotes,
        stocks=pd.DataFrame({"date": days[0], "underlying": ["^SPX", "^VIX"], "close": [100.0, 20.0]}),
        zero_rates=pd.DataFrame({"date": days[:1], "days": 35, "rate": 0.0}),
        factors=pd.DataFrame({"date": days, "mktrf": 0.0, "rf": 0.001}),
    )
    excess = staged.build(MARKET_RETURNS, MONTH).set_index("date").bear_excess.dropna()
    assert excess.to_dict() == ({days[5]: pytest.approx(payoff - 1.001**5)} if payoff else {})
