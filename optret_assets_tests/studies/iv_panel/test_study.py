from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets.project import ProjectFolder
from optret_assets.studies.iv_panel.fitting import TRIALS, fit
from optret_assets.studies.iv_panel.names import REALIZED
from optret_assets.studies.iv_panel.preparation import Preparation
from optret_assets_tests.harness import build, in_process, query
from optret_assets_tests.studies.iv_panel.panels import SEARCH, frames, predictors_of, project

MODELS = "models = ['ols', 'lasso', 'lmm5', 'rf']"
PUBLIC_NAMES = {
    "asset_id": "symbol",
    "obs_date": "date",
    "implied_vol_ref": "ATM_IV",
    "call_volume": "calls_contracts_traded",
    "put_volume": "puts_contracts_traded",
    "call_oi": "calls_open_interest",
    "put_oi": "puts_open_interest",
    "total_contracts": "contracts_number",
    "maturity_count": "expirations_number",
    "strike_dispersion": "strikes_spread",
    "market_vol_index": "VIX",
} | dict(zip(REALIZED, ["hv_20", "hv_40", "hv_60", "hv_75", "hv_90", "hv_120", "hv_180", "hv_200"], strict=True))
KEY = ["obs_date", "asset_id"]
LABELLED, UNLABELLED = frames()
FIRST_VALIDATION = LABELLED.obs_date.unique()[32]
# One asset lists during validation, under a name that is markup.
LABELLED = LABELLED[(LABELLED.asset_id != "SIM00002") | (LABELLED.obs_date > FIRST_VALIDATION)]
LABELLED = LABELLED.replace({"asset_id": {"SIM00002": "<b>'NEW"}}).sort_values(KEY, ignore_index=True)
IS_LATER = LABELLED.obs_date >= FIRST_VALIDATION


@pytest.fixture(scope="module", autouse=True)
def short_searches():
    with patch.dict(TRIALS, linear={"quick": 5}, nonlinear={"quick": 1}):
        yield


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("iv_panel"), LABELLED, UNLABELLED, MODELS)
    build(folder, "iv_panel_report")
    return folder


def wide(folder, table):
    return query(folder, f"from {table}").pivot(index=KEY, columns="model", values="estimate")


def test_baselines_and_scores_match_pandas(built):
    estimates, truth = wide(built, "iv_panel_estimates"), LABELLED[IS_LATER].set_index(KEY).implied_vol_ref
    last = LABELLED[~IS_LATER].groupby("asset_id").implied_vol_ref.last()
    previous = LABELLED.groupby("asset_id").implied_vol_ref.shift()[IS_LATER]
    np.testing.assert_allclose(estimates.last_iv, LABELLED.asset_id[IS_LATER].map(last).fillna(last.median()))
    np.testing.assert_allclose(estimates.previous_iv, previous.fillna(last.median()))
    errors, scores = estimates.sub(truth.to_numpy(), axis=0), query(built, "from iv_panel_scores order by model")
    np.testing.assert_allclose(scores.rmse, np.sqrt((errors**2).mean()))
    np.testing.assert_allclose(scores[["mae", "bias"]].T, [errors.abs().mean(), errors.mean()])
    np.testing.assert_allclose(scores.r2, 1 - (errors**2).mean() / truth.var(ddof=0))
    np.testing.assert_allclose(scores.new_asset_rmse, np.sqrt((errors.xs("<b>'NEW", level=1) ** 2).mean()))


def test_shap_values_add_up_to_the_estimates(built):
    sums = query(
        built, "select obs_date, asset_id, exp(sum(shap) + min(base_value)) as x from iv_panel_shap group by all"
    )
    np.testing.assert_allclose(sums.sort_values(KEY).x, wide(built, "iv_panel_estimates").rf, rtol=1e-4)


def test_the_best_two_are_refitted_for_the_unlabelled_rows(built):
    scores = query(built, "from iv_panel_scores").set_index("model").rmse
    found, rows = wide(built, "iv_panel_predictions"), predictors_of(LABELLED)
    assert scores[["ols", "lasso", "lmm5"]].idxmin() == "lmm5"
    assert list(found.columns) == ["last_iv", "lmm5", "rf"]
    model = fit("lmm5", rows, Preparation.learn(rows), {}, SEARCH)
    expected = model.estimates(model.prepared(predictors_of(UNLABELLED.assign(implied_vol_ref=np.nan))), 1)
    np.testing.assert_allclose(found.lmm5, expected, rtol=1e-6)
    np.testing.assert_allclose(
        found.last_iv, UNLABELLED.asset_id.map(LABELLED.groupby("asset_id").implied_vol_ref.last())
    )


def test_the_command_and_the_page(built):
    said, page = in_process(built, "study", "iv-panel"), (built / "report-iv-panel.html").read_text()
    assert "Validation has only 8 of the dates" in said
    assert "For those lmm5 has only its fixed effects" in said
    assert f"{query(built, 'from iv_panel_scores').rmse[0]:.2f}" in said
    assert page.count("<svg") >= 5
    assert "simulated" not in said + page
    assert "<b>'NEW" not in page


