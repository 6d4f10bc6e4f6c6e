"""The kinds of step that the analyses are made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.config import Settings
from optret_assets.evaluation.inference import NeweyWest
from optret_assets.lake.notes import Chart
from optret_assets.lake.step import Input, Step, Uses
from optret_assets.lake.table import Column, Table
from optret_assets.lake.task import Task
from optret_assets.plan import Axis, Plan
from optret_assets.sample.dates import at_formation
from optret_assets.sample.periods import Period

CODE = ("evaluation", "macros", "models", "sample")
# What sql/evaluation/outcomes.sql and scored.sql read.
OUTCOMES = (Input("option_returns"), Input("executions"), at_formation("positions"))
SCORED = (*OUTCOMES, at_formation("forecasts"))

Build = Callable[[Task], DuckDBPyRelation]
Summary = Callable[[pd.DataFrame, NeweyWest], Mapping[str, Any]]
Chosen = Callable[[Settings], Mapping[str, object]]


def table(name: str, description: str, key: Sequence[Column], values: Sequence[Column]) -> Table:
    """A table whose key comes first."""
    return Table(name, description, tuple(column.name for column in key), (*key, *values))


def formed(plan: Plan, month: str) -> list[Period]:
    """The month's periods that are forecast."""
    return plan.tested(plan.formed_in(month))


def ended(plan: Plan, month: str) -> list[Period]:
    """The periods that were forecast and end in the month."""
    return plan.tested(plan.ended_in(month))


def all_ended(plan: Plan) -> list[Period]:
    """Every period that was forecast and has ended."""
    return [period for period in plan.tested(plan.periods) if period.end_date]


def model_names(settings: Settings) -> dict[str, object]:
    """For a step that picks the featured models or the lead."""
    return {"model names": settings.models.names}


def _nothing(settings: Settings) -> dict[str, object]:
    return {}


@dataclass(frozen=True)
class Analysis:
    """Declares the steps of one group in the UI. `settings` lists those that a step reads, beyond its dates."""

    group: str
    code: tuple[str, ...] = CODE

    def step(self, table: Table, axis: Axis, build: Build, inputs: Iterable[Input], uses: Uses) -> Step:
        return Step(table, self.group, axis, lambda task: build(task.within("evaluation")), self.code, (*inputs,), uses)

    def at_formation(self, table: Table, build: Build, *inputs: Input, settings: Chosen = _nothing) -> Step:
        """In the month in which tested positions are formed."""

        def uses(plan: Plan, month: str) -> dict[str, object]:
            dates = [(period.formation_date, period.due_date) for period in formed(plan, month)]
            return {"periods forecast": dates, **settings(plan.settings)}

        return self.step(table, Axis.TEST_MONTHS, build, inputs, uses)

    def at_exit(self, table: Table, build: Build, *inputs: Input, settings: Chosen = _nothing) -> Step:
        """In the month in which their periods end."""

        def uses(plan: Plan, month: str) -> dict[str, object]:
            dates = [(period.formation_date, period.end_date) for period in ended(plan, month)]
            paid = {"effective_spread": plan.settings.costs.effective_spread} if OUTCOMES[1] in inputs else {}
            return {"periods tested": dates, **paid, **settings(plan.settings)}

        return self.step(table, Axis.TEST_MONTHS, build, inputs, uses)

    def overall(
        self,
        table: Table,
        build: Build,
        *reads: str,
        settings: Chosen = _nothing,
        chart: Callable[[Task, pd.DataFrame], Chart] | None = None,
    ) -> Step:
        """Over all test periods. `chart` draws the rows for the UI."""

        def charted(task: Task) -> DuckDBPyRelation:
            rows = build(task)
            if chart and len(frame := rows.df()):
                task.notes["chart"] = chart(task, frame)
            return rows

        def uses(plan: Plan, partition: str) -> dict[str, object]:
            test = NeweyWest.for_project(plan.settings)
            return {"periods tested": plan.tested(plan.periods), "Newey-West test": test, **settings(plan.settings)}

        return self.step(table, Axis.OVERALL, charted, map(Input, reads), uses)

    def summary(
        self,
        table: Table,
        source: Table,
        statistics: Summary,
        chart: Callable[[Task, pd.DataFrame], Chart] | None = None,
    ) -> Step:
        """The statistics of a table with a row per period, for each value of the summary's key."""

        def build(task: Task) -> DuckDBPyRelation:
            return summarized(task, table, task.db.view(source.name).df(), statistics)

        return self.overall(table, build, source.name, settings=model_names if chart else _nothing, chart=chart)


def summaries(task: Task, table: Table, periods: pd.DataFrame, statistics: Summary) -> list[dict[str, Any]]:
    """The statistics for each value of the table's key among the periods."""
    groups = periods.sort_values("formation_date").groupby(list(table.key))
    test = NeweyWest.for_project(task.plan.settings)
    return [dict(zip(table.key, key, strict=True), **statistics(rows, test)) for key, rows in groups]


def summarized(task: Task, table: Table, periods: pd.DataFrame, statistics: Summary) -> DuckDBPyRelation:
    """Those as the rows of the table."""
    return rows_of(task, table, summaries(task, table, periods, statistics))


def rows_of(task: Task, table: Table, records: Sequence[Mapping[str, object]]) -> DuckDBPyRelation:
    """The records' values for the table's columns."""
    return task.db.from_df(pd.DataFrame(records)[table.names]) if records else task.db.sql(table.empty)
