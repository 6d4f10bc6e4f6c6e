from datetime import date

import numpy as np
import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets.market.calendar import NYSE
from optret_assets.studies.vix.contracts import expiry_of, monthly_expiry
from optret_assets_tests.harness import SHARED, needs_shared
from optret_assets_tests.studies.vix.desk import FROM_CONTRACTS, configure, market, staged, write

HEADER = "Trade Date,Futures,Open,High,Low,Close,Settle,Change,Total Volume,EFP,Open Interest\n"


@pytest.mark.parametrize(
    "expiry",
    [date(2018, 2, 14), date(2013, 12, 18), date(2014, 3, 18), date(2024, 6, 18)],
    ids=["usual", "across new year", "good friday", "juneteenth"],
)
def test_monthly_expiries(expiry):
    assert monthly_expiry(expiry.year, expiry.month) == expiry


def test_names_of_contracts():
    assert {expiry_of(name, "f.csv") for name in ("G (Feb 18)", "G (Feb 2018)", "2018-02")} == {date(2018, 2, 14)}
    assert expiry_of("G (Feb 2018)", "vx/VX_2018-02-07.csv") == date(2018, 2, 7)
    assert {expiry_of(name, "f.csv") for name in ("", "G (Foo 18)", "9999-01", "2018-13")} == {None}


def test_the_curve_on_the_day_of_the_2018_spike(tmp_path):
    rows = {"date": ["2018-02-02"] * 2 + ["2018-02-05"] * 2, "contract": ["2018-02", "2018-03"] * 2}
    write(tmp_path, settlements=pd.DataFrame(rows | {"settle": [15.625, 14.975, 33.225, 27.975]}))
    _, spike = staged(configure(tmp_path, FROM_CONTRACTS), "curve").itertuples()
    assert (spike.weight, spike.price, spike.roll) == pytest.approx((13 / 35, 29.925, 2.481129), abs=1e-6)


def test_prices_rolls_and_returns_against_a_loop(tmp_path):
    settlements, prices = market()
    write(tmp_path, settlements=settlements, prices=prices)
    rows = staged(configure(tmp_path, FROM_CONTRACTS)).set_index(["date", "tenor"])
    position = {day: at for at, day in enumerate(NYSE.days)}
    curves = {day: dict(zip(own["expiry"], own["settle"], strict=True)) for day, own in settlements.groupby("date")}
    expected, previous, extrapolated = {}, {}, 0
    for day, curve in curves.items():
        expiries = sorted(curve)
        last_days = [NYSE.last_trading_day(expiry, back=1) for expiry in expiries]
        tomorrow = curves.get(NYSE.days[position[day] + 1])
        for tenor in range(1, 7):
            target = NYSE.days[position[day] + 21 * tenor]
            right = max(1, sum(last < target for last in last_days))
            near, far, span = expiries[right - 1], expiries[right], (last_days[right] - last_days[right - 1]).days
            weight = (last_days[right] - target).days / span
            price = weight * curve[near] + (1 - weight) * curve[far]
            if tenor in previous and tomorrow:
                held = {near: min(weight, 1), far: 1 - min(weight, 1)} if near > day else {far: 1}
                paid, sold = (sum(share * quotes[e] for e, share in held.items()) for quotes in (curve, tomorrow))
                roll = -252 * (curve[far] - curve[near]) / (previous[tenor] * span)
                expected[pd.Timestamp(day), tenor] = np.log(price), roll, sold / paid - 1
            previous[tenor], extrapolated = price, extrapolated + (weight > 1)
    found = rows.assign(label=rows.groupby("tenor")["ret"].shift(-1)).loc[list(expected), ["ln_v", "roll", "label"]]
    assert extrapolated
    np.testing.assert_allclose(found, list(expected.values()), atol=1e-10)
    configure(tmp_path, FROM_CONTRACTS + 'mode = "replication"')
    assert staged(tmp_path, "curve")["weight"].max() <= 1


