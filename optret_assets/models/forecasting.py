"""Forecasting a month's positions with stored models. Nothing is fitted here."""

from datetime import date

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.lake.task import Task
from optret_assets.models.names import ensembles
from optret_assets.models.panel import Vector
from optret_assets.models.registry import estimator
from optret_assets.models.star import Star
from optret_assets.models.tables import FORECASTS
from optret_assets.models.variant import Variant


def forecast(variant: Variant, task: Task) -> DuckDBPyRelation:
    """Each period is forecast by the models of the year in which it is due to end."""
    chosen = f"from features semi join {variant.own('positions')} using (formation_date, contract_id)"
    task.db.sql(chosen if variant.has_own_rows else "from features").create_view("forecast_features")
    days = {day for (day,) in task.db.sql("select distinct formation_date from forecast_features").fetchall()}
    periods = [
        period for period in task.plan.tested(task.plan.formed_in(task.partition)) if period.formation_date in days
    ]
    parts = [part for period in periods for part in _period(variant, task, period.formation_date, period.due_date.year)]
    return task.db.from_arrow(pa.concat_tables(parts)) if parts else task.db.sql(FORECASTS.empty)


def _period(variant: Variant, task: Task, day: date, year: int) -> list[pa.Table]:
    forecasts: dict[str, Vector] = {}
    panel = None
    for name in variant.names:
        table = variant.own(f"model_{name}")
        query = f"select features, fitted from {table} where year = ? and fitted is not null order by rank"
        kept = task.db.execute(query, [year]).fetchall()
        if panel is None or panel.names != kept[0][0]:
            panel, contract_ids = Star(task.db, "forecast_features", "stock_features").positions(day, kept[0][0])
        model = estimator(task.plan.project, name)
        forecasts[name] = np.mean([model.predict(fitted, panel, task.threads) for _, fitted in kept], axis=0)
    for name, members in ensembles(variant.names).items():
        forecasts[name] = np.mean([forecasts[member] for member in members], axis=0)
    return [
        pa.table([pa.repeat(day, len(values)), contract_ids, pa.repeat(name, len(values)), values], FORECASTS.names)
        for name, values in forecasts.items()
    ]
