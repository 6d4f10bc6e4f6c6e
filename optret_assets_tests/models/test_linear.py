import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import ElasticNet, LinearRegression, Ridge
from sklearn.pipeline import make_pipeline

from optret_assets.models.linear.estimators import ESTIMATORS
from optret_assets.models.products import CrossProducts
from optret_assets.models.sample import Sample
from optret_assets_tests.models.samples import QUICK, dense, sample


def scikit_learn(name, parameters, rows):
    if name == "ridge":
        return Ridge(parameters["alpha"] * rows)
    if name == "pcr":
        return make_pipeline(PCA(parameters["components"], svd_solver="full"), LinearRegression())
    if name == "pls":
        return PLSRegression(parameters["components"])
    l1_ratio = parameters["l1_ratio"] if name == "enet" else 1
    return ElasticNet(parameters["alpha"], l1_ratio=l1_ratio, tol=1e-13, max_iter=100_000)


def correlated(seed, rows, own, shared):
    made = sample(seed, rows, own, shared)
    for block in (made.panel.contracts, made.panel.stocks):
        block[:, 1:] = 0.7 * block[:, :1] + block[:, 1:] * np.linspace(0.3, 1, block[:, 1:].shape[1]) + 0.2
    return made


def products_only(rows):
    return Sample(lambda: pytest.fail("a linear model read the panel"), rows.products)


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize(("rows", "own", "shared"), [(40_000, 3, 5), (500, 2, 0), (500, 0, 1)])
def test_each_equals_scikit_learn_on_the_dense_matrix(name, rows, own, shared):
    train, validation = correlated(1, rows, own, shared), correlated(2, 500, own, shared)
    trials = ESTIMATORS[name].search(products_only(train), products_only(validation), QUICK)
    for trial in trials[:: -(-len(trials) // 7)]:
        fit = scikit_learn(name, trial.parameters, rows).fit(dense(train.panel), train.target)
        expected = fit.predict(dense(validation.panel))
        assert ESTIMATORS[name].predict(trial.fitted, validation.panel, 1) == pytest.approx(expected, abs=1e-9)
        assert trial.validation_mse == pytest.approx(np.mean((expected - validation.target) ** 2))


@pytest.mark.parametrize(("name", "count"), [("ridge", 256), ("lasso", 256), ("enet", 256), ("pcr", 6), ("pls", 6)])
def test_the_papers_effort_has_its_number_of_trials_in_its_space(name, count):
    trials = ESTIMATORS[name].search(sample(1, 300), sample(2, 300), replace(QUICK, effort="paper"))
    assert len({json.dumps(trial.parameters) for trial in trials}) == count
    assert all(1e-6 <= round(trial.parameters.get("alpha", 1e-3), 12) <= 1e-2 for trial in trials)


@pytest.mark.parametrize(("name", "count"), [("lasso", 65), ("enet", 132)])
def test_penalized_fits_are_optimal_with_repeated_features_and_more_features_than_stocks(name, count):
    train = correlated(3, 300, 4, 60)
    train.panel.contracts[:, 1] = train.panel.contracts[:, 0]
    x = dense(train.panel) - dense(train.panel).mean(axis=0)
    trials = ESTIMATORS[name].search(train, train, replace(QUICK, effort="standard"))
    assert len(trials) == count
    for trial in trials:
        slopes, ratio = np.array(json.loads(trial.fitted)["slopes"]), trial.parameters.get("l1_ratio", 1)
        l1, l2 = trial.parameters["alpha"] * ratio, trial.parameters["alpha"] * (1 - ratio)
        pull = x.T @ (train.target - x @ slopes) / len(x) - l2 * slopes
        assert np.abs(pull).max() <= l1 * (1 + 1e-4)
        assert pull[slopes != 0] == pytest.approx(l1 * np.sign(slopes[slopes != 0]), rel=1e-4)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(seed=st.integers(0, 999), own=st.integers(0, 3), shared=st.integers(1, 3), cut=st.integers(1, 199))
def test_cross_products_of_parts_add_up_to_those_of_the_dense_whole(seed, own, shared, cut):
    rows = sample(seed, 200, own, shared)
    first, second = (
        CrossProducts.of(rows.panel.take(part), rows.target[part]) for part in (slice(cut), slice(cut, None))
    )
    z = np.column_stack([np.ones(200), rows.target, dense(rows.panel)])
    np.testing.assert_allclose((first + second).sums, z.T @ z, atol=1e-12)
    last = (first + second).select(rows.panel.names[-1:])
    np.testing.assert_allclose(last.sums, z[:, [0, 1, -1]].T @ z[:, [0, 1, -1]], atol=1e-12)