def test_cboes_files_old_and_new(tmp_path):
    files = {
        "CFE_K07_VX.csv": "A disclaimer, with a comma.\n" + HEADER + "3/21/2007,K (May 07),0,0,0,0,0,,0,0,0\n"
        "03/22/2007,K (May 07),0,0,0,0,1.00,0,0,0,0\n03/23/2007,K (May 07),,,,,138.7,0,1,0,1\n"
        "03/26/2007,K (May 07),0,0,0,0,13.9,-124.8,0,0,1,\n",
        "VX_2020-04-15.csv": HEADER + "2020-03-16,J (Apr 2020),0,0,0,0,59.15,0,0,0,0\n",
        "VX_2020-04-08.csv": HEADER + "2020-03-16,J (Apr 2020),0,0,0,0,61.5,0,0,0,0\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    rows = staged(configure(tmp_path, 'settlements = "*.csv"\nprices = "unread"'), "settlements")
    assert rows.astype(str).to_numpy().tolist() == [
        ["2007-03-23", "2007-05-16", "13.87"],
        ["2007-03-26", "2007-05-16", "13.9"],
        ["2020-03-16", "2020-04-15", "59.15"],
    ]


def test_closes_may_have_a_column_or_a_file_for_each_symbol(tmp_path):
    settlements, prices = market()
    write(tmp_path, settlements=settlements, prices=prices)
    stacked = staged(configure(tmp_path, FROM_CONTRACTS))
    write(tmp_path, prices=prices.pivot(index="date", columns="symbol", values="close").reset_index())
    pd.testing.assert_frame_equal(staged(tmp_path), stacked)
    write(tmp_path, **{f"{symbol}_History": rows.drop(columns="symbol") for symbol, rows in prices.groupby("symbol")})
    configure(tmp_path, FROM_CONTRACTS.replace("prices.csv", "*_History.csv"))
    pd.testing.assert_frame_equal(staged(tmp_path), stacked)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("settlements", lambda rows: pd.concat([rows, rows[:1].assign(settle=9)]), "disagree, in settlements.csv"),
        ("settlements", lambda rows: rows.assign(settle=10 * rows["settle"]), "differ by a factor"),
        ("settlements", lambda rows: rows.assign(settle=rows["settle"] / 100), "no price of a monthly contract"),
        ("settlements", lambda rows: rows.drop(columns="expiry"), "does not say when a contract expires"),
        ("settlements", lambda rows: rows.groupby("date").head(4), "seven monthly contracts"),
        ("settlements", lambda rows: rows[rows["date"] > date(2018, 6, 1)], "Too little history"),
        ("prices", lambda rows: rows[rows["symbol"] == "VIX"], "spy_and_tlt = false"),
        ("prices", lambda rows: rows.assign(close=0), "prices.csv has a close of zero or less on 2017-06-01"),
    ],
)
def test_bad_files_are_refused(tmp_path, name, spoil, message):
    frames = dict(zip(("settlements", "prices"), market(), strict=True))
    write(tmp_path, **frames | {name: spoil(frames[name])})
    with pytest.raises(OptretError, match=message):
        staged(configure(tmp_path, FROM_CONTRACTS))


@needs_shared
def test_cboes_files_give_the_authors_prices(tmp_path):
    data = SHARED / "data" / "vix"
    configure(tmp_path, f'settlements = "{data}/cboe_vx_raw/*.csv"\nprices = "{data}/spy_tlt_vix_ohlc.csv"')
    built = staged(tmp_path).dropna(subset="ln_v")
    configure(tmp_path, f'features = "{data}/vix_cmf_features_authors.csv"\nindices = "{data}/vix_futures_indices.csv"')
    both = built.merge(staged(tmp_path).dropna(subset="ln_v"), on=["date", "tenor"])
    differs = both[(both["ln_v_x"] - both["ln_v_y"]).abs() > 1e-9]
    assert len(both) > 13_400
    # The authors lack a newly listed contract on the first two days, and have another final settlement on the third.
    assert set(differs["date"].astype(str)) == {"2006-07-24", "2006-09-21", "2014-04-16"}
    assert both[["ret_x", "ret_y"]].corr().iloc[0, 1] > 0.99
