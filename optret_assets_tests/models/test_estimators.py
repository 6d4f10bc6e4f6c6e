import json

import numpy as np
import pytest
from sklearn import linear_model

from optret_assets.models.boosting import Boosting, leaf_sizes
from optret_assets.models.estimator import Search
from optret_assets.models.panel import Panel, Sample
from optret_assets.models.ridge import Ridge

QUICK = Search("quick", seed=0, threads=1)


def sample(seed, rows=3000, own=3, shared=4, signal=lambda x: x[:, 0] - 0.5 * x[:, -1] + 0.2):
    rng = np.random.default_rng(seed)
    panel = Panel(
        [f"x{index}" for index in range(own + shared)],
        rng.uniform(-1, 1, (rows, own)).astype(np.float32),
        rng.uniform(-1, 1, (rows // 10, shared)).astype(np.float32),
        rng.integers(rows // 10, size=rows),
    )
    return Sample(panel, signal(dense(panel)) + rng.normal(0, 0.1, rows))


def dense(panel):
    return np.hstack([panel.contracts, panel.stocks[panel.stock_row]]).astype(float)


@pytest.mark.parametrize(("rows", "own", "shared"), [(40_000, 3, 4), (500, 2, 0), (500, 0, 2)])
def test_ridge_on_the_star_equals_scikit_learn_on_the_dense_matrix(rows, own, shared):
    train, validation = sample(1, rows, own, shared), sample(2, 500, own, shared)
    for trial in Ridge().search(train, validation, QUICK)[::8]:
        fit = linear_model.Ridge(alpha=trial.parameters["alpha"] * rows).fit(dense(train.panel), train.target)
        expected = fit.predict(dense(validation.panel))
        assert json.loads(trial.fitted)["slopes"] == pytest.approx(fit.coef_, abs=1e-10)
        assert Ridge().predict(trial.fitted, validation.panel, 1) == pytest.approx(expected, abs=1e-10)
        assert trial.validation_mse == pytest.approx(np.mean((expected - validation.target) ** 2))


def interaction(x):
    return np.abs(x[:, 0]) * (x[:, -1] > 0)


@pytest.fixture(scope="module")
def nonlinear():
    train, validation = sample(1, signal=interaction), sample(2, signal=interaction)
    return train, validation, Boosting().search(train, validation, QUICK)


def test_trees_find_what_a_line_cannot(nonlinear):
    train, validation, trials = nonlinear
    line = min(trial.validation_mse for trial in Ridge().search(train, validation, QUICK))
    assert min(trial.validation_mse for trial in trials) < line / 3


def test_a_stored_tree_model_is_the_one_that_was_scored(nonlinear):
    _, validation, trials = nonlinear
    for trial in trials:
        errors = Boosting().predict(trial.fitted, validation.panel, 1) - validation.target
        assert np.mean(errors**2) == pytest.approx(trial.validation_mse, rel=1e-5)


def test_trees_do_not_depend_on_the_number_of_threads(nonlinear):
    train, validation, trials = nonlinear
    again = Boosting().search(train, validation, Search("quick", seed=0, threads=2))
    assert [trial.fitted for trial in again] == [trial.fitted for trial in trials]


def test_leaf_sizes_are_the_papers_until_the_sample_is_small():
    assert leaf_sizes(2_000_000) == [64, 256, 1024, 4096, 16384]
    assert leaf_sizes(16_384) == [5, 16, 64, 256, 1024]
