from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge
from sklearn.neural_network import MLPRegressor

from optret_assets.studies.iv_panel import terms
from optret_assets.studies.iv_panel.explaining import explained
from optret_assets.studies.iv_panel.fitting import fit, tuned
from optret_assets.studies.iv_panel.learner import learner
from optret_assets.studies.iv_panel.line import Line
from optret_assets.studies.iv_panel.preparation import Preparation
from optret_assets.studies.iv_panel.reml import Sums, reml
from optret_assets_tests.studies.iv_panel.panels import SEARCH, frames, predictors_of

LMM5 = """y ~ put_call_ratio_volume * stress_spread + total_contracts * liquidity_ratio + strike_dispersion
    + call_volume + call_oi + maturity_count + L + M + put_low_strike * X + put_proportion + option_dispersion
    + pulse_ratio + S:L + I(S**2) + I(X**2) + I(L**2) + I(pulse_ratio**2)""".replace("\n", "")
LETTERS = {"realized_vol_short": "S", "realized_vol_mid": "M", "realized_vol_long": "L", "market_vol_index": "X"}


@pytest.fixture(scope="module")
def rows():
    return predictors_of(frames(20, 120)[0])


def fitted(name, rows, search=SEARCH, **parameters):
    return fit(name, rows, Preparation.learn(rows), parameters, search)


def test_the_models_have_the_studys_numbers_of_terms():
    counts = {name: len(set(listed)) - 1 for name, listed in terms.FIXED.items()}
    assert counts == {"ols": 19, "ols_interactions": 119, "lmm1": 19, "lmm2": 16, "lmm3": 21, "lmm4": 25, "lmm5": 23}


@pytest.mark.parametrize(
    ("name", "parameters", "reference"),
    [
        ("ols", {}, lambda n: LinearRegression()),
        ("ridge", {"alpha": 0.1}, lambda n: Ridge(0.1 * n)),
        ("lasso", {"alpha": 0.01}, lambda n: Lasso(0.01, tol=1e-10, max_iter=10**5)),
        ("enet", {"alpha": 0.01, "l1_ratio": 0.3}, lambda n: ElasticNet(0.01, l1_ratio=0.3, tol=1e-10, max_iter=10**5)),
        ("pls", {"components": 3}, lambda n: PLSRegression(3, scale=False)),
    ],
)
def test_regressions_match_scikit_learn_on_the_rows(rows, name, parameters, reference):
    model = fitted(name, rows, **parameters)
    prepared = model.prepared(rows)
    kept = [term for (term,) in Line.read(model.fitted).terms[1:]]
    values = pd.DataFrame(prepared.panel.contracts, columns=prepared.panel.names, dtype=float)[kept]
    assert len(kept) >= len(prepared.panel.names) - 1
    expected = reference(len(rows)).fit(values, np.log(rows.implied_vol_ref)).predict(values)
    np.testing.assert_allclose(model.estimates(prepared, 1), np.exp(expected), rtol=1e-5)


def test_a_predictor_that_others_repeat_is_left_out(rows):
    assert ("put_oi",) in Line.read(fitted("ols", rows).fitted).terms
    assert ("put_oi",) not in Line.read(fitted("ols", rows.assign(put_oi=rows.call_oi)).fitted).terms


@pytest.mark.filterwarnings("ignore:The MLE may be on the boundary")
@pytest.mark.parametrize("name", ["lmm1", "lmm5"])
def test_mixed_models_match_statsmodels(rows, name):
    from statsmodels.regression.mixed_linear_model import MixedLM

    rng, codes = np.random.default_rng(0), pd.factorize(rows.asset_id)[0]
    # So that no term repeats others, and the slopes clearly differ and are correlated.
    rows = rows.assign(option_dispersion=rng.lognormal(size=len(rows)))
    panel = Preparation.learn(rows).apply(rows, "linear")
    data = pd.DataFrame(panel.contracts, columns=panel.names, dtype=float).rename(columns=LETTERS)
    fixed, random = (LMM5, "~ S + L:X") if name == "lmm5" else ("y ~ " + " + ".join(data.columns), "~ 1")
    effects = rng.multivariate_normal([0, 0], [[0.02, 0.01], [0.01, 0.02]], codes.max() + 1)[codes]
    data["y"] = np.log(rows.implied_vol_ref) + effects[:, 0] * data.S + effects[:, 1] * data.L * data.X
    rows = rows.assign(implied_vol_ref=np.exp(data.y))

    model = fitted(name, rows)
    expected = MixedLM.from_formula(fixed, data, re_formula=random, groups=rows.asset_id).fit(gtol=1e-7)
    line = Line.read(model.fitted)
    np.testing.assert_allclose(line.covariance, expected.cov_re, rtol=2e-3, atol=1e-5)
    assert line.residual_variance == pytest.approx(expected.scale, rel=1e-4)
    np.testing.assert_allclose(model.logarithms(model.prepared(rows), 1), expected.fittedvalues, atol=1e-4)
    strangers = model.prepared(rows.assign(asset_id="never seen"))
    np.testing.assert_allclose(model.logarithms(strangers, 1), expected.predict(data), atol=1e-3)


