"""The `standard` search for GBR: against plain random search, and against itself without its two shortcuts."""

from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import lightgbm
import numpy as np

from benchmarks.measuring import THREADS, Cost, Result, measured, report_progress
from benchmarks.panels import Generator, r2
from optret_assets.models.estimator import AVERAGED, Search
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


def against_random_search(scratch: Path) -> Result:
    """104,000 training rows. Times are sums over the seeds, and R2 is their mean on the test periods."""
    ours, plain = [], []
    for seed in SEEDS:
        report_progress(f"Searching for trees with seed {seed}, both ways")
        samples = _samples(Generator(160, seed), 25, 10, 60)
        ours.append(_standard(*samples, seed))
        plain.append(_random_search(*samples, seed))
    return _compared(ours, plain) | {"rows": len(samples[0])}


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


def _random_search(train: Sample, validation: Sample, test: Sample, seed: int) -> Outcome:
    """As one would write it: dense matrices binned once, LightGBM's defaults, and the paper's early stop."""
    rng = np.random.default_rng(seed)
    x, held_out = (sample.panel.dense(slice(None)) for sample in (train, validation))
    shared = {"objective": "regression", "feature_pre_filter": False, "num_threads": THREADS, "verbosity": -1}
    with measured() as cost:
        binned = lightgbm.Dataset(x, train.target, params=shared)
        scored = binned.create_valid(held_out, validation.target, params=shared)
        boosters = [_one_trial(shared, binned, scored, rng) for _ in range(BASELINE_TRIALS)]
    boosters.sort(key=lambda booster: booster.best_score["valid_0"]["l2"])
    return _scored(cost, [booster.model_to_string().encode() for booster in boosters[:AVERAGED]], validation, test)


def _one_trial(
    shared: dict[str, object], train: lightgbm.Dataset, validation: lightgbm.Dataset, rng: np.random.Generator
) -> lightgbm.Booster:
    rate = float(rng.choice([0.01, 0.1, 1]))
    drawn = {
        "learning_rate": rate,
        "max_depth": int(rng.integers(2, 10)),
        "num_leaves": int(rng.integers(2, 512)),
        "min_data_in_leaf": int(rng.choice(space.LEAF_SIZES)),
        "feature_fraction": rng.uniform(0.25, 1),
        "bagging_fraction": rng.uniform(0.25, 1),
        "bagging_freq": int(rng.choice([1, 10, 50])),
        "lambda_l1": rng.uniform(0, 0.1),
        "lambda_l2": rng.uniform(0, 0.1),
        "seed": int(rng.integers(2**31)),
    }
    decay = lightgbm.reset_parameter(learning_rate=space.learning_rates(rate, 1024))
    stop = lightgbm.early_stopping(space.PATIENCE, verbose=False)
    return lightgbm.train(shared | drawn, train, 1024, valid_sets=[validation], callbacks=[decay, stop])
