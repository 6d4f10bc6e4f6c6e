"""The steps from forecasts and returns to portfolios and scores."""

from functools import partial

from duckdb import DuckDBPyRelation

from optret_assets.config import Settings
from optret_assets.evaluation import tables
from optret_assets.evaluation.experiments import experiment_periods, experiment_scores
from optret_assets.evaluation.performance import score_portfolios
from optret_assets.lake.step import Input, Step
from optret_assets.lake.task import Task
from optret_assets.models.variant import Variant
from optret_assets.plan import Axis, Plan
from optret_assets.sample.dates import at_formation

_step = partial(Step, group="evaluation", code=("evaluation",))


def _tested(plan: Plan, month: str) -> dict[str, object]:
    return {"periods tested": [period.formation_date for period in plan.tested(plan.ended_in(month))]}


def _from_outcomes(name: str, task: Task) -> DuckDBPyRelation:
    task.define("evaluation/outcomes")
    return task.sql(f"evaluation/{name}")


def steps(settings: Settings) -> list[Step]:
    """The experiments' two tables exist only where there are experiments."""
    outcomes = (Input("option_returns"), at_formation("forecasts"), at_formation("positions"))
    monthly = [
        _step(table, axis=Axis.TEST_MONTHS, build=partial(_from_outcomes, table.name), inputs=outcomes, uses=_tested)
        for table in (tables.PORTFOLIO_RETURNS, tables.FORECAST_ERRORS)
    ]
    overall = [
        _step(
            tables.FORECAST_SCORES,
            axis=Axis.OVERALL,
            build=lambda task: task.sql("evaluation/forecast_scores"),
            inputs=(Input("forecast_errors"),),
        ),
        _step(
            tables.PORTFOLIO_SCORES,
            axis=Axis.OVERALL,
            build=lambda task: task.db.from_df(score_portfolios(task.db.view("portfolio_returns").df())),
            inputs=(Input("portfolio_returns"),),
        ),
    ]
    _, *experiments = Variant.each(settings)
    if not experiments:
        return [*monthly, *overall]
    own = [variant.own("forecasts") for variant in experiments]
    own += [variant.own("positions") for variant in experiments if variant.has_own_rows]
    periods = _step(
        tables.EXPERIMENT_PERIODS,
        axis=Axis.TEST_MONTHS,
        build=partial(experiment_periods, experiments),
        code=("evaluation", "models"),
        inputs=(*outcomes, *map(at_formation, own)),
        uses=lambda plan, month: {**_tested(plan, month), "experiments": sorted(settings.experiments)},
    )
    scores = _step(tables.EXPERIMENT_SCORES, axis=Axis.OVERALL, build=experiment_scores, inputs=(Input(periods.name),))
    return [*monthly, periods, *overall, scores]
