"""The `standard` search for GBR: against plain LightGBM with Optuna, and against itself without its two shortcuts."""

from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import lightgbm
import numpy as np
import optuna

from benchmarks.measuring import THREADS, Cost, Result, measured, report_progress
from benchmarks.panels import Generator, r2
from optret_assets.models.estimator import AVERAGED, Search
from optret_assets.models.panel import Vector
from optret_assets.models.sample import Sample
from optret_assets.models.trees import space
from optret_assets.models.trees.light import ESTIMATORS

GBR = ESTIMATORS["gbr"]
SEEDS = (1, 2, 3)  # the good settings were chosen on others
BASELINE_TRIALS = 32
CAPPED_SHARE = 0.19  # of the training rows, which is what the cap leaves in the paper's last year


class Outcome(NamedTuple):
    """A search's cost, and the R2 of the mean of its best trials."""

    cost: Cost
    r2: float
    validation_r2: float


def against_optuna(scratch: Path) -> Result:
    """104,000 training rows. Times are sums over the seeds, and R2 is their mean on the test periods."""
    ours, plain, reached = [], [], []
    for seed in SEEDS:
        report_progress(f"Searching for trees with seed {seed}, both ways")
        samples = _samples(Generator(160, seed), 25, 10, 60)
        ours.append(_standard(*samples, seed))
        outcome, seconds = _with_optuna(*samples, seed, goal=ours[-1].r2)
        plain.append(outcome)
        reached.append(seconds)
    by_seed = {"seconds_by_seed": [round(run.cost.seconds, 1) for run in ours], "baseline_seconds_to_our_r2": reached}
    return _compared(ours, plain) | by_seed | {"rows": len(samples[0])}


def without_shortcuts(scratch: Path) -> Result:
    """What it costs to cap each finalist's rows, and to average four trials and not eight. 1,040,000 training rows."""
    samples = _samples(Generator(160, SEEDS[0]), 250, 24, 60)
    first, last = space.RUNGS["gbr"]["standard"]
    capped = round(CAPPED_SHARE * len(samples[0]))
    first = replace(first, most_rows=capped * (first.most_rows or 0) // space.MOST_ROWS)
    results = {}
    for name, rung in {
        "both": replace(last, most_rows=capped),
        "eight": replace(last, most_rows=capped, trials=AVERAGED),
        "uncapped": last,
    }.items():
        report_progress(f"Searching for trees on a million rows: {name}")
        with patch.dict(space.RUNGS["gbr"], standard=[first, rung]):
            results[name] = _standard(*samples, SEEDS[0])
    eight = results["eight"]
    extra = {"eight_trials_seconds": round(eight.cost.seconds, 1), "eight_trials_r2": round(eight.r2, 5)}
    return _compared([results["both"]], [results["uncapped"]]) | extra | {"rows": len(samples[0])}


def _samples(generator: Generator, train: int, validation: int, test: int) -> tuple[Sample, Sample, Sample]:
    known = train + validation
    return (
        generator.sample(range(train)),
        generator.sample(range(train, known)),
        generator.sample(range(known, known + test)),
    )


def _compared(ours: list[Outcome], baseline: list[Outcome]) -> Result:
    result: Result = {"ratio": round(sum(r.cost.seconds for r in baseline) / sum(r.cost.seconds for r in ours), 2)}
    for prefix, runs in (("", ours), ("baseline_", baseline)):
        result[f"{prefix}seconds"] = round(sum(run.cost.seconds for run in runs), 1)
        result[f"{prefix}peak_memory_mb"] = max(run.cost.peak_memory_mb for run in runs)
        result[f"{prefix}r2"] = round(mean(run.r2 for run in runs), 5)
        result[f"{prefix}r2_by_seed"] = [round(run.r2, 5) for run in runs]
        result[f"{prefix}validation_r2"] = round(mean(run.validation_r2 for run in runs), 5)
    return result


def _scored(cost: Cost, fits: list[bytes], validation: Sample, test: Sample) -> Outcome:
    def score(sample: Sample) -> float:
        return r2(sample.target, np.mean([GBR.predict(fit, sample.panel, THREADS) for fit in fits], axis=0))

    return Outcome(cost, score(test), score(validation))


def _standard(train: Sample, validation: Sample, test: Sample, seed: int) -> Outcome:
    with measured() as cost:
        trials = GBR.search(train, validation, Search("standard", seed, THREADS))
    return _scored(cost, [trial.fitted for trial in trials if trial.fitted], validation, test)


def _with_optuna(
    train: Sample, validation: Sample, test: Sample, seed: int, goal: float
) -> tuple[Outcome, float | None]:
    """As one would write it, with as many trees and bins as `standard` has. Scoring on the test rows is not timed.

    Also gives the seconds after which the mean of its best trials first reached the test R2 `goal`.
    """
    x, held_out = (sample.panel.dense(slice(None)) for sample in (train, validation))
    shared = {"objective": "regression", "feature_pre_filter": False, "num_threads": THREADS, "verbosity": -1}
    shared["max_bin"] = space.BINS["standard"]
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    with measured() as total:
        binned = lightgbm.Dataset(x, train.target, params=shared).construct()
        scored = binned.create_valid(held_out, validation.target, params=shared).construct()
    fits, reached = list[tuple[float, bytes, Vector]](), None
    for _ in range(BASELINE_TRIALS):
        with measured() as cost:
            trial = study.ask()
            booster = _one_trial(shared | {"seed": seed + trial.number}, binned, scored, trial)
            study.tell(trial, error := booster.best_score["valid_0"]["l2"])
        total.seconds += cost.seconds
        total.peak_memory_mb = max(total.peak_memory_mb, cost.peak_memory_mb)
        fit = booster.model_to_string().encode()
        fits = sorted([*fits, (error, fit, GBR.predict(fit, test.panel, THREADS))], key=itemgetter(0))[:AVERAGED]
        if reached is None and r2(test.target, np.mean([forecasts for *_, forecasts in fits], axis=0)) >= goal:
            reached = round(total.seconds, 1)
    return _scored(total, [fit for _, fit, _ in fits], validation, test), reached


def _one_trial(
    shared: dict[str, object], train: lightgbm.Dataset, validation: lightgbm.Dataset, trial: optuna.Trial
) -> lightgbm.Booster:
    rate, trees = trial.suggest_float("learning_rate", 0.01, 1, log=True), space.RUNGS["gbr"]["standard"][-1].steps
    drawn = {
        "learning_rate": rate,
        "max_depth": trial.suggest_int("max_depth", 2, 9),
        "num_leaves": trial.suggest_int("num_leaves", 2, 511, log=True),
        "min_data_in_leaf": trial.suggest_int("min_data_in_leaf", 20, max(space.LEAF_SIZES), log=True),
        "feature_fraction": trial.suggest_float("feature_fraction", 0.25, 1),
        "bagging_fraction": trial.suggest_float("bagging_fraction", 0.25, 1),
        "bagging_freq": trial.suggest_categorical("bagging_freq", [1, 10, 50]),
        "lambda_l1": trial.suggest_float("lambda_l1", 0, 0.1),
        "lambda_l2": trial.suggest_float("lambda_l2", 0, 0.1),
    }
    stop = lightgbm.early_stopping(space.PATIENCE, verbose=False)
    return lightgbm.train(shared | drawn, train, trees, valid_sets=[validation], callbacks=[stop])
