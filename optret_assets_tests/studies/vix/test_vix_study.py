import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets.market.calendar import NYSE
from optret_assets.project import ProjectFolder
from optret_assets.studies.vix import forecasting
from optret_assets_tests.harness import SHARED, build, needs_shared, query
from optret_assets_tests.studies.vix.desk import READY_MADE, configure, market, ready_made, staged, write

DAYS = NYSE.between(date(2017, 1, 3), date(2019, 1, 31))
GAP = date(2018, 12, 12)
SMALL = 'models = "linear"\nfeature_sets = "term_structure"\nfirst_test_month = "2018-12"\n'


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = configure(tmp_path_factory.mktemp("vix"), READY_MADE + SMALL)
    features, indices = ready_made(DAYS)
    write(folder, features=features[features["date"] != GAP], indices=indices)
    build(folder, "vix_report")
    return folder


def wide(folder, column, model="linear"):
    rows = query(folder, f"select * from vix_forecasts where model = '{model}'")
    return rows.pivot(index="date", columns="tenor", values=column)


@pytest.mark.parametrize("delay", [0, 1])
def test_scores_against_pandas(built, delay):
    levels = ready_made(DAYS)[1].set_index("date").set_axis(range(1, 7), axis=1).rename(index=pd.Timestamp)
    forecasts = wide(built, "forecast")
    labels = levels.pct_change().shift(-1 - delay).reindex(forecasts.index).dropna()
    found = query(built, f"select * from vix_variants where model = 'linear' and cost_bp = 5 and delay = {delay}")
    expected = {"days": len(labels), "ic_days": len(labels)}
    for name, method in (("ic", "pearson"), ("rank_ic", "spearman")):
        daily = forecasts.corrwith(labels, axis=1, method=method)
        expected |= {name: daily.mean(), f"{name}ir": daily.mean() / daily.std()}
    for name in ("long_short", "cmvo"):
        weights = wide(built, f"{name}_weight")
        traded = (weights - weights.shift(fill_value=0)).abs().sum(axis=1)[labels.index]
        net = (weights.loc[labels.index] * labels).sum(axis=1) - 0.0005 * traded
        expected |= {f"{name}_return": 252 * net.mean(), f"{name}_ir": 252**0.5 * net.mean() / net.std()}
        expected[f"{name}_turnover"] = traded.mean()
    assert found.iloc[0][list(expected)].to_dict() == pytest.approx(expected)
    assert pd.Timestamp(GAP) not in forecasts.index
    assert forecasts.index[-1] == pd.Timestamp(DAYS[-1])


def test_the_page_and_the_public_table(built):
    assert query(built, "select model, feature_set from vix_scores").to_numpy().tolist() == [
        ["linear", "term_structure"]
    ]
    page = (built / "report-vix.html").read_text()
    for text in ("No model: roll", "No model: tenor", "C-MVO 5 bp", "C-MVO late", "1 of the 40 test days", "<svg"):
        assert text in page
    assert "simulated" not in page


def test_later_data_changes_no_forecast_and_rebuilds_no_earlier_year(built, tmp_path):
    folder, cut = shutil.copytree(built, tmp_path / "copy"), date(2019, 1, 10)
    features, indices = (
        pd.concat([old[old["date"] <= cut], new[new["date"] > cut]])
        for old, new in zip(ready_made(DAYS), ready_made(DAYS, seed=1), strict=True)
    )
    write(folder, features=features[features["date"] != GAP], indices=indices)
    assert {node.partition for node in build(folder, "vix_forecasts")} == {"all", "2019"}
    before, after = (query(own, "select * from vix_forecasts order by all") for own in (built, folder))
    is_early = before["date"] <= pd.Timestamp(cut)
    pd.testing.assert_frame_equal(before[is_early], after[is_early], check_exact=True)
    assert not before.equals(after)


def test_gaps_in_each_mode(tmp_path):
    features, indices = ready_made(DAYS)
    levels = indices["SPVIX4ME"].copy()
    indices.loc[400, "SPVIX4ME"] = np.nan
    write(tmp_path, features=features.drop(index=410), indices=indices.drop(index=420))
    found = {}
    for mode in ("corrected", "replication"):
        rows = staged(configure(tmp_path, f'{READY_MADE}mode = "{mode}"'))
        found[mode] = rows.loc[rows["tenor"] == 4, "ret"].to_numpy()
    both_days = levels[401] / levels[399] - 1
    assert found["corrected"][400:402] == pytest.approx([0, both_days])
    assert found["replication"][400:402] == pytest.approx([both_days, 0])
    assert np.flatnonzero(np.isnan(found["corrected"])).tolist() == [0, 420, 421, len(DAYS)]
    assert np.flatnonzero(np.isnan(found["replication"])).tolist() == [0, 410, 411, 420, 421, len(DAYS)]


