"""Explaining one formation date's forecasts with the stored models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.evaluation.importance.explainers import Question, Values, explain
from optret_assets.evaluation.importance.tables import SHAP_VALUES
from optret_assets.models.forecasting import ensemble_means, kept_fits, periods_with_rows
from optret_assets.models.star import Star
from optret_assets.plan.periods import Period
from optret_assets.plan.task import Task
from optret_assets.settings.model_names import members, with_ensembles
from optret_assets.settings.models import Effort

BACKGROUND_ROWS: dict[Effort, int] = {"quick": 50, "standard": 200, "paper": 1000}


@dataclass(frozen=True)
class Explained:
    """By model, a row for each of `contract_ids`: a value for each of `characteristics`, and then the base value."""

    contract_ids: list[str]
    characteristics: list[str]
    values: dict[str, Values]


def explain_period(
    task: Task, period: Period, models: Sequence[str], contract_ids: Sequence[str] | None = None
) -> Explained:
    """Those positions, or else a seeded sample of them. An ensemble's values are the mean of its members'."""
    settings = task.settings
    kept = {name: kept_fits(task, f"model_{name}", period.due_date.year) for name in members(models)}
    (names, _), *_ = kept.values()
    panel, every_id = Star(task.db, "features", "stock_features").positions(period.formation_date, names)
    shuffled = np.random.default_rng([settings.models.seed, period.formation_date.toordinal()]).permutation(len(panel))
    if contract_ids is None:
        chosen = np.sort(shuffled[: settings.evidence.shap_rows])
    else:
        chosen = np.flatnonzero(np.isin(every_id, contract_ids))
    background = panel.dense(shuffled[-BACKGROUND_ROWS[settings.models.effort] :])
    question = Question(panel, panel.dense(chosen), background, task.threads)
    values = {name: explain(task.project, name, fits, question) for name, (_, fits) in kept.items()}
    values |= ensemble_means(values)
    return Explained(every_id[chosen].tolist(), panel.names, values)


def shap_values(task: Task) -> DuckDBPyRelation:
    """The rows of `shap_values`."""
    parts = []
    for period in periods_with_rows(task, "features"):
        found = explain_period(task, period, with_ensembles(task.settings.models.names))
        count = len(found.contract_ids)
        parts += [
            pa.table(
                {
                    "formation_date": pa.repeat(period.formation_date, count),
                    "model": pa.repeat(model, count),
                    "contract_id": found.contract_ids,
                    "base_value": values[:, -1],
                    "characteristics": pa.repeat(found.characteristics, count),
                    "shap": list(values[:, :-1]),
                }
            )
            for model, values in found.values.items()
        ]
    if not parts:
        return task.db.sql(SHAP_VALUES.empty)
    task.db.from_arrow(pa.concat_tables(parts)).create_view("explained")
    return task.sql("shap_values")
