"""The paper's space of tree settings, and how each effort searches it."""

from typing import Literal

import numpy as np
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from optret_assets.models.estimator import Parameters
from optret_assets.models.tuning import Attempt, Rung, Schedule, Space
from optret_assets.settings.models import Effort

Kind = Literal["gbr", "rf", "dart", "xgb"]

PATIENCE = 32  # trees without a gain on validation
RATE_DECAY = 0.1  # tree k learns at the rate divided by k to this power
LEAF_SIZES = (64, 256, 1024, 4096, 16384)
FULL_SIZE_ROWS = 16 * LEAF_SIZES[-1]  # with fewer rows, leaves shrink in proportion
SMALLEST_LEAF = 5
BINS: dict[Effort, int] = {"quick": 31, "standard": 63, "paper": 255}
ROWS_PER_BIN = 400  # in the sample that places the bins; evenly spread ranks need no more

PAPER: Space = {
    "learning_rate": CategoricalDistribution((0.01, 0.1, 1.0)),
    "max_depth": IntDistribution(2, 9),
    "num_leaves": IntDistribution(2, 511),
    "min_data_in_leaf": CategoricalDistribution(LEAF_SIZES),
    "feature_fraction": FloatDistribution(0.25, 1),
    "bagging_fraction": FloatDistribution(0.25, 1),
    "bagging_freq": CategoricalDistribution((1, 10, 50)),
    "lambda_l1": FloatDistribution(0, 0.1),
    "lambda_l2": FloatDistribution(0, 0.1),
    "drop_rate": CategoricalDistribution((0.05, 0.1, 0.15)),
    "skip_drop": CategoricalDistribution((0.25, 0.5)),
}
# The part in which trees are quick and good. The paper's two penalties are too small to matter beside a leaf's rows.
NARROW: Space = {
    "learning_rate": FloatDistribution(0.05, 0.2, log=True),
    "max_depth": IntDistribution(3, 9),
    "num_leaves": IntDistribution(8, 255, log=True),
    "min_data_in_leaf": CategoricalDistribution(LEAF_SIZES[1:]),
    "feature_fraction": FloatDistribution(0.25, 0.9),
    "bagging_fraction": FloatDistribution(0.25, 0.4),
    "bagging_freq": CategoricalDistribution((1,)),
    "drop_rate": CategoricalDistribution((0.05,)),
    "skip_drop": CategoricalDistribution((0.5,)),
}
UNUSED: dict[Kind, tuple[str, ...]] = {
    "gbr": ("drop_rate", "skip_drop"),
    "rf": ("learning_rate", "drop_rate", "skip_drop"),
    "dart": (),
    "xgb": ("bagging_freq", "drop_rate", "skip_drop"),
}

# Settings to start from, in the order of NARROW. `quick` takes the first few.
BOOSTED = (
    (0.1, 5, 31, 4096, 0.3, 0.4),
    (0.1, 4, 15, 4096, 0.6, 0.25),
    (0.07, 7, 63, 1024, 0.5, 0.25),
    (0.1, 3, 8, 1024, 0.5, 0.25),
    (0.07, 6, 31, 4096, 0.8, 0.25),
    (0.1, 8, 63, 16384, 0.5, 0.25),
    (0.15, 9, 127, 4096, 0.3, 0.25),
    (0.05, 5, 15, 256, 0.4, 0.25),
)
FORESTS = (
    (0.1, 9, 255, 1024, 0.6, 0.25),
    (0.1, 9, 63, 1024, 0.9, 0.25),
    (0.1, 9, 255, 256, 0.5, 0.25),
    (0.1, 9, 255, 1024, 0.3, 0.3),
    (0.1, 7, 127, 256, 0.7, 0.25),
    (0.1, 9, 127, 4096, 0.6, 0.25),
)

MOST_ROWS = 2_000_000  # for one of the trials that `standard` averages
RUNGS: dict[Kind, dict[Effort, list[Rung]]] = {
    "gbr": {
        "quick": [Rung(3, steps=192, most_rows=250_000)],
        "standard": [Rung(12, steps=192, share=0.2, most_rows=250_000), Rung(4, steps=256, most_rows=MOST_ROWS)],
        "paper": [Rung(256, steps=1024)],
    },
    # On a CPU, XGBoost's trees cost as much for the rows and features that they leave out as for those that they use.
    "xgb": {
        "quick": [Rung(3, steps=128, most_rows=100_000)],
        "standard": [Rung(10, steps=128, share=0.2, most_rows=100_000), Rung(4, steps=256, most_rows=500_000)],
        "paper": [Rung(256, steps=1024)],
    },
    "rf": {
        "quick": [Rung(3, steps=32, most_rows=250_000)],
        "standard": [Rung(8, steps=16, share=0.2, most_rows=250_000), Rung(4, steps=32, most_rows=MOST_ROWS)],
        "paper": [Rung(256, steps=1024)],
    },
    "dart": {
        "quick": [Rung(3, steps=96, most_rows=250_000)],
        "standard": [Rung(10, steps=128, share=0.2, most_rows=250_000), Rung(4, steps=128, most_rows=MOST_ROWS)],
        "paper": [Rung(512, steps=1024)],
    },
}


def space(kind: Kind, effort: Effort) -> Space:
    """In LightGBM's names."""
    whole = PAPER if effort == "paper" else NARROW
    return {name: values for name, values in whole.items() if name not in UNUSED[kind]}


def schedule(kind: Kind, effort: Effort) -> Schedule:
    """The paper draws every setting at random, and fits each in full."""
    good = () if effort == "paper" else FORESTS if kind == "rf" else BOOSTED
    return Schedule(RUNGS[kind][effort], [dict(zip(NARROW, values, strict=False)) for values in good])


def sized(attempt: Attempt, effort: Effort) -> Parameters:
    """The setting, for the rows that it is fitted on.

    A leaf's value is less noisy with more rows, by their root. Outside `paper` the rate rises by as much, so that a
    finalist needs about as many trees as it did in the first rung.
    """
    parameters = dict(attempt.parameters)
    parameters["min_data_in_leaf"] = max(SMALLEST_LEAF, attempt.scaled(parameters["min_data_in_leaf"], FULL_SIZE_ROWS))
    if effort != "paper" and "learning_rate" in parameters:
        parameters["learning_rate"] *= max(1, attempt.rows / FULL_SIZE_ROWS) ** 0.5
    return parameters


def learning_rates(first: float, trees: int) -> list[float]:
    """The rate of each tree."""
    return [float(rate) for rate in first / np.arange(1, trees + 1) ** RATE_DECAY]
