"""The steps from features and returns to forecasts."""

from collections.abc import Sequence
from functools import partial

from duckdb import DuckDBPyRelation

from optret_assets.config import ModelName
from optret_assets.lake.step import Input, Step
from optret_assets.lake.table import Table
from optret_assets.lake.task import Task
from optret_assets.models import tables
from optret_assets.models.fitting import fit_model
from optret_assets.models.forecasting import forecast
from optret_assets.months import month_of
from optret_assets.plan import Axis, Plan
from optret_assets.sample.dates import formation_months
from optret_assets.sample.periods import Period

ALL_EARLIER_YEARS = -100

_step = partial(Step, group="models", code=("models",))


def _panel_periods(plan: Plan, year: str) -> list[Period]:
    """Only periods that some model learns from, so that a new month leaves this year's models fresh."""
    return [period for period in plan.learned if period.end_date and period.end_date.year == int(year)]


def _panel(name: str, task: Task) -> DuckDBPyRelation:
    task.provide_periods(_panel_periods(task.plan, task.partition))
    return task.sql(f"models/{name}")


def _panel_dates(plan: Plan, year: str) -> dict[str, object]:
    return {"periods learned from": [period.formation_date for period in _panel_periods(plan, year)]}


def _formed_for_panel(table: str) -> Input:
    return Input(table, (-1, 0), lambda plan, year: formation_months(_panel_periods(plan, year)))


def _ended_for_panel(plan: Plan, year: str) -> set[str]:
    return {month_of(period.end_date) for period in _panel_periods(plan, year) if period.end_date}


def _years_learned(plan: Plan, year: str) -> set[str]:
    split = plan.split(int(year))
    return {str(period.end_date.year) for period in split.train + split.validation if period.end_date}


def _search(plan: Plan, year: str) -> dict[str, object]:
    split = plan.split(int(year))
    return {
        "training periods": [period.formation_date for period in split.train],
        "validation periods": [period.formation_date for period in split.validation],
        "effort": plan.settings.models.effort,
        "seed": plan.settings.models.seed,
    }


def _forecast_periods(plan: Plan, month: str) -> dict[str, object]:
    return {"periods forecast": [(p.formation_date, p.due_date) for p in plan.tested(plan.formed_in(month))]}


def _model_years(plan: Plan, month: str) -> set[str]:
    return {str(period.due_date.year) for period in plan.tested(plan.formed_in(month))}


def steps(names: Sequence[ModelName], features: Table, stock_features: Table) -> list[Step]:
    """The panel, a step for each named model, and the forecasts of them all."""
    panels = [
        _step(
            tables.panel_table(features),
            axis=Axis.YEARS,
            build=partial(_panel, "panel"),
            inputs=(_formed_for_panel("features"), Input("option_returns", only=_ended_for_panel)),
            uses=_panel_dates,
        ),
        _step(
            tables.stock_panel_table(stock_features),
            axis=Axis.YEARS,
            build=partial(_panel, "stock_panel"),
            inputs=(_formed_for_panel("stock_features"),),
            uses=_panel_dates,
        ),
    ]
    # The span includes the model's own year for a first_test_month that falls inside it.
    history = tuple(Input(panel.name, (ALL_EARLIER_YEARS, 0), _years_learned) for panel in panels)
    models = [
        _step(
            tables.model_table(name), axis=Axis.TEST_YEARS, build=partial(fit_model, name), inputs=history, uses=_search
        )
        for name in names
    ]
    forecasts = _step(
        tables.FORECASTS,
        axis=Axis.TEST_MONTHS,
        build=forecast,
        inputs=(Input("features"), Input("stock_features"), *(Input(m.name, (0, 1), _model_years) for m in models)),
        uses=lambda plan, month: {**_forecast_periods(plan, month), "model names": sorted(names)},
    )
    return [*panels, *models, forecasts]
