"""The study's seven models. Each library loads on first use."""

from typing import Protocol, cast

from optret_assets.lake.isolation import load_isolated
from optret_assets.models.estimator import Trial
from optret_assets.settings.studies.vix import NETWORKS
from optret_assets.studies.vix.design import Array, Design

TITLES = {
    "linear": "Linear",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    **{name: name.upper() for name in NETWORKS},
}


class Learner(Protocol):
    """A model whose settings are fixed. It runs on one thread, so that a fit can be repeated bit for bit."""

    def fit(self, design: Design, train: range, validation: range, seed: int, epochs: int) -> Trial:
        """Learn from the days `train`. The days `validation` may only say when to stop."""
        ...

    def predict(self, fitted: bytes, design: Design, days: list[int]) -> Array:
        """A forecast by day and tenor, for days that have every feature."""
        ...


def learner(model: str) -> Learner:
    """The learner behind a model's name."""
    module = "networks" if model in NETWORKS else model if model == "linear" else "trees"
    return cast(Learner, load_isolated(f"{__name__}.{module}", "LEARNERS", model))
