"""Gradient-boosted trees (LightGBM), by random search over the paper's space."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from scipy.stats import randint, uniform
from sklearn.model_selection import ParameterSampler

from optret_assets.config import Effort
from optret_assets.models.estimator import Search, Trial
from optret_assets.models.panel import Panel, Sample, Vector

LEAF_SIZES = (64, 256, 1024, 4096, 16384)
MIN_LEAVES = 16  # the largest leaf size must leave room for this many leaves
PATIENCE = 32  # trees without a gain on validation
RATE_DECAY = 0.1  # tree k learns at the rate divided by k to this power


@dataclass(frozen=True)
class Budget:
    """How much of the space a search covers."""

    trials: int
    trees: int
    learning_rates: tuple[float, ...]
    bins: int


# With few trials or few trees, the paper's slowest and fastest rates would waste most of them.
BUDGETS: dict[Effort, Budget] = {
    "quick": Budget(trials=12, trees=128, learning_rates=(0.1,), bins=63),
    "standard": Budget(trials=32, trees=1024, learning_rates=(0.03, 0.1), bins=63),
    "paper": Budget(trials=256, trees=1024, learning_rates=(0.01, 0.1, 1.0), bins=255),
}


class PanelRows(lightgbm.Sequence):
    """Lets LightGBM bin the panel a batch at a time."""

    batch_size = 2**15

    def __init__(self, panel: Panel) -> None:
        self._panel = panel

    def __len__(self) -> int:
        return len(self._panel)

    def __getitem__(self, rows: Any) -> Vector:
        return self._panel.dense(rows)


def leaf_sizes(rows: int) -> list[int]:
    """The paper's leaf sizes, scaled down together where the largest would not fit the sample."""
    scale = min(1.0, rows / MIN_LEAVES / LEAF_SIZES[-1])
    return [max(5, round(size * scale)) for size in LEAF_SIZES]


class Boosting:
    """The paper's GBR. The panel is binned once for all trials."""

    def search(self, train: Sample, validation: Sample, search: Search) -> list[Trial]:
        budget = BUDGETS[search.effort]
        shared = {
            "objective": "regression",
            "max_bin": budget.bins,
            "feature_pre_filter": False,
            "deterministic": True,
            "force_col_wise": True,
            "seed": search.seed,
            "num_threads": search.threads,
            "verbosity": -1,
        }
        binned = lightgbm.Dataset(PanelRows(train.panel), train.target, feature_name=train.panel.names, params=shared)
        held_out = binned.create_valid(PanelRows(validation.panel), validation.target, params=shared)
        space = {
            "learning_rate": budget.learning_rates,
            "max_depth": randint(2, 10),
            "num_leaves": randint(2, 512),
            "min_data_in_leaf": leaf_sizes(len(train.panel)),
            "feature_fraction": uniform(0.25, 0.75),
            "bagging_fraction": uniform(0.25, 0.75),
            "bagging_freq": (1, 10, 50),
            "lambda_l1": uniform(0, 0.1),
            "lambda_l2": uniform(0, 0.1),
        }
        trials = []
        for drawn in ParameterSampler(space, budget.trials, random_state=search.seed):
            parameters = {name: np.asarray(value).item() for name, value in drawn.items()}
            rates = parameters["learning_rate"] / np.arange(1, budget.trees + 1) ** RATE_DECAY
            booster = lightgbm.train(
                shared | parameters,
                binned,
                budget.trees,
                valid_sets=[held_out],
                callbacks=[
                    lightgbm.reset_parameter(learning_rate=rates.tolist()),
                    lightgbm.early_stopping(PATIENCE, verbose=False),
                ],
            )
            parameters["trees"] = booster.best_iteration
            trials.append(Trial(parameters, float(booster.best_score["valid_0"]["l2"]), _saved(booster)))
        return trials

    def predict(self, fitted: bytes, panel: Panel, threads: int) -> Vector:
        booster = lightgbm.Booster(model_str=fitted.decode())
        parts = [np.asarray(booster.predict(panel.dense(batch), num_threads=threads)) for batch in panel.batches()]
        return np.concatenate([np.empty(0), *parts])


def _saved(booster: lightgbm.Booster) -> bytes:
    """LightGBM's text format, less the line that records this machine's thread count."""
    lines = booster.model_to_string().splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith("[num_threads:")).encode()
