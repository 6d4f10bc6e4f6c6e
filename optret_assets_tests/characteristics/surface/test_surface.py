from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import pytest

from optret_assets.characteristics.surface import fits
from optret_assets.characteristics.surface.entries import ENTRIES
from optret_assets.characteristics.surface.steps import FAMILIES
from optret_assets.market.calendar import NYSE
from optret_assets_tests.characteristics.surface import reference
from optret_assets_tests.plans import plan_for
from optret_assets_tests.staged import Staged

STEP = FAMILIES[0].step
NAMES = [entry.name for entry in ENTRIES]
FIRST, LAST = date(2020, 1, 2), date(2021, 3, 31)
DAYS = pd.to_datetime(NYSE.between(FIRST, LAST))
# February 2021 has 19 trading days, so that 20 reach into January.
FORMED = {"month": ["2021-02-26"], "week": ["2021-02-05", "2021-02-19"]}
MATURITIES = [30, 60, 91, 122, 152, 182, 273, 365, 547]
DELTAS = np.array([*range(-10, -55, -5), *range(50, 5, -5)])
HELD = ["whole", "gappy", "young", "short", "thin", "no_surface", "no_stock"]


def rate(days):
    return 0.01 + days / 20_000


@cache
def market(horizon):
    rng = np.random.default_rng(5)
    formed = pd.to_datetime(FORMED[horizon])
    surfaces, histories = [], []
    for name in [*HELD, "not_held"]:
        history = pd.DataFrame(
            {"date": DAYS, "security": f"#{name}", "ret": reference.simulated_returns(rng, len(DAYS))}
        )
        rows = []
        for day in DAYS[DAYS >= "2020-12-01"]:
            for days in MATURITIES if day in formed else [30]:
                strikes, ivs = reference.random_smile(rng, days, DELTAS)
                rows += [(day, name, days, *point) for point in zip(DELTAS, ivs, 50 * strikes, strict=True)]
        surface = pd.DataFrame(rows, columns=["date", "underlying", "days", "delta", "iv", "strike"])
        if name == "gappy":
            surface.loc[rng.random(len(surface)) < 0.06, "iv"] = np.nan
            surface = surface[~surface.date.isin(pd.to_datetime(["2021-01-06", "2021-01-28", "2021-01-29"]))]
            history.loc[rng.random(len(history)) < 0.05, "ret"] = np.nan
            history = history.sample(frac=0.95, random_state=0)
        if name == "young":
            surface, history = surface[surface.date >= "2021-02-01"], history[history.date >= "2021-02-01"]
        if name == "short":
            surface, history = surface[surface.days <= 91], history[history.date >= "2020-07-01"]
        if name == "thin":
            surface = surface[surface.delta.isin([-50, -25, 25, 50]) | ((surface.delta == 10) & (surface.days == 30))]
        surfaces += [] if name == "no_surface" else [surface]
        histories.append(history)

    stocks = pd.DataFrame([(day, name) for day in DAYS[-70:] for name in HELD[:-1]], columns=["date", "underlying"])
    positions = [(day, name, f"{name} {n}") for day in formed for name in HELD for n in range(2)]
    curves = pd.DataFrame([(day, days) for day in DAYS[-70:] for days in MATURITIES], columns=["date", "days"])
    return {
        "positions": pd.DataFrame(positions, columns=["formation_date", "underlying", "contract_id"]),
        "stocks": stocks.assign(close=50.0, security="#" + stocks.underlying),
        "zero_rates": curves.assign(rate=rate(curves.days)),
        "surface": pd.concat(surfaces),
        "stock_history": pd.concat(histories),
    }


def build(horizon, threads=1, month="2021-02", **changed):
    plan = plan_for(FIRST, LAST, horizon=horizon)
    found = Staged(plan, threads, **market(horizon) | changed).build(STEP, month)
    return found.set_index(["formation_date", "underlying"])


def month_days(horizon, day, back):
    past = DAYS[day >= DAYS]
    if horizon == "month":
        return past[past.to_period("M") == day.to_period("M") - back]
    return past[::-1][21 * back : 21 * (back + 1)][::-1]


def deviation(values):
    return values.std() if values.count() >= 10 else np.nan


