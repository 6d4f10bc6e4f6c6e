"""The premiums study on an invented market of 60 trading days, with a network that barely trains."""

import shutil
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
import QuantLib as ql  # noqa: N813
import torch

from optret_assets.errors import OptretError
from optret_assets.market.calendar import NYSE
from optret_assets.settings.studies.premiums import SCHEDULES, PremiumsSettings
from optret_assets.studies.premiums import training
from optret_assets.studies.premiums.formula import black_scholes, implied_volatility
from optret_assets.studies.premiums.inputs import problem
from optret_assets.studies.premiums.network import Network, tensor
from optret_assets_tests.conftest import built_once
from optret_assets_tests.harness import build, edit, in_process, query
from optret_assets_tests.markets import Market

DAYS = NYSE.between(date(2021, 3, 1), date(2021, 5, 31))[:60]
EXPIRY, RATE, VOLATILITY = date(2021, 7, 16), 0.03, 0.4
CLOSES = (100 * np.exp(np.cumsum(np.random.default_rng(0).normal(0, 0.01, len(DAYS))))).round(2)
SECTION = "[studies.premiums]\nhorizons = [1, 2, 30]\nepochs = 2\ntrain_rows = 128\n"


def value(is_call, spot, strike, years, rate, volatility):
    kind, discount = ql.Option.Call if is_call else ql.Option.Put, np.exp(-rate * years)
    return ql.blackFormula(kind, strike, spot / discount, volatility * np.sqrt(years), discount)


def market(closes=CLOSES, days=DAYS):
    """Quotes lie five cents either side of Black-Scholes."""
    quotes, stocks = [], [{"date": day, "close": close} for day, close in zip(days, closes, strict=False)]
    for row in stocks:
        for is_call, strike in [(True, 85), (True, 95), (True, 100), (True, 105), (True, 115), (False, 100)]:
            mid = value(is_call, row["close"], strike, (EXPIRY - row["date"]).days / 365, RATE, VOLATILITY)
            terms = {"date": row["date"], "expiry": EXPIRY, "is_call": is_call, "strike": strike}
            prices = {"bid": round(mid - 0.05, 4), "ask": round(mid + 0.05, 4), "delta": 0.5 if is_call else -0.5}
            quotes.append(terms | prices)
    return Market(quotes, stocks, days=(), rate=RATE)


def write(market, folder, extra=""):
    folder.mkdir(exist_ok=True)
    market.write(folder)
    with (folder / "optret.toml").open("a") as file:
        file.write(SECTION + extra)
    return folder


def pairs_of(market, folder, extra=""):
    build(write(market, folder, extra), "premiums_pairs")
    return query(folder, "from premiums_pairs")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, worker_id):
    return built_once("premiums", lambda at: write(market(), at), tmp_path_factory, worker_id, "premiums_report")


@pytest.fixture(scope="module")
def pairs(folder):
    return query(folder, "from premiums_pairs")


def predictions(folder):
    rows = query(folder, "from premiums_predictions join premiums_pairs using (pair)")
    return rows.set_index(["mode", "model", "date", "contract_id", "horizon"]).sort_index()


def test_the_formula_agrees_with_quantlib_and_inverts():
    random = np.random.default_rng(1)
    terms = random.random(200) < 0.5, *random.uniform([80, 80, 0.2, -0.01], [120, 120, 2, 0.1], (200, 4)).T
    volatility = random.uniform(0.2, 2, 200)
    prices = black_scholes(volatility, *terms)
    assert prices == pytest.approx(list(map(value, *terms, volatility)), abs=1e-10)
    assert implied_volatility(prices, *terms) == pytest.approx(volatility)
    is_call, spot, strike, zero = np.array([True, False]), np.full(2, 100.0), np.full(2, 90.0), np.zeros(2)
    assert black_scholes(0.3, is_call, spot, strike, zero, zero).tolist() == [10, 0]
    assert implied_volatility(np.array([9, 95]), is_call, spot, strike, zero + 1, zero).tolist() == [1e-4, 20]


