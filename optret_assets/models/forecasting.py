"""Forecasting a month's positions with stored models."""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.lake.task import Task
from optret_assets.models.panel import Star
from optret_assets.models.registry import estimator
from optret_assets.models.tables import FORECASTS


def forecast(task: Task) -> DuckDBPyRelation:
    """Each period is forecast by the models of the year in which it is due to end."""
    star = Star(task.db, "features", "stock_features")
    parts = []
    for period in task.plan.tested(task.plan.formed_in(task.partition)):
        day = period.formation_date
        contract_ids = pa.array(star.column("contract_id", [day]), pa.string())
        for name in task.plan.settings.models.names:
            kept = task.db.execute(
                f"select features, fitted from model_{name} where year = ? and fitted is not null order by rank",
                [period.due_date.year],
            ).fetchall()
            panel = star.load([day], kept[0][0])
            forecasts = np.mean([estimator(name).predict(fitted, panel, task.threads) for _, fitted in kept], axis=0)
            columns = [pa.repeat(day, len(panel)), contract_ids, pa.repeat(name, len(panel)), forecasts]
            parts.append(pa.table(columns, names=FORECASTS.names))
    return task.db.from_arrow(pa.concat_tables(parts)) if parts else task.db.sql(FORECASTS.empty)
