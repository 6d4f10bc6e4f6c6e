"""What the fitted models depend on: coefficients, the spread of the random effects, and SHAP values."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.evaluation.importance.explainers import PER_FIT, Question, Values, by_permutation
from optret_assets.lake.table import Table
from optret_assets.models.panel import Panel, Vector
from optret_assets.plan.task import Task
from optret_assets.settings.models import Effort
from optret_assets.settings.studies.iv_models import MODELS
from optret_assets.studies.iv_panel import tables
from optret_assets.studies.iv_panel.fitting import Fit, drawn
from optret_assets.studies.iv_panel.learner import Prepared
from optret_assets.studies.iv_panel.line import Line
from optret_assets.studies.iv_panel.rows import split_rows, stored_fits
from optret_assets.studies.iv_panel.terms import FIXED, label

SHAP_ROWS: dict[Effort, int] = {"quick": 300, "standard": 1000, "paper": 2000}


def _lines(task: Task) -> dict[str, Line]:
    return {fit.name: Line.read(fit.fitted) for fit in stored_fits(task) if MODELS[fit.name].family != "nonlinear"}


def _relation(task: Task, table: Table, rows: list[tuple[Any, ...]]) -> DuckDBPyRelation:
    if not rows:
        return task.db.sql(table.empty)
    return task.db.from_arrow(pa.table(dict(zip(table.names, zip(*rows, strict=True), strict=True))))


def coefficients(task: Task) -> DuckDBPyRelation:
    """A term that the model calls for but could not have is listed without a coefficient."""
    rows = []
    for name, line in _lines(task).items():
        found = dict(zip(line.terms, line.coefficients, strict=True))
        rows += [(name, n, label(term), found.get(term)) for n, term in enumerate(FIXED.get(name, found), start=1)]
    return _relation(task, tables.COEFFICIENTS, rows)


def variances(task: Task) -> DuckDBPyRelation:
    """A term that does not vary across assets has no correlations."""
    rows: list[tuple[Any, ...]] = []
    for name, line in _lines(task).items():
        if line.residual_variance is not None:
            sds = np.sqrt(np.diag(line.covariance))
            for n, term in enumerate(line.random):
                scaled = [
                    c / (sds[n] * sd) if sds[n] * sd else None for c, sd in zip(line.covariance[n], sds, strict=True)
                ]
                rows.append((name, n + 1, label(term), sds[n], scaled))
            rows.append((name, len(sds) + 1, "residual", line.residual_variance**0.5, None))
    return _relation(task, tables.VARIANCES, rows)


def explained(fit: Fit, rows: Prepared, threads: int) -> Values:
    """TreeSHAP for trees. The network is explained against the mean of these rows."""
    question = Question(rows.panel, rows.panel.contracts, rows.panel.contracts, threads)
    if fit.name in PER_FIT:
        return PER_FIT[fit.name](fit.fitted, question)

    def logarithms(panel: Panel) -> Vector:
        return fit.logarithms(replace(rows, panel=panel), threads)

    return by_permutation(logarithms, question)


def shap_values(task: Task) -> DuckDBPyRelation:
    """Every model is explained on the same rows."""
    models, parts = task.settings.models, []
    rows = drawn(split_rows(task, is_training=False), SHAP_ROWS[models.effort], models.seed)
    for fit in (fit for fit in stored_fits(task) if MODELS[fit.name].family == "nonlinear"):
        prepared = fit.prepared(rows)
        values = explained(fit, prepared, task.threads)
        keys = rows[list(tables.KEY)].assign(model=fit.name, base_value=values[:, -1])
        parts += [
            keys.assign(predictor=name, value=rows[name], shap=values[:, place])
            for place, name in enumerate(prepared.panel.names)
        ]
    if not parts:
        return task.db.sql(tables.SHAP.empty)
    return task.db.from_arrow(pa.Table.from_pandas(pd.concat(parts), preserve_index=False))