def test_splits_follow_each_other_and_no_pair_reaches_out_of_its_own(pairs):
    spans = pairs.groupby("split").agg(first=("date", "min"), last=("future_date", "max"))
    found = {split: (DAYS.index(first.date()), DAYS.index(last.date())) for split, first, last in spans.itertuples()}
    assert found == {"train": (10, 34), "validation": (35, 39), "test": (40, 59)}
    apart = [DAYS.index(u.date()) - DAYS.index(t.date()) for t, u in zip(pairs.date, pairs.future_date, strict=True)]
    assert apart == pairs.horizon.tolist()
    assert pairs.split.value_counts().to_dict() == {"train": 128, "validation": 5 * (4 + 3), "test": 5 * (19 + 18)}


def test_volatilities_are_those_of_the_first_day(pairs):
    squares = pd.Series(np.diff(np.log(CLOSES)) ** 2, pd.to_datetime(DAYS[1:]))
    for window in (21, 42, 63):
        expected = np.sqrt(252 * squares.rolling(window, min_periods=1).mean())
        assert pairs[f"rv_{window}"].tolist() == pytest.approx(expected[pairs.date].tolist())
    assert pairs.iv.tolist() == pytest.approx([VOLATILITY] * len(pairs), abs=1e-4)


def test_the_benchmarks_price_at_the_modes_stock_price_with_the_time_then_left(folder):
    rows = predictions(folder)
    for mode, spot in (("scenario", "future_spot"), ("forecast", "spot")):
        own = rows.loc[mode, "bs_realized"]
        years, volatility = (pd.Timestamp(EXPIRY) - own.future_date).dt.days / 365, own.filter(like="rv_").mean(axis=1)
        expected = map(value, own.is_call, own[spot], own.strike, years, [RATE] * len(own), volatility)
        assert own.prediction.tolist() == pytest.approx(list(expected))
    mae = query(folder, "from premiums_scores where mode = 'scenario'").set_index("model").mae
    assert mae[["bs_implied", "bs_less_spread"]].tolist() == pytest.approx([0.05, 0], abs=2e-4)


def test_errors_by_moneyness_and_horizon(folder):
    rows = predictions(folder).reset_index()
    band = pd.cut(
        rows.spot / rows.strike, [0, 0.9, 0.975, 1.025, 1.1, 9], labels=["deep_out", "out", "at", "in", "deep_in"]
    )
    expected = (rows.prediction - rows.future_bid).abs().groupby([rows["mode"], rows.model, band, rows.horizon]).mean()
    found = query(folder, "from premiums_errors").dropna(subset=["moneyness", "horizon"])
    assert found.set_index(["mode", "model", "moneyness", "horizon"]).mae.to_dict() == pytest.approx(expected.to_dict())


def test_later_prices_change_no_network_and_no_true_forecast(folder, tmp_path):
    other = shutil.copytree(folder, tmp_path / "other")
    write(market(CLOSES * np.where(np.arange(60) > 50, 1.08, 1)), other)
    build(other, "premiums_predictions")
    weights = "select md5(weights) from premiums_network_scenario"
    assert query(other, weights).equals(query(folder, weights))
    before, after = (predictions(at).prediction.loc[:, :, : pd.Timestamp(DAYS[50])] for at in (folder, other))
    assert after["forecast"].equals(before["forecast"])
    assert not after["scenario"].equals(before["scenario"])


def test_the_command_builds_only_what_it_reads_and_names_its_limits(folder):
    printed = in_process(folder, "study", "premiums")
    for words in ("True forecast", "only 19 days", "Horizons left out", "no VIX", "2 of the original's 100 epochs"):
        assert words in printed
    assert "simulated" not in printed
    assert not (folder / "lake/positions").exists()
    assert (folder / "report-premiums.html").read_text().count("<svg") == 6
    assert len(query(folder, "from premiums_speed where seconds > 0")) == 6