@pytest.mark.parametrize("spread", [0, 0.3, 30])
def test_reml_of_a_balanced_design_is_the_analysis_of_variance(spread):
    rng, groups, size = np.random.default_rng(4), 12, 9
    noise = rng.normal(size=(groups, size))
    y = 3 + noise - noise.mean(axis=1, keepdims=True) + spread * rng.normal(size=(groups, 1)) * 3
    w = np.column_stack([np.ones(y.size), y.ravel()])
    found = reml(Sums(y.size, w.T @ w, np.full((groups, 1, 1), float(size)), w.reshape(groups, 1, size, 2).sum(axis=2)))
    within = y.var(axis=1, ddof=1).mean()
    expected = (y.mean(axis=1).var(ddof=1) - within / size, within) if spread else (0, y.var(ddof=1))
    assert (found.covariance.item(), found.residual_variance) == pytest.approx(expected, rel=1e-3, abs=1e-8)


@pytest.mark.parametrize("name", ["xgb", "gbr", "rf", "mlp"])
def test_nonlinear_models_learn_repeat_and_add_up(rows, name):
    setting = learner(name).candidates(19)[1][-1] | ({} if name in ("rf", "mlp") else {"trees": 30})
    rows = rows.assign(implied_vol_ref=20 * np.exp(2 * np.abs(rows.liquidity_ratio.rank(pct=True) - 0.4)))
    train, later = rows[:1500], rows[1500:]
    model = fitted(name, train, **setting)
    assert model.mse(model.prepared(later), 1) < 0.5 * later.implied_vol_ref.var()
    assert fitted(name, train, replace(SEARCH, threads=2), **setting).fitted == model.fitted
    if name != "mlp":  # compiling shap's permutations takes ten seconds; the tests of importance cover them
        some = model.prepared(later[:40])
        values = explained(model, some, 1)
        np.testing.assert_allclose(values.sum(axis=1), model.logarithms(some, 1), atol=1e-4)
        assert some.panel.names[np.abs(values[:, :-1]).sum(axis=0).argmax()] == "liquidity_ratio"


def test_an_interrupted_network_is_no_fit(rows, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPRegressor, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fitted("mlp", rows, learning_rate=0.01, alpha=1)


def test_a_trial_is_scored_by_fits_and_preparations_of_earlier_dates(rows):
    trials = tuned("ridge", rows, Preparation.learn(rows), SEARCH)
    assert len({trial.parameters["alpha"] for trial in trials}) == 12
    assert [trial.validation_mse for trial in trials] == sorted(trial.validation_mse for trial in trials)
    block, errors = pd.factorize(rows.obs_date)[0] // 30, []
    for number in (1, 2, 3):
        model, scored = fitted("ridge", rows[block < number], **trials[0].parameters), rows[block == number]
        errors.append(np.mean((model.estimates(model.prepared(scored), 1) - scored.implied_vol_ref) ** 2))
    assert trials[0].validation_mse == pytest.approx(np.mean(errors))


def test_estimates_stay_near_the_training_range(rows):
    model = fitted("lmm4", rows)
    estimates = model.estimates(model.prepared(rows.assign(market_vol_index=1e6)), 1)
    assert (
        rows.implied_vol_ref.min() / 2.0001 < estimates.min() <= estimates.max() < rows.implied_vol_ref.max() * 2.0001
    )
