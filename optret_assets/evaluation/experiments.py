"""Comparing each experiment's models with the main ones, and with those of the other experiments."""

from dataclasses import replace

import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.evaluation import comparisons, sorting, statistics
from optret_assets.evaluation.columns import RESULTS, SCORES, double, p_value
from optret_assets.evaluation.declaring import SCORED, Analysis, table
from optret_assets.evaluation.inference import NeweyWest
from optret_assets.lake.step import Step
from optret_assets.lake.table import Column
from optret_assets.market.columns import FORMATION_DATE, MODEL
from optret_assets.models.variant import Variant
from optret_assets.plan.dates import at_formation
from optret_assets.plan.task import Task
from optret_assets.settings.file import Settings
from optret_assets.settings.model_names import featured

EXPERIMENTS = Analysis("experiments")
EXPERIMENT = Column("experiment", "varchar", "Its name in optret.toml.")
COMPARED = ("r2_os", "r2_os_xs", "high_low", "sharpe", "t", "p", "late", "net")

EXPERIMENT_PERIODS = table(
    "experiment_periods",
    "Each period's errors and H-L return on an experiment's positions, of its own models and of the main ones.",
    (FORMATION_DATE, EXPERIMENT, MODEL, Column("fit", "varchar", "Whose forecasts: experiment or main.")),
    RESULTS,
)
EXPERIMENT_SCORES = table(
    "experiment_scores",
    "Each experiment's models beside the main ones, both scored on the experiment's positions and returns.",
    (EXPERIMENT, MODEL),
    (
        *SCORES,
        *(double(f"main_{name}", f"The main model's `{name}`.") for name in COMPARED),
        double("dm", "Diebold-Mariano statistic; positive if the main model is better."),
        p_value("dm_p", "dm"),
        double("main_lead_t", "Paired t-statistic of the main model's H-L less the experiment's, before costs."),
        p_value("main_lead_p", "main_lead_t"),
    ),
)
EXPERIMENT_PAIRS = replace(
    comparisons.FORECAST_PAIRS,
    name="experiment_pairs",
    description="`forecast_pairs` for the featured models and their refits on all positions, named like n_en__NAME.",
)
EXPERIMENT_COMPARISONS = replace(
    comparisons.FORECAST_COMPARISONS, name="experiment_comparisons", description="Those pairs over all test periods."
)


def _periods(task: Task) -> DuckDBPyRelation:
    sorting.scored(task)
    parts = []
    for variant in Variant.each(task.settings)[1:]:
        task.db.view(variant.own("forecasts")).create_view("experiment_forecasts")
        task.db.sql(variant.chosen("positions")).create_view("chosen_positions")
        entries = sorting.with_cell(
            task.sql("experiment_entries", is_late=variant.is_late), f"experiment := '{variant.name}'"
        )
        parts.append(sorting.results(task, entries))
    return sorting.stacked(task, *parts)


def _beside_main(periods: pd.DataFrame, test: NeweyWest) -> statistics.Statistics:
    own, main = (periods[periods["fit"] == fit].set_index("formation_date") for fit in ("experiment", "main"))
    return {
        **statistics.scores(own, test),
        **{f"main_{name}": value for name, value in statistics.scores(main, test).items()},
        **test.mean((own["squared_errors"] - main["squared_errors"]) / own["contracts"]).named("dm", "dm_p"),
        **test.mean(main["high_low"] - own["high_low"]).named("main_lead_t", "main_lead_p"),
    }


def _pairs(task: Task) -> DuckDBPyRelation:
    sorting.provide_outcomes(task)
    forecasts = [
        sorting.of_models(task.db.view(variant.own("forecasts")), featured(variant.names)).select(
            f"* replace (model || '{variant.own('')}' as model)"
        )
        for variant in Variant.each(task.settings)
        if not variant.has_own_rows
    ]
    scored = sorting.stacked(task, *forecasts).join(task.db.view("outcomes"), "formation_date, contract_id")
    return comparisons.pairs(task, scored)


def steps(settings: Settings) -> list[Step]:
    """None where the project has no experiment."""
    _, *experiments = Variant.each(settings)
    if not experiments:
        return []
    forecasts = [at_formation(variant.own("forecasts")) for variant in experiments]
    positions = [at_formation(variant.own("positions")) for variant in experiments if variant.has_own_rows]
    return [
        EXPERIMENTS.when_ended(EXPERIMENT_PERIODS, _periods, *SCORED, *forecasts, *positions),
        EXPERIMENTS.when_ended(EXPERIMENT_PAIRS, _pairs, *SCORED, *forecasts),
        EXPERIMENTS.summary(EXPERIMENT_SCORES, EXPERIMENT_PERIODS, _beside_main),
        EXPERIMENTS.summary(EXPERIMENT_COMPARISONS, EXPERIMENT_PAIRS, comparisons.compare),
    ]
