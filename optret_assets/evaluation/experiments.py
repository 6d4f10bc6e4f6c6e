"""Comparing each experiment's models with the main ones, on the experiment's own positions and returns."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.evaluation.performance import describe
from optret_assets.evaluation.tables import EXPERIMENT_SCORES
from optret_assets.lake.task import Task
from optret_assets.models.variant import Variant

FITS = {"experiment": "", "main": "main_"}  # with the prefix of their columns in `experiment_scores`


def experiment_periods(experiments: Sequence[Variant], task: Task) -> DuckDBPyRelation:
    """The main graph's own queries for errors and portfolios, run on each experiment's outcomes."""
    parts = []
    for variant in experiments:
        task.db.view(variant.own("forecasts")).create_view("experiment_forecasts")
        task.db.sql(variant.chosen("positions")).create_view("chosen_positions")
        outcomes = task.sql("evaluation/experiment_outcomes")
        for fit in FITS:
            outcomes.filter(f"fit = '{fit}'").create_view("outcomes")
            spreads = task.sql("evaluation/portfolio_returns").filter("portfolio = 'H-L'")
            rows = task.sql("evaluation/forecast_errors").join(
                spreads.select("formation_date, model, ret as high_low"), "formation_date, model", "left"
            )
            parts.append(rows.select(f"*, '{variant.name}' as experiment, '{fit}' as fit").to_arrow_table())
    return task.db.from_arrow(pa.concat_tables(parts))


def experiment_scores(task: Task) -> DuckDBPyRelation:
    """A row per experiment and model, with the main model's scores beside its own."""
    periods = task.db.view("experiment_periods").order("formation_date").df()
    rows: dict[tuple[object, object], dict[str, object]] = {}
    for (experiment, fit), some in periods.groupby(["experiment", "fit"]):
        task.db.from_df(some).create_view("forecast_errors")
        for scores in task.sql("evaluation/forecast_scores").df().to_dict("records"):
            spread = describe(some.loc[some["model"] == scores["model"], "high_low"])
            own = {name: scores[name] for name in ("r2_os", "r2_os_xs")}
            own |= {"high_low": spread["mean"], "sharpe": spread["sharpe"], "t": spread["t"]}
            row = rows.setdefault((experiment, scores["model"]), {"experiment": experiment})
            row |= {name: scores[name] for name in ("model", "periods", "contracts")}
            row |= {FITS[str(fit)] + name: value for name, value in own.items()}
    return task.db.from_df(pd.DataFrame(rows.values(), columns=EXPERIMENT_SCORES.names))
