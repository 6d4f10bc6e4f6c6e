from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from optret_assets.models.network.ffn import FeedForward
from optret_assets.models.trees.xgb import XgbTrees, has_gpu
from optret_assets.settings.studies.premiums import SCHEDULES
from optret_assets.studies.premiums import training
from optret_assets.studies.premiums.inputs import Problem
from optret_assets.studies.premiums.network import Network, tensor
from optret_assets_tests.models.samples import QUICK, interaction, sample

TRAIN, VALIDATION = sample(1, 40_000, signal=interaction), sample(2, 2000, signal=interaction)
AUTO = replace(QUICK, effort="standard", device="auto")
MODELS = [
    pytest.param(FeedForward(), marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no GPU")),
    pytest.param(XgbTrees(), marks=pytest.mark.skipif(not has_gpu(), reason="XGBoost has no GPU")),
]


@pytest.mark.parametrize("model", MODELS, ids=["ffn", "xgb"])
def test_a_search_on_the_gpu_learns_repeats_and_forecasts_on_the_cpu(model):
    trials = model.search(TRAIN, VALIDATION, AUTO)
    assert {trial.parameters["device"] for trial in trials} == {"cuda"}
    assert trials[0].validation_mse < 0.3 * VALIDATION.mse(0)
    assert VALIDATION.mse(model.predict(trials[0].fitted, VALIDATION.panel, 1)) == pytest.approx(
        trials[0].validation_mse, rel=1e-4
    )
    assert model.search(TRAIN, VALIDATION, replace(AUTO, threads=3)) == trials


@pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no GPU")
def test_the_premiums_network_learns_and_resumes_on_the_gpu_and_forecasts_on_the_cpu(tmp_path):
    inputs = pd.DataFrame(np.random.default_rng(0).uniform(size=(1024, 2)), columns=["spot", "strike"])
    bids = (5 + 3 * inputs["spot"] - 2 * inputs["strike"]).to_numpy()
    pairs = Problem(inputs, np.zeros(len(bids)), np.ones(len(bids)), is_bounded=False), bids
    arguments = pairs, pairs, replace(SCHEDULES["quick"], epochs=4, batch_size=32), 0, torch.device("cuda")
    whole = training.fit(*arguments, tmp_path / "epoch.pt")  # it leaves the third epoch's checkpoint
    error = whole.curve[whole.best - 1][1]
    assert error < np.abs(bids - np.median(bids)).mean() / 4
    assert np.abs(Network.restored(whole.weights).predict(tensor(inputs)) - bids).mean() == pytest.approx(
        error, rel=1e-3
    )
    assert training.fit(*arguments, tmp_path / "epoch.pt") == whole


@pytest.mark.parametrize("model", MODELS, ids=["ffn", "xgb"])
def test_the_gpu_can_be_refused(model):
    assert {trial.parameters["device"] for trial in model.search(VALIDATION, VALIDATION, QUICK)} == {"cpu"}
