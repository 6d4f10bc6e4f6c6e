import math
from dataclasses import replace
from functools import partial

import pytest
from optuna.distributions import FloatDistribution
from optuna.pruners import SuccessiveHalvingPruner

from optret_assets.models.estimator import Trial
from optret_assets.models.tuning import Rung, Schedule, tune
from optret_assets_tests.models.samples import QUICK

SPACE = {"x": FloatDistribution(0, 1)}
RUNGS = Schedule([Rung(7, 2, share=0.1), Rung(4, 2, share=0.5), Rung(2, 3, most_rows=80_000)], [{"x": 0.9}, {"x": 0.4}])
HALVING = Schedule([Rung(14, 16)], pruner=partial(SuccessiveHalvingPruner, min_resource=2, reduction_factor=2))


class KilledError(Exception):
    pass


class Fitter:
    def __init__(self, dies_at=None):
        self.attempts, self.dies_at = [], dies_at

    def __call__(self, attempt):
        if len(self.attempts) == self.dies_at:
            raise KilledError
        self.attempts.append(attempt)
        curve = []
        for step in range(1, attempt.steps + 1):
            curve.append(abs(attempt.parameters["x"] - 0.3) + 1 / step)
            if attempt.should_stop(step, curve[-1]):
                break
        return Trial(attempt.parameters, curve[-1], f"fit\n{attempt.seed}".encode(), tuple(curve))


def test_good_settings_come_first_and_the_best_of_each_rung_go_on_to_more_rows():
    fit = Fitter()
    trials = tune(fit, SPACE, RUNGS, 100_000, QUICK)
    tried = [attempt.parameters["x"] for attempt in fit.attempts]
    best_first = sorted(tried[:7], key=lambda x: abs(x - 0.3))
    assert tried[:2] == [0.9, 0.4]
    assert tried[7:] == best_first[:4] + best_first[:2]
    assert [attempt.rows for attempt in fit.attempts] == [10_000] * 7 + [50_000] * 4 + [80_000] * 2
    assert len({attempt.rows_seed for attempt in fit.attempts}) == 1 + 1 + 2
    assert [(trial.parameters["x"], trial.rung, bool(trial.fitted)) for trial in trials] == [
        (x, rung, rung == 2) for x, rung in zip(best_first, [2, 2, 1, 1, 0, 0, 0], strict=True)
    ]


def test_a_pruner_stops_poor_trials_and_only_eight_fits_are_kept(tmp_path):
    trials = tune(Fitter(), SPACE, HALVING, 1000, replace(QUICK, checkpoints=tmp_path))
    assert (len(trials[0].curve), len(trials[-1].curve)) == (16, 2)
    assert [bool(trial.fitted) for trial in trials] == [True] * 8 + [False] * 6
    assert sum(b"fit" in file.read_bytes() for file in tmp_path.iterdir()) == 8


@pytest.mark.parametrize("schedule", [RUNGS, HALVING])
@pytest.mark.parametrize("dies_at", [0, 1, 3, 7, 9, 12])
def test_a_search_that_died_goes_on_where_it_stopped_and_ends_the_same(tmp_path, schedule, dies_at):
    whole, rest, search = Fitter(), Fitter(), replace(QUICK, checkpoints=tmp_path)
    expected = tune(whole, SPACE, schedule, 100_000, QUICK)
    with pytest.raises(KilledError):
        tune(Fitter(dies_at), SPACE, schedule, 100_000, search)
    assert tune(rest, SPACE, schedule, 100_000, search) == expected
    assert [attempt.seed for attempt in rest.attempts] == [attempt.seed for attempt in whole.attempts[dies_at:]]


def test_a_trial_that_diverges_ranks_last_and_keeps_no_fit():
    def fit(attempt):
        return Trial(attempt.parameters, math.nan if attempt.parameters["x"] == 0.9 else 1.0, b"fit")

    trials = tune(fit, SPACE, replace(RUNGS, rungs=[Rung(3)]), 1000, QUICK)
    assert trials[-1] == Trial({"x": 0.9}, math.inf, None)