def test_a_day_without_a_forecast_is_not_scored(tmp_path):
    features, indices = ready_made(DAYS)
    write(tmp_path, features=features.drop(index=[500, 501]), indices=indices)
    both = SMALL.replace('"term_structure"', '["simple", "derivations"]')
    build(configure(tmp_path, READY_MADE + both), "vix_variants")
    days = "select days from vix_variants where model = 'linear' and delay + cost_bp = 0 order by feature_set"
    derivations, simple = query(tmp_path, days)["days"]
    assert simple - derivations == 3  # until four of five days have features again


def test_a_files_name_is_data(tmp_path):
    settlements, prices = market()
    for expiry, rows in settlements.groupby("expiry"):
        rows.drop(columns="expiry").to_csv(tmp_path / f"VX_{expiry}.csv", index=False)
    write(tmp_path, **{f"{symbol}_1": rows.drop(columns="symbol") for symbol, rows in prices.groupby("symbol")})
    build(configure(tmp_path, 'settlements = "VX_*"\nprices = "*_1.csv"'), "vix_features")
    assert len(query(tmp_path, "from vix_settlements")) == len(settlements)
    (tmp_path / "VIX_1.csv").rename(tmp_path / "VIXY_1.csv")
    with pytest.raises(OptretError, match=r"VIXY_1.csv has no close of VIX"):
        build(tmp_path, "vix_features")


def test_an_index_that_was_rebased_is_refused(tmp_path):
    features, indices = ready_made(DAYS)
    indices.loc[400:, "SPVXSP"] *= 100
    write(tmp_path, features=features, indices=indices)
    with pytest.raises(OptretError, match=f"Tenor 1 has a return of .* on {DAYS[400]}"):
        staged(configure(tmp_path, READY_MADE))


def test_a_test_period_that_has_no_return_yet(tmp_path):
    features, indices = ready_made(DAYS[: DAYS.index(date(2018, 12, 4))])
    write(tmp_path, features=features, indices=indices)
    build(configure(tmp_path, READY_MADE + SMALL), "vix_report")
    assert "At the close of 2018-12-03" in (tmp_path / "report-vix.html").read_text()


def test_features_with_many_gaps_get_a_message(tmp_path):
    features, indices = ready_made(DAYS)
    write(tmp_path, features=features[features.index % 5 > 1], indices=indices)
    configure(tmp_path, READY_MADE + 'models = "linear"')
    with pytest.raises(OptretError, match=r"Too little history: 31\d of 523 trading days"):
        build(tmp_path, "vix_scores")
    features, indices = ready_made(NYSE.between(date(2016, 1, 4), DAYS[-1]))
    write(tmp_path, features=features[features.index % 5 > 1], indices=indices)
    with pytest.raises(OptretError, match="have every feature of the set derivations"):
        build(tmp_path, "vix_scores")


def test_the_simulated_default_says_so(tmp_path):
    configure(tmp_path, 'models = ["lightgbm", "mlp"]\nfeature_sets = "simple"\nfirst_test_month = "2020-12"')
    build(tmp_path, "vix_report")
    assert "(simulated)" in (tmp_path / "report-vix.html").read_text()
    assert query(tmp_path, "select count(cmvo_ir) from vix_scores").iloc[0, 0] == 2
    assert query(tmp_path, "select sum(shap) from vix_importance where model = 'lightgbm'").iloc[0, 0] > 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('indices = "i.csv"', "name the futures too"),
        ('features = "f.csv"', "has no returns"),
        ('settlements = "s.csv"', "needs `prices`"),
        ('models = ["ols"]', "linear"),
    ],
)
def test_incomplete_settings(tmp_path, settings, message):
    with pytest.raises(OptretError, match=message):
        ProjectFolder.open(configure(tmp_path, settings))


@needs_shared
def test_the_published_linear_row(tmp_path, monkeypatch):
    each = forecasting._each_forecast  # the baselines come last, and would double the time
    monkeypatch.setattr(forecasting, "_each_forecast", lambda *arguments: [next(each(*arguments))])
    data = SHARED / "data" / "vix"
    settings = (data / "optret.toml").read_text().replace('= "vix_', f'= "{data}/vix_')
    (tmp_path / "optret.toml").write_text(f'{settings}\nfeature_sets = "term_structure"\n')
    build(tmp_path, "vix_scores")
    scores = query(tmp_path, "select * from vix_scores").iloc[0]
    assert (scores["ic"], scores["rank_ic"]) == pytest.approx((0.114, 0.091), abs=0.002)
    assert (scores["long_short_ir"], scores["cmvo_ir"]) == pytest.approx((1.105, 2.291), abs=0.02)
    daily = query(tmp_path, "select * from vix_returns where model = 'linear' and delay = 0 order by date")
    reference = pd.read_csv(data / "vix_reference_linear_term.csv")
    np.testing.assert_allclose(daily["long_short_ret"], reference["ret_long_short"], atol=1e-7)
    np.testing.assert_allclose(daily["cmvo_ret"], reference["ret_cmvo"], atol=1e-4)
