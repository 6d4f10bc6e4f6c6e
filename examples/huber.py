"""A project's own estimator: a line fitted with Huber's loss, which gives extreme returns less say."""

import json

import numpy as np
from optuna.distributions import FloatDistribution
from sklearn.linear_model import SGDRegressor

from optret_assets.models.estimator import Search, Trial
from optret_assets.models.panel import Panel, Vector
from optret_assets.models.sample import Sample
from optret_assets.models.tuning import Attempt, Rung, Schedule, tune

SPACE = {"alpha": FloatDistribution(1e-4, 1, log=True), "epsilon": FloatDistribution(0.005, 0.1, log=True)}
SCHEDULE = Schedule([Rung(trials=12, steps=3)])


def search(train: Sample, validation: Sample, search: Search) -> list[Trial]:
    """`tune` draws the settings, and after a kill goes on from the last finished trial."""

    def fit(attempt: Attempt) -> Trial:
        model = SGDRegressor("huber", average=True, random_state=attempt.seed, **attempt.parameters)
        for batch in attempt.steps * train.panel.batches():
            model.partial_fit(train.panel.dense(batch), train.target[batch])
        fitted = json.dumps([*model.intercept_.tolist(), *model.coef_.tolist()]).encode()
        return Trial(attempt.parameters, validation.mse(predict(fitted, validation.panel, 1)), fitted)

    return tune(fit, SPACE, SCHEDULE, len(train), search)


def predict(fitted: bytes, panel: Panel, threads: int) -> Vector:
    """One trial's forecast for each row."""
    intercept, *slopes = json.loads(fitted)
    return intercept + np.concatenate([(panel.dense(batch) * slopes).sum(axis=1) for batch in panel.batches()])