def test_validation_rows_reach_no_fit_and_no_earlier_estimate(built, tmp_path):
    changed, is_last = LABELLED.copy(), LABELLED.obs_date == LABELLED.obs_date.max()
    changed.loc[IS_LATER, "implied_vol_ref"] *= 3
    changed.loc[is_last, changed.columns.difference(KEY)] *= 2
    build(project(tmp_path, changed, None, "models = ['lasso', 'lmm5']"), "iv_panel_estimates")
    for table in ("iv_panel_preparation", "iv_panel_model_lasso", "iv_panel_model_lmm5"):
        pd.testing.assert_frame_equal(*(query(folder, f"from {table}") for folder in (built, tmp_path)))
    before, after = (wide(folder, "iv_panel_estimates")[["lasso", "lmm5", "last_iv"]] for folder in (built, tmp_path))
    assert after[: -is_last.sum()].equals(before[: -is_last.sum()])
    assert not after.equals(before)


def test_either_naming_any_order_and_repeats_give_the_same_panel(built, tmp_path):
    rows = pd.concat([LABELLED, LABELLED[:3]]).sample(frac=1, random_state=0).rename(columns=PUBLIC_NAMES)
    build(project(tmp_path, rows.assign(DITM_IV=1)), "iv_panel")
    assert query(tmp_path, "from iv_panel").equals(query(built, "from iv_panel"))


def test_a_volatility_of_zero_is_missing_and_a_volume_of_zero_is_not(tmp_path):
    build(project(tmp_path, LABELLED.assign(realized_vol_long4=0, put_volume=0), None), "iv_panel")
    counts = query(tmp_path, "select count(realized_vol_long4), count(put_volume) from iv_panel")
    assert counts.values.tolist() == [[0, len(LABELLED)]]


def test_own_names_and_units(tmp_path):
    rows = LABELLED.assign(implied_vol_ref=LABELLED.implied_vol_ref / 100).rename(columns={"implied_vol_ref": "sigma"})
    settings = "columns = { implied_vol_ref = 'sigma' }"
    with pytest.raises(OptretError, match=r'set units = \{ implied_vol_ref = "decimal" \}'):
        build(project(tmp_path, rows, None, settings), "iv_panel")
    build(project(tmp_path, rows, None, settings + "\nunits = { implied_vol_ref = 'decimal' }"), "iv_panel")
    np.testing.assert_allclose(query(tmp_path, "from iv_panel").implied_vol_ref, LABELLED.implied_vol_ref)


@pytest.mark.parametrize(
    ("labelled", "unlabelled", "message"),
    [
        (LABELLED.drop(columns="put_oi"), None, "put_oi"),
        (pd.concat([LABELLED, LABELLED[:1].assign(put_oi=1)]), None, "2 different rows for 2019-10-14 in train.csv"),
        (LABELLED[:50], None, "Too little history"),
        (LABELLED, UNLABELLED.assign(market_vol_index=None), "Most unlabelled rows have no market_vol_index"),
    ],
)
def test_bad_files_are_refused(tmp_path, labelled, unlabelled, message):
    with pytest.raises(OptretError, match=message):
        build(project(tmp_path, labelled, unlabelled), "iv_panel_predictions")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("models = 'svm'", "no model named 'svm'"),
        ("models = 'ols'\npredict_with = 'rf'", "not among"),
        ("realized_days = [20, 10]", "eight windows"),
        ("simulated = { assets = 5 }", "not both"),
        ("simulated = { assets = 1000000 }", "at most"),
    ],
)
def test_bad_settings_are_refused(tmp_path, settings, message):
    with pytest.raises(OptretError, match=message):
        ProjectFolder.open(project(tmp_path, LABELLED[:1], None, settings))


def test_the_page_says_what_the_data_lacks(tmp_path):
    rows = frames(4, 80)[0].assign(market_vol_index=-99, maturity_count=3)
    rows = rows[~rows.obs_date.between("2019-11-01", "2019-11-15")].reset_index(drop=True)
    rows.loc[:2, "implied_vol_ref"] = 0
    rows.loc[rows.obs_date.isin(rows.obs_date.unique()[-5:]), "call_oi"] = None
    build(project(tmp_path, rows, rows[:5], "models = ['ols', 'lmm1']"), "iv_panel_report")
    page = (tmp_path / "report-iv-panel.html").read_text()
    for notice in (
        "lack market_vol_index, stress_spread",
        "constant in training: maturity_count",
        "from 2019-10-31 to 2019-11-18",
        "missing values of call_oi (0% of training",
        f"3 of the panel&#39;s {len(rows)} rows",
        "needs 5 assets in training: lmm1",
        "5 unlabelled rows are not dated after",
    ):
        assert notice in page


def test_the_default_is_simulated_and_says_so(tmp_path):
    (tmp_path / "optret.toml").write_text("[studies.iv-panel]\nmodels = 'ols'\nsimulated = { assets = 9, dates = 30 }")
    build(tmp_path, "iv_panel_report")
    assert "simulated data" in (tmp_path / "report-iv-panel.html").read_text()
    assert query(tmp_path, "select distinct model from iv_panel_predictions order by all").model.tolist() == [
        "last_iv",
        "ols",
    ]
