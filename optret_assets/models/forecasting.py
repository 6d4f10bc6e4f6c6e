"""Forecasting a month's positions with stored models. Nothing is fitted here."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.models.panel import Vector
from optret_assets.models.registry import estimator
from optret_assets.models.tables import FORECASTS
from optret_assets.models.unranked import positions_star
from optret_assets.models.variant import Variant
from optret_assets.plan.dates import forecast_periods
from optret_assets.plan.periods import Period
from optret_assets.plan.task import Task
from optret_assets.settings.model_names import ensembles


def forecast(variant: Variant, task: Task) -> DuckDBPyRelation:
    """Each period is forecast by the models of the year in which it is due to end."""
    chosen = f"from features semi join ({variant.chosen('features')}) using (formation_date, contract_id)"
    task.db.sql(chosen if variant.has_own_rows else "from features").create_view("forecast_features")
    periods = periods_with_rows(task, "forecast_features")
    parts = [part for period in periods for part in _period(variant, task, period.formation_date, period.due_date.year)]
    return task.db.from_arrow(pa.concat_tables(parts)) if parts else task.db.sql(FORECASTS.empty)


def periods_with_rows(task: Task, table: str) -> list[Period]:
    """The month's periods that are forecast, and have a position in the table."""
    days = {day for (day,) in task.db.sql(f"select distinct formation_date from {table}").fetchall()}
    return [period for period in task.ask(forecast_periods, task.partition) if period.formation_date in days]


def kept_fits(task: Task, table: str, year: int) -> tuple[list[str], list[bytes]]:
    """The features of a year's model, and the fits that its forecast averages."""
    query = f"select features, fitted from {table} where year = ? and fitted is not null order by rank"
    kept = task.db.execute(query, [year]).fetchall()
    return kept[0][0], [fitted for _, fitted in kept]


def ensemble_means(values: Mapping[str, Vector]) -> dict[str, Vector]:
    """For each ensemble whose members all have values, their mean."""
    return {
        name: np.mean([values[member] for member in members], axis=0) for name, members in ensembles(values).items()
    }


def _period(variant: Variant, task: Task, day: date, year: int) -> list[pa.Table]:
    forecasts: dict[str, Vector] = {}
    star, panel = positions_star(task, "forecast_features", variant.names), None
    for name in variant.names:
        features, fits = kept_fits(task, variant.own(f"model_{name}"), year)
        if panel is None or panel.names != features:
            panel, contract_ids = star.positions(day, features)
        model = estimator(task.project, name)
        forecasts[name] = np.mean([model.predict(fitted, panel, task.threads) for fitted in fits], axis=0)
    forecasts |= ensemble_means(forecasts)
    return [
        pa.table([pa.repeat(day, len(values)), contract_ids, pa.repeat(name, len(values)), values], FORECASTS.names)
        for name, values in forecasts.items()
    ]
