"""The five linear models for 18 test years: from cross-products, and as a competent user of scikit-learn fits them.

Both sides start from the panel in memory, and end with every setting's validation error.
"""

import operator
from functools import reduce
from pathlib import Path

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import enet_path

from benchmarks.measuring import THREADS, Result, measured, report_progress
from benchmarks.panels import Generator
from optret_assets.models.estimator import Search
from optret_assets.models.linear.estimators import ELASTIC_NET, ESTIMATORS, LASSO, RIDGE
from optret_assets.models.linear.paths import MOST_COMPONENTS
from optret_assets.models.panel import Vector
from optret_assets.models.products import CrossProducts
from optret_assets.models.sample import Sample

STOCKS, YEARS = 67, 25  # 522,600 rows
TRAINING_YEARS = range(5, 23)  # then two of validation and the test year


def eighteen_years(scratch: Path) -> Result:
    """`largest_error` is the greatest relative gap between the two sides' best validation errors."""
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

    report_progress("Fitting the same in scikit-learn")
    x = np.concatenate([year.panel.dense(slice(None)) for year in years], dtype=np.float64)
    y, per_year, gaps = np.concatenate([year.target for year in years]), len(years[0]), []
    with measured() as baseline:
        for count in TRAINING_YEARS:
            train, held_out = slice(count * per_year), slice(count * per_year, (count + 2) * per_year)
            x_mean, y_mean = x[train].mean(axis=0), y[train].mean()
            x_held_out, y_held_out = x[held_out] - x_mean, y[held_out, None] - y_mean
            for name, slopes in _paths(x[train] - x_mean, y[train] - y_mean).items():
                best = np.mean((y_held_out - x_held_out @ slopes) ** 2, axis=0).min()
                gaps.append(abs(best / min(trial.validation_mse for trial in trials[count, name]) - 1))
    return {
        "ratio": round(baseline.seconds / ours.seconds, 1),
        **ours.fields(),
        **baseline.fields("baseline_"),
        "rows": len(y),
        "fits": sum(map(len, trials.values())),
        "largest_error": float(f"{max(gaps):.1e}"),
    }


def _summed(products: list[CrossProducts]) -> Sample:
    return Sample(lambda: NotImplemented, reduce(operator.add, products))


def _paths(x: Vector, y: Vector) -> dict[str, Vector]:
    """A column of slopes for each setting, from one Gram matrix, one PCA and one PLS of the centred rows."""
    gram, xy = x.T @ x, x.T @ y

    def elastic_net(alphas: Vector, l1_ratio: float) -> Vector:
        slopes: Vector = enet_path(
            x, y, l1_ratio=l1_ratio, alphas=alphas, precompute=gram, Xy=xy, copy_X=False, check_input=False
        )[1]
        return slopes

    variances, directions = np.linalg.eigh(gram)
    components = PCA(MOST_COMPONENTS, svd_solver="covariance_eigh").fit(x).components_
    pls, scales = PLSRegression(MOST_COMPONENTS).fit(x, y), np.sqrt(gram.diagonal() / (y @ y))
    return {
        "ridge": directions @ ((directions.T @ xy)[:, None] / (variances[:, None] + len(y) * RIDGE["standard"])),
        "lasso": elastic_net(LASSO["standard"], 1),
        "enet": np.hstack([elastic_net(alphas, ratio) for ratio, alphas in ELASTIC_NET["standard"].items()]),
        "pcr": np.cumsum(components.T * (components @ xy) / np.diag(components @ gram @ components.T), axis=1),
        "pls": np.cumsum(pls.x_rotations_ * pls.y_loadings_, axis=1) / np.where(scales, scales, 1)[:, None],
    }
