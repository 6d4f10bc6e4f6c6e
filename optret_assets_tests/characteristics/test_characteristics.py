"""Each formula, through the real SQL, against pandas on the source files of the simulated market."""

import numpy as np
import pandas as pd
import pytest

from optret_assets.characteristics.catalogue import CATALOGUE
from optret_assets.project import Project
from optret_assets_tests.conftest import simulate_small
from optret_assets_tests.harness import build, edit, query

FORMATION = pd.Timestamp("2015-02-27")  # the last day of both a month and a week
DUE = {"month": pd.Timestamp("2015-03-31"), "week": pd.Timestamp("2015-03-06")}


@pytest.fixture(scope="module", params=["month", "week"])
def project(request, small, tmp_path_factory):
    if request.param == "month":
        return small
    folder = simulate_small(tmp_path_factory.mktemp("weekly"))
    edit(folder / "optret.toml", "[study]", '[study]\nhorizon = "week"\nstart = "2015-02"')
    build(folder, "characteristics")
    return folder


def months_back(days, horizon):
    """For each of all the trading days up to formation, the month that it falls in, counting back from 0."""
    if horizon == "week":
        return pd.Series(np.arange(len(days))[::-1] // 21, days)
    return pd.Series((FORMATION.year - days.year) * 12 + FORMATION.month - days.month, days)


def of_stock(stock, month):
    stock = stock.set_index("date").assign(price=lambda rows: rows["close"].abs().to_numpy())
    now = stock[month[stock.index] == 0]
    growth = (1 + stock["return"]).groupby(month[stock.index]).prod()
    is_whole = growth.index < growth.index.max()

    def compounded(first, last):
        needed = growth[is_whole].reindex(range(first, last + 1))
        return needed.prod(skipna=False) - 1

    return {
        "baspread": ((now.high - now.low) / ((now.high + now.low) / 2)).mean(),
        "close": now.price[FORMATION],
        "ill": (now["return"].abs() / (now.price * now.volume)).replace(np.inf, np.nan).mean(),
        "maxret": now["return"].max(),
        "mom1m": compounded(0, 0),
        "mom6m": compounded(1, 5),
        "mom12m": compounded(1, 11),
        "mve": np.log(now.price * now.shrout)[FORMATION],
        "retvol": now["return"].std() if now["return"].count() >= 10 else np.nan,
        "rv": np.sqrt(252) * np.log1p(now["return"]).std() if now["return"].count() >= 10 else np.nan,
    }


def of_options(options, stock, month):
    options = options[(options.best_offer > options.best_bid) & (options.best_bid > 0)]
    options = options[month[options.date].to_numpy() == 0]
    stock = stock[stock.date.isin(options.date)]
    premium, by_day = options.volume * options.mid, options.date
    spreads = options.volume * (options.best_offer - options.best_bid) / options.mid
    today = options[options.date == FORMATION]
    near = today[(np.log(today.strike / today.spot).abs() <= 0.1) & today.days.between(30, 91)]
    iv = near[(near.open_interest > 0) & (near.impl_volatility >= 0.01)].groupby("cp_flag").impl_volatility.mean()
    return {
        "so": stock.volume.sum() / (100 * options.volume.sum()),
        "dso": (stock.volume * stock.close.abs()).sum() / (100 * premium.sum()),
        "pcratio": options.volume[options.cp_flag == "P"].sum() / options.volume.sum(),
        "pba": (spreads.groupby(by_day).sum() / options.volume.groupby(by_day).sum()).mean(),
        "dvol": premium.groupby(by_day).sum().mean(),
        "vol": options.volume.groupby(by_day).sum().mean(),
        "nopt": (options.volume > 0).groupby(by_day).sum().mean(),
        "toi": today.open_interest.sum(),
        "civpiv": iv.get("C", np.nan) - iv.get("P", np.nan),
    }


def of_contracts(q, rate, due):
    root = q.impl_volatility * np.sqrt(q.days / 365)
    d1 = (np.log(q.spot / q.strike) + rate * q.days / 365) / root + root / 2
    return {
        "C": q.cp_flag == "C",
        "P": q.cp_flag == "P",
        "expiration_month": q.exdate <= due,
        "ttm": q.days,
        "moneyness": q.strike / q.spot,
        "iv": q.impl_volatility,
        "delta": q.delta,
        "gamma": q.gamma * q.spot / 100,
        "theta": q.theta / q.spot,
        "vega": q.vega / q.spot,
        "volga": q.vega * d1 * (d1 - root) / q.impl_volatility / q.spot,
        "embedlev": q.delta.abs() * q.spot / q.mid,
        "oi": q.open_interest,
        "doi": q.open_interest * q.mid * 100,
        "mid": q.mid,
        "optspread": (q.best_offer - q.best_bid) / q.mid,
    }


def test_every_characteristic(project):
    settings = Project.open(project).settings
    stocks = pd.read_csv(project / "source/secprd.csv")
    stocks["date"] = pd.to_datetime(stocks.date.astype(str))
    options = pd.read_parquet(project / "source/opprcd2015.parquet").astype({"date": "M8[us]", "exdate": "M8[us]"})
    options = options.merge(stocks.assign(spot=stocks.close.abs())[["secid", "date", "spot"]])
    options = options.assign(
        mid=(options.best_bid + options.best_offer) / 2,
        strike=options.strike_price / 1000,
        days=(options.exdate - FORMATION).dt.days,
    )
    month = months_back(pd.DatetimeIndex(sorted(set(stocks.date))), settings.study.horizon)
    found = query(project, f"from characteristics where formation_date = '{FORMATION.date()}'").set_index("contract_id")

    today = options[options.date == FORMATION]
    held = today.set_index(today.optionid.astype(int).astype(str)).loc[found.index]
    per_stock = {
        secid: of_stock(stock, month) | of_options(options[options.secid == secid], stock, month)
        for secid, stock in stocks[stocks.secid.isin(held.secid)].groupby("secid")
    }
    expected = pd.DataFrame(of_contracts(held, settings.sources.rates.constant, DUE[settings.study.horizon]))
    expected = expected.join(pd.DataFrame([per_stock[secid] for secid in held.secid], held.index))

    names = [entry.name for entry in CATALOGUE]
    assert sorted(expected.columns) == sorted(names)
    assert len(found) > 100
    assert found[names].notna().any().all()
    pd.testing.assert_frame_equal(found[names], expected[names].astype(float), rtol=1e-9, atol=1e-13)
