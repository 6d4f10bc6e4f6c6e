from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from optret_assets.models.network import space as network
from optret_assets.models.panel import Panel
from optret_assets.models.registry import estimator
from optret_assets.models.trees import space as trees
from optret_assets.models.tuning import Attempt, Rung
from optret_assets_tests.models.samples import QUICK, interaction, sample

NAMES = ("gbr", "rf", "dart", "ffn", "xgb")
TRAIN, VALIDATION = sample(1, 6000, signal=interaction), sample(2, 1000, signal=interaction)


@cache
def searched(name, search=QUICK):
    return estimator(None, name).search(TRAIN, VALIDATION, search)


@pytest.fixture
def shortened(monkeypatch):
    """Each effort's own space and stopping rules, with few trials and steps."""

    def shorten(name, effort):
        steps = 1 if name == "ffn" else 4
        rungs = {
            "quick": [Rung(1)],
            "standard": [Rung(10, steps, share=0.4), Rung(2, 3 * steps, most_rows=4000)],
            "paper": [Rung(5, 10 * steps)],
        }[effort]
        if name == "ffn":
            monkeypatch.setitem(network.SCHEDULES, effort, replace(network.SCHEDULES[effort], rungs=rungs))
        else:
            monkeypatch.setitem(trees.RUNGS[name], effort, rungs)
        return replace(QUICK, effort=effort)

    return shorten


@pytest.mark.parametrize("name", NAMES)
def test_each_finds_an_interaction_that_a_line_cannot(name):
    assert min(trial.validation_mse for trial in searched("ridge")) > 0.95 * VALIDATION.mse(0)
    assert searched(name)[0].validation_mse < 0.6 * VALIDATION.mse(0)


@pytest.mark.parametrize("effort", ["quick", "standard", "paper"])
@pytest.mark.parametrize("name", NAMES)
def test_a_stored_fit_is_the_one_that_was_scored(name, effort, shortened):
    kept = [trial for trial in searched(name, QUICK if effort == "quick" else shortened(name, effort)) if trial.fitted]
    assert len(kept) >= 2
    for trial in kept:
        errors = estimator(None, name).predict(trial.fitted, VALIDATION.panel, 1) - VALIDATION.target
        assert np.mean(errors**2) == pytest.approx(trial.validation_mse, rel=1e-5)
        assert trial.curve[trial.parameters.get("trees", trial.parameters.get("epochs")) - 1] == trial.validation_mse


@pytest.mark.parametrize("name", NAMES)
def test_the_seed_decides_the_trials_and_the_threads_do_not(name, shortened):
    search = shortened(name, "standard")
    assert searched(name, replace(search, threads=2)) == searched(name, search)
    assert searched(name, replace(search, seed=1))[0].fitted != searched(name, search)[0].fitted


@pytest.mark.parametrize("name", ["gbr", "xgb"])
def test_nor_do_the_threads_matter_with_many_rows_and_overlapping_sparse_features(name, monkeypatch):
    monkeypatch.setitem(trees.RUNGS[name], "quick", [Rung(1, steps=8)])
    rows = sample(1, 60_000, own=20, shared=1)
    rows.panel.contracts[rows.panel.contracts < 0.7] = 0
    one, three = (estimator(None, name).search(rows, rows, replace(QUICK, threads=threads)) for threads in (1, 3))
    assert one == three


@pytest.mark.parametrize("name", NAMES)
def test_no_search_or_forecast_asks_for_more_than_a_batch_of_dense_rows(name, shortened, monkeypatch):
    sizes, dense = [0], Panel.dense
    monkeypatch.setattr(Panel, "dense", lambda self, rows: (sizes.append(dense(self, rows).size), dense(self, rows))[1])
    large = sample(1, 70_000, own=1, shared=1)
    search = shortened(name, "quick")
    best = estimator(None, name).search(large, sample(2, 100, 1, 1), search)[0]
    assert len(estimator(None, name).predict(best.fitted, large.panel, 1)) == 70_000
    assert max(sizes) <= 2 * 2**15


@pytest.mark.parametrize(
    ("rows", "final_rows", "leaf", "batch"),
    [
        (9_000_000, 9_000_000, 4096, 16384),
        (250_000, 2_000_000, 512, 2048),
        (65_536, 65_536, 1024, 2048),
        (99, 99, 5, 256),
    ],
)
def test_leaves_and_batches_are_the_papers_until_rows_are_few(rows, final_rows, leaf, batch):
    attempt = Attempt({"min_data_in_leaf": 4096, "batch_size": 16384}, 1, rows, final_rows, 0, 0)
    assert (trees.sized(attempt, "paper")["min_data_in_leaf"], network.batch_size(attempt)) == (leaf, batch)


@pytest.mark.parametrize(
    ("effort", "rows", "rate"), [("paper", 2**20, 0.1), ("standard", 2**20, 0.2), ("standard", 99, 0.1)]
)
def test_the_learning_rate_rises_with_the_rows_except_in_the_papers_search(effort, rows, rate):
    attempt = Attempt({"min_data_in_leaf": 64, "learning_rate": 0.1}, 1, rows, rows, 0, 0)
    assert trees.sized(attempt, effort)["learning_rate"] == pytest.approx(rate)


def test_the_papers_effort_draws_its_number_of_complete_trials_at_random():
    schedules = {kind: trees.schedule(kind, "paper") for kind in ("gbr", "rf", "dart")} | {
        "ffn": network.SCHEDULES["paper"]
    }
    assert {name: (schedule.rungs, list(schedule.good)) for name, schedule in schedules.items()} == {
        "gbr": ([Rung(256, 1024)], []),
        "rf": ([Rung(256, 1024)], []),
        "dart": ([Rung(512, 1024)], []),
        "ffn": ([Rung(256, 64)], []),
    }
