"""What the sampled SHAP values say: importance, dependence and complexity."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.evaluation.importance.complexity import complexity, weighted_means
from optret_assets.evaluation.importance.tables import SHAP_COMPLEXITY, SHAP_DEPENDENCE, SHAP_IMPORTANCE
from optret_assets.evaluation.sorting import of_models
from optret_assets.lake.table import Table, quote
from optret_assets.plan.dates import all_tested_periods
from optret_assets.plan.task import Task
from optret_assets.settings.model_names import featured, with_ensembles

KEY = ["formation_date", "contract_id"]
MOST_IMPORTANT = 10
RISK_PROXIES = ("ivrv", "gamma")  # for volatility risk and jump risk


@dataclass(frozen=True)
class Sampled:
    """One model's sampled positions. `values` has a column per characteristic, zero in a year that left it out."""

    model: str
    positions: pd.DataFrame
    values: pd.DataFrame


def _sampled(task: Task, models: list[str]) -> Iterator[Sampled]:
    """A model at a time, for the sake of memory."""
    for model in models:
        rows = of_models(task.db.view("shap_values"), [model])
        names = dict(rows.aggregate("formation_date, any_value(characteristics)", "formation_date").fetchall())
        positions = rows.select("* exclude (characteristics)").order(", ".join(KEY)).df()
        blocks = [
            pd.DataFrame(np.stack(list(some["shap"])), some.index, names[some["formation_date"].iloc[0].date()], float)
            for _, some in positions.groupby("formation_date")
        ]
        if blocks:
            yield Sampled(model, positions.drop(columns="shap"), pd.concat(blocks).fillna(0))


def _features(task: Task, names: Iterable[str]) -> pd.DataFrame:
    """The ranks behind the sampled values, in their order. All models share one sample."""
    query = f"""
        select {", ".join(map(quote, names))}
        from features
        semi join shap_values using (formation_date, contract_id)
        inner join stock_features using (formation_date, underlying)
        order by formation_date, contract_id
    """
    features: pd.DataFrame = task.db.sql(query).df()
    return features.copy()  # as one block, from which rows are taken far faster


def _stacked(task: Task, table: Table, parts: list[pd.DataFrame]) -> DuckDBPyRelation:
    return task.db.from_df(pd.concat(parts)[table.names]) if parts else task.db.sql(table.empty)


def _shares(sizes: pd.DataFrame) -> pd.DataFrame:
    return sizes.div(sizes.sum(axis="columns"), axis="index")


def importance(task: Task) -> DuckDBPyRelation:
    """The rows of `shap_importance`."""
    groups = dict(task.db.sql("select characteristic, category from catalogue").fetchall())
    parts = []
    for sampled in _sampled(task, with_ensembles(task.settings.models.names)):
        levels = {"characteristic": sampled.values, "group": sampled.values.T.groupby(groups).sum().T}
        for level, values in levels.items():
            sizes = values.abs()
            means = sizes.groupby(sampled.positions["bucket"]).mean()
            means.loc["all"] = sizes.mean()
            over_time = _shares(sizes.groupby(sampled.positions["formation_date"]).mean())
            found = {"mean_absolute": means, "share": _shares(means)}
            found |= {name: over_time.quantile([q]).set_axis(["all"]) for name, q in (("low", 0.1), ("high", 0.9))}
            rows = pd.DataFrame({name: wide.stack() for name, wide in found.items()}).rename_axis(["bucket", "name"])
            parts.append(rows.reset_index().assign(model=sampled.model, level=level))
    return _stacked(task, SHAP_IMPORTANCE, parts)


def dependence(task: Task) -> DuckDBPyRelation:
    """The rows of `shap_dependence`."""
    parts = []
    for sampled in _sampled(task, featured(task.settings.models.names)):
        leading = sampled.values.abs().mean().nlargest(MOST_IMPORTANT).index
        features = _features(task, sampled.values.columns.intersection([*leading, *RISK_PROXIES]))
        parts += [
            sampled.positions.assign(characteristic=name, feature=features[name], shap=sampled.values[name])
            for name in features.columns
        ]
    return _stacked(task, SHAP_DEPENDENCE, parts)


def complexities(task: Task) -> DuckDBPyRelation:
    """The rows of `shap_complexity`. A year's periods share one model, so they are pooled."""
    years = {pd.Timestamp(period.formation_date): period.due_date.year for period in task.ask(all_tested_periods)}
    parts, read_once = [], cache(partial(_features, task))
    for sampled in _sampled(task, featured(task.settings.models.names)):
        features = read_once(tuple(sampled.values.columns))
        cells = sampled.positions.groupby([sampled.positions["formation_date"].map(years), "decile"])
        yearly = pd.DataFrame(
            [complexity(features.loc[rows.index], sampled.values.loc[rows.index]) for _, rows in cells],
            [decile for (_, decile), _ in cells],
        )
        records = [
            weighted_means(rows, rows["rows"]) | {"model": sampled.model, "decile": decile, "rows": rows["rows"].sum()}
            for decile, rows in yearly.groupby(level=0)
        ]
        parts.append(pd.DataFrame(records))
    return _stacked(task, SHAP_COMPLEXITY, parts)
