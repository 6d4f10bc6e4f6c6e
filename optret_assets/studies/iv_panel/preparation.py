"""The tree, linear and PCA preparations: what they learn from training rows, and what they make of any rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from optret_assets.errors import OptretError
from optret_assets.models.panel import Matrix, Panel, Vector
from optret_assets.settings.studies.iv_models import Branch
from optret_assets.studies.iv_panel.names import PREDICTORS, Transform

CAP = 0.995
LEAST_PRESENT = 0.5  # of the training rows; a predictor that fewer have would be mostly its own median
MOST_CORRELATION = 0.9
KEPT_VARIANCE = 0.95
POWER_ROWS = 50_000  # evenly spaced quantiles that stand for more rows when Yeo and Johnson's power is estimated
USED = "used"


@dataclass(frozen=True)
class Preparation:
    """`rules` has a row per predictor, with the columns of the table `iv_panel_preparation`."""

    rules: pd.DataFrame

    @classmethod
    def learn(cls, train: pd.DataFrame) -> "Preparation":
        rules = pd.DataFrame([_rule(name, train[name].to_numpy(float)) for name in PREDICTORS])
        unfinished = cls(rules.assign(in_trees=rules["status"] == USED, loadings=None))
        if not (names := list(unfinished.used.index)):
            raise OptretError(
                f"No predictor varies over the {len(train):,} training rows, or is there in half of them.",
                "Check the columns of the table `iv_panel`.",
            )
        with threadpool_limits(1, "blas"):  # a threaded BLAS adds in an order that depends on the number of threads
            in_trees = _uncorrelated(names, _covariances(unfinished.apply(train, "tree").contracts))
            loadings = dict(zip(names, _loadings(unfinished.apply(train, "linear").contracts).tolist(), strict=True))
        predictors = rules["predictor"]
        return cls(rules.assign(in_trees=predictors.isin(in_trees), loadings=predictors.map(loadings.get)))

    @property
    def used(self) -> pd.DataFrame:
        """The rules of the predictors that are used, by name and in the order of `PREDICTORS`."""
        rules = self.rules.set_index("predictor").loc[list(PREDICTORS)]
        return rules[rules["status"] == USED]

    def apply(self, rows: pd.DataFrame, branch: Branch) -> Panel:
        """A row's values depend on no other row."""
        rules = self.used[self.used["in_trees"]] if branch == "tree" else self.used
        names, values = list(rules.index), np.empty((len(rows), len(rules)), np.float32)
        for place, (name, rule) in enumerate(zip(names, rules.to_dict("records"), strict=True)):
            column = rows[name].fillna(rule["median"]).to_numpy(float)
            if branch != "tree":
                column = (_transformed(column, PREDICTORS[name], rule) - rule["mean"]) / rule["sd"]
            values[:, place] = column
        if branch == "pca":
            values = np.einsum("ij,jk->ik", values, np.array(rules["loadings"].tolist(), np.float32))
            names = [f"component_{number + 1}" for number in range(values.shape[1])]
        return Panel(names, values, np.empty((1, 0), np.float32), np.zeros(len(rows), np.int64))


def _rule(name: str, values: Vector) -> dict[str, Any]:
    from scipy.stats import yeojohnson_normmax

    present, transform = values[~np.isnan(values)], PREDICTORS[name]
    rule: dict[str, Any] = {"predictor": name, "transform": transform, "present": len(present) / len(values)}
    rule |= dict.fromkeys(("median", "floor", "cap", "power", "mean", "sd"), np.nan)
    if rule["present"] < LEAST_PRESENT:
        return rule | {"status": "missing"}
    rule["median"] = np.median(present)
    values = np.where(np.isnan(values), rule["median"], values)
    if transform != "none":
        rule["cap"] = np.quantile(values, CAP)
    if transform == "log":  # zero has no logarithm, so it counts as the least value that has one
        rule["floor"] = values[values > 0].min(initial=rule["cap"])
    elif transform == "yeo-johnson":
        rule["floor"] = np.quantile(values, 1 - CAP)
    capped = _capped(values, rule)
    if np.ptp(capped) <= 1e-9 * np.abs(capped).max():
        return rule | {"status": "constant"}
    if transform == "yeo-johnson":
        rule["power"] = yeojohnson_normmax(np.sort(capped)[:: len(capped) // POWER_ROWS + 1])
    transformed = _transformed(values, transform, rule)
    return rule | {"status": USED, "mean": transformed.mean(), "sd": transformed.std(ddof=1)}


def _capped(values: Vector, rule: dict[Any, Any]) -> Vector:
    """A limit that is NaN is none."""
    capped: Vector = np.fmin(np.fmax(values, rule["floor"]), rule["cap"])
    return capped


def _transformed(values: Vector, transform: Transform, rule: dict[Any, Any]) -> Vector:
    from scipy.stats import yeojohnson

    values = _capped(values, rule)
    if transform == "yeo-johnson":
        return np.asarray(yeojohnson(values, rule["power"]))
    return np.log1p(values) if transform == "log1p" else np.log(values) if transform == "log" else values


def _covariances(values: Matrix) -> Vector:
    return np.atleast_2d(np.cov(values, rowvar=False, dtype=np.float64))


def _uncorrelated(names: list[str], covariances: Vector) -> list[str]:
    """Of the most correlated pair, the one that is more correlated with all the rest goes, until none is too close."""
    deviations = np.sqrt(np.diag(covariances))
    strengths = np.abs(covariances / np.outer(deviations, deviations))
    np.fill_diagonal(strengths, 0)
    kept = list(range(len(names)))
    while (among := strengths[np.ix_(kept, kept)]).max() > MOST_CORRELATION:
        pair = np.unravel_index(among.argmax(), among.shape)
        del kept[max(pair, key=lambda place: (among[place].sum().round(9), place))]
    return [names[place] for place in kept]


def _loadings(standardized: Matrix) -> Vector:
    """A column for each principal component that is needed to reach `KEPT_VARIANCE`."""
    from sklearn.decomposition import PCA

    components: Vector = PCA(KEPT_VARIANCE, svd_solver="covariance_eigh").fit(standardized.astype(float)).components_
    return components.T