def test_gaps_splits_and_bad_quotes_make_no_pair(tmp_path):
    invented = market(CLOSES / np.where(np.arange(60) >= 50, 2, 1))
    invented.stocks = [row | {"split_factor": 1 + (row["date"] >= DAYS[50])} for row in invented.stocks]
    del invented.stocks[45]
    at_the_money = {row["date"]: row for row in invented.quotes if row["is_call"] and row["strike"] == 100}
    at_the_money[DAYS[42]].update(bid=9, ask=8)
    at_the_money[DAYS[44]].update(bid=7000, ask=7001)  # above the stock price
    at_the_money[DAYS[48]].update({side: at_the_money[DAYS[47]][side] for side in ("bid", "ask")})  # frozen
    rows = pairs_of(invented, tmp_path, "puts = true\n")
    first, second, own = rows.date.dt.date, rows.future_date.dt.date, rows.is_call & (rows.strike == 100)
    assert set(rows.is_call) == {True, False}
    assert DAYS[45] not in {*first, *second}
    assert not ((first < DAYS[50]) & (second >= DAYS[50])).any()
    assert {DAYS[42], DAYS[44], DAYS[48]} <= set(second[~own])
    assert not {DAYS[42], DAYS[44], DAYS[48]} & {*first[own], *second[own]}
    assert rows.rv_21.max() < 0.25


def test_a_fund_is_taken_once_it_is_named(tmp_path):
    invented = market()
    invented.quotes = [row | {"contract_size": 10} for row in invented.quotes]
    with pytest.raises(OptretError, match=r"no standard contract.*underlyings = "):
        pairs_of(invented, tmp_path)
    edit(tmp_path / "optret.toml", "epochs", "underlyings = 'ACME'\nepochs")
    [built] = build(tmp_path, "premiums_pairs").values()
    assert built.record.rows > 300
    edit(tmp_path / "optret.toml", "ACME", "A;CME")
    with pytest.raises(OptretError, match="no underlying named 'A;CME'"):
        build(tmp_path, "premiums_pairs")


@pytest.mark.parametrize(
    ("days", "message"),
    [(DAYS[:15], "Too little history.* 5 days have"), (DAYS[:22] + DAYS[22::2], "validation days, .* have 0 pairs")],
)
def test_short_or_gapped_data_is_explained(tmp_path, days, message):
    write(market(days=days), tmp_path)
    edit(tmp_path / "optret.toml", "[1, 2, 30]", "[1]")
    with pytest.raises(OptretError, match=message):
        build(tmp_path, "premiums_pairs")


def test_without_quotes_the_market_is_simulated_and_has_vix(tmp_path):
    (tmp_path / "optret.toml").write_text("[studies.premiums]\neffort = 'quick'")
    [built] = build(tmp_path, "premiums_pairs").values()
    rows = query(tmp_path, "from premiums_pairs")
    assert built.record.simulated
    assert set(rows.horizon) == {1, 5, 10, 21, 63}
    assert rows.vix.corr(rows.rv_21) > 0.5


def test_the_network_is_the_described_one_and_holds_inputs_within_their_training_range():
    network = Network.scaled_to(pd.DataFrame(np.eye(13)), np.arange(13.0), is_bounded=True)
    assert sum(part.numel() for part in network.parameters()) == 4_460_033 + 1024 * 14
    top, beyond, mean, missing = (network.predict(tensor([[x] * 13])).item() for x in (1, 500, 1 / 13, np.nan))
    assert (beyond, missing) == pytest.approx((top, mean))
    assert top != mean


def test_training_learns_and_a_killed_fit_goes_on_to_the_same_weights(pairs, tmp_path, monkeypatch):
    sample = problem(pairs[:64], "scenario", PremiumsSettings(scaling="dollars")), pairs.future_bid[:64].to_numpy()
    arguments = sample, sample, replace(SCHEDULES["quick"], epochs=3, batch_size=16), 0, torch.device("cpu")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda device: pytest.fail("a fit on the CPU started a GPU"))
    whole = training.fit(*arguments, tmp_path / "epoch.pt")  # it leaves the second epoch's checkpoint
    assert whole.curve[whole.best - 1][1] < np.abs(sample[1] - np.median(sample[1])).mean() / 2
    steps, rate = [], training._rate
    monkeypatch.setattr(training, "_rate", lambda *at: (steps.append(at), rate(*at))[1])
    assert training.fit(*arguments, tmp_path / "epoch.pt") == whole
    assert len(steps) == 4
