"""The five linear models for 18 test years: from cross-products, and by refitting each setting in scikit-learn.

Both sides start from the panel in memory, and end with every setting's validation error. The baseline would take
hours, so it is run on a part of the grid in the middle year and scaled. Its time grows in step with the rows.
"""

import operator
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import ElasticNet, LinearRegression, Ridge
from sklearn.pipeline import make_pipeline

from benchmarks.measuring import THREADS, Result, measured, report_progress
from benchmarks.panels import Generator
from optret_assets.models.estimator import Parameters, Search, Trial
from optret_assets.models.linear.estimators import ESTIMATORS
from optret_assets.models.products import CrossProducts
from optret_assets.models.sample import Sample

STOCKS, YEARS = 67, 25  # 522,600 rows
TRAINING_YEARS = range(5, 23)  # then two of validation and the test year
REFITS_PER_MODEL = 6


def eighteen_years(scratch: Path) -> Result:
    """`largest_error` is the greatest relative gap between the two sides' validation errors."""
    generator = Generator(STOCKS, seed=1)
    years = [generator.sample(range(12 * year, 12 * year + 12)) for year in range(YEARS)]
    search = Search("standard", seed=0, threads=THREADS)
    with measured() as ours:
        products = [CrossProducts.of(year.panel, year.target) for year in years]
        trials = {
            (count, name): model.search(_summed(products[:count]), _summed(products[count : count + 2]), search)
            for count in TRAINING_YEARS
            for name, model in ESTIMATORS.items()
        }

    middle = TRAINING_YEARS[len(TRAINING_YEARS) // 2 - 1]
    report_progress(f"Refitting {REFITS_PER_MODEL} settings of each linear model on {middle} years")
    train, validation = generator.sample(range(12 * middle)), generator.sample(range(12 * middle, 12 * middle + 24))
    x, held_out = (sample.panel.dense(slice(None)).astype(np.float64) for sample in (train, validation))
    seconds, memory, errors = 0.0, 0, []
    for name in ESTIMATORS:
        grid = trials[middle, name]
        some = _spread(grid)
        with measured() as cost:
            fits = [_scikit_learn(name, trial.parameters, len(x)).fit(x, train.target) for trial in some]
            found = [validation.mse(fit.predict(held_out)) for fit in fits]
        seconds += cost.seconds * len(grid) / len(some) * sum(TRAINING_YEARS) / middle
        memory = max(memory, cost.peak_memory_mb)
        errors += [abs(mse / trial.validation_mse - 1) for mse, trial in zip(found, some, strict=True)]
    settings = sum(map(len, trials.values()))
    return {
        "ratio": round(seconds / ours.seconds, 1),
        **ours.fields(),
        "baseline_seconds": round(seconds),
        "baseline_peak_memory_mb": memory,
        "baseline": f"run in part and scaled: {len(errors)} of {settings} fits",
        "rows": sum(map(len, years)),
        "largest_error": float(f"{max(errors):.1e}"),
    }


def _summed(products: list[CrossProducts]) -> Sample:
    return Sample(lambda: NotImplemented, reduce(operator.add, products))


def _spread(grid: list[Trial]) -> list[Trial]:
    return [grid[int((index + 0.5) * len(grid) / REFITS_PER_MODEL)] for index in range(REFITS_PER_MODEL)]


def _scikit_learn(name: str, parameters: Parameters, rows: int) -> Any:
    """With the quickest of its solvers for many rows and few columns."""
    if name == "ridge":
        return Ridge(parameters["alpha"] * rows, solver="cholesky")
    if name == "pcr":
        return make_pipeline(PCA(parameters["components"], svd_solver="covariance_eigh"), LinearRegression())
    if name == "pls":
        return PLSRegression(parameters["components"])
    return ElasticNet(parameters["alpha"], l1_ratio=parameters.get("l1_ratio", 1), precompute=True)