def expected_stock(horizon, day, name):
    surface, history = market(horizon)["surface"], market(horizon)["stock_history"]
    surface = surface[surface.underlying == name].dropna()
    returns = history[history.security == f"#{name}"].set_index("date").ret.dropna().sort_index()
    returns = returns[:0] if name == "no_stock" else returns[month_days(horizon, day, 11)[0] : day]
    month, row = month_days(horizon, day, 0), {}

    for days in (30, 91, 182, 273, 365):
        points = surface[(surface.date == day) & (surface.days == days) & (surface.delta > -50)].sort_values("strike")
        if len(points) >= 4 and name != "no_stock":
            prices = reference.grid_prices(points.strike.to_numpy() / 50, points.iv.to_numpy(), days, rate(days))
            row[f"rns{days}"], row[f"rnk{days}"], gap, threshold = reference.moments(prices, days, rate(days))
            if days == 30:
                row |= {"ivarud30": gap, "tlm30": reference.tail_loss(prices, threshold)}

    def iv(days, delta):
        own = surface[(surface.days == days) & (surface.delta == delta)]
        return own.set_index("date").iv.reindex(DAYS[day >= DAYS])

    call, put = iv(30, 50), iv(30, -50)
    recent = ((call + put) / 2).iloc[-20:]
    rv = np.sqrt(252) * deviation(np.log1p(returns.reindex(month)))
    row["ivvol"] = recent.std(ddof=0) / recent.mean() if recent.count() >= 12 else np.nan
    row |= {"ivrv": recent[day] - rv, "ivrv_ratio": recent[day] / rv, "atm_civpiv": call[day] - put[day]}
    for before in month_days(horizon, day, 1)[-4:]:
        if pd.notna(call[before]) or pd.notna(put[before]):
            row |= {"dciv": call[day] - call[before], "dpiv": put[day] - put[before]}
            row["atm_dcivpiv"] = row["dciv"] - row["dpiv"]
    added = np.diff([0] + [((iv(t, 50)[day] + iv(t, -50)[day]) / 2) ** 2 * t / 365 for t in MATURITIES[:8]])
    row["ivd"] = added @ MATURITIES[:8] / added.sum()

    row["implied"], row["egarch"] = deviation((call / call.shift() - 1)[month]), np.nan
    if len(returns) >= 126:
        path = pd.Series(reference.egarch(returns.to_numpy()), returns.index)
        row["egarch"] = deviation((path / path.shift() - 1).reindex(month))
    return row


@pytest.mark.parametrize("horizon", ["month", "week"])
def test_every_characteristic_matches_the_reference(horizon):
    found = build(horizon)
    assert sorted(found.index) == sorted((pd.Timestamp(day), name) for day in FORMED[horizon] for name in HELD)
    expected = pd.DataFrame([expected_stock(horizon, *key) for key in found.index], found.index)
    ranks = expected[["implied", "egarch"]].groupby("formation_date").rank(pct=True)
    expected["volunc"] = ranks.mean(axis=1, skipna=False)
    assert len(NAMES) == 21
    for name in NAMES:
        assert 0 < expected[name].count() < len(expected), name
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-4 if name == "tlm30" else 1e-8, err_msg=name)


def test_a_flat_surface_is_normal():
    frames = market("month")
    found = build("month", surface=frames["surface"].assign(iv=0.3), zero_rates=frames["zero_rates"].assign(rate=0.02))
    row = found.loc["2021-02-26", "whole"]
    assert row.rns30 == pytest.approx(0, abs=0.001)
    assert row.rnk30 == pytest.approx(3, abs=0.01)
    assert (row.ivvol, row.atm_civpiv, row.dciv, row.dpiv) == (0, 0, 0, 0)
    assert row.ivd == pytest.approx((30 * 30 + 30 * 60 + 31 * 91 + 31 * 122 + 30 * 334 + 91 * 273 + 92 * 365) / 365)


def test_equal_stocks_share_their_mean_rank():
    frames = market("month")
    surface = frames["surface"].query("underlying == 'whole'")
    found = build(
        "month",
        surface=pd.concat(surface.assign(underlying=name) for name in HELD[:4]),
        stocks=frames["stocks"].query(f"underlying in {HELD[:4]}").assign(security="#whole"),
    )
    assert list(found.volunc.dropna()) == [2.5 / 4] * 4


def test_a_month_end_may_be_missed_by_three_days_and_no_more():
    surface = market("month")["surface"]
    for gap_from, is_known in (("2021-01-27", True), ("2021-01-26", False)):
        found = build("month", surface=surface[~surface.date.between(gap_from, "2021-01-31")])
        assert pd.notna(found.dciv["2021-02-26", "whole"]) == is_known


def test_a_stock_that_never_moves_has_no_ratio_and_no_egarch():
    found = build("month", stock_history=market("month")["stock_history"].assign(ret=0.0))
    assert found.ivrv.count() > 0
    assert found[["ivrv_ratio", "volunc"]].isna().all(axis=None)


@pytest.mark.parametrize("horizon", ["month", "week"])
def test_later_data_and_threads_change_nothing(horizon):
    day = pd.Timestamp(FORMED[horizon][0])
    dated = {name: frame for name, frame in market(horizon).items() if name != "positions"}
    cut = {name: frame[frame.date <= day] for name, frame in dated.items()}
    changed = {name: frame.copy() for name, frame in dated.items()}
    for frame in changed.values():
        frame.loc[frame.date > day, frame.select_dtypes(float).columns] *= 1.5
    expected = build(horizon).loc[day]
    for found in (build(horizon, **cut), build(horizon, **changed), build(horizon, threads=2)):
        pd.testing.assert_frame_equal(found.loc[day], expected, check_exact=True)


def test_other_stocks_and_batches_change_nothing_but_the_ranks(monkeypatch):
    expected = build("week").drop(columns="volunc").query("underlying == 'gappy'")
    monkeypatch.setattr(fits, "SMILES_PER_BATCH", 3)
    found = build("week", positions=market("week")["positions"].query("underlying == 'gappy'"))
    pd.testing.assert_frame_equal(found.drop(columns="volunc"), expected, check_exact=True)


def test_absent_inputs_give_nulls_or_no_rows():
    plan = plan_for(FIRST, date(2021, 3, 10))
    found = Staged(plan, positions=market("month")["positions"]).build(STEP, "2021-02", "2021-03")
    assert len(found) == len(HELD)
    assert found[NAMES].isna().all(axis=None)
