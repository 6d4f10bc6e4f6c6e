"""The kinds of step that the analyses are made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.evaluation.inference import NeweyWest
from optret_assets.lake.notes import Chart
from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Dating, Input, Step
from optret_assets.lake.table import Column, Table
from optret_assets.plan.dates import (
    BY_END,
    BY_FORMATION,
    all_tested_periods,
    at_formation,
    forecast_periods,
    tested_periods,
)
from optret_assets.plan.periods import Period
from optret_assets.plan.task import Task

# What sql/evaluation/outcomes.sql and scored.sql read.
OUTCOMES = (Input("option_returns"), Input("executions"), at_formation("positions"))
SCORED = (*OUTCOMES, at_formation("forecasts"))

Build = Callable[[Task], DuckDBPyRelation]
Summary = Callable[[pd.DataFrame, NeweyWest], Mapping[str, Any]]


def table(name: str, description: str, key: Sequence[Column], values: Sequence[Column]) -> Table:
    """A table whose key comes first."""
    return Table(name, description, tuple(column.name for column in key), (*key, *values))


def formed(task: Task) -> list[Period]:
    """The month's periods that are forecast."""
    return task.ask_each(forecast_periods)


def ended(task: Task) -> list[Period]:
    """The periods that were forecast and end in the month."""
    return task.ask_each(tested_periods)


def all_ended(task: Task) -> list[Period]:
    """Every period that was forecast and has ended."""
    return [period for period in task.ask(all_tested_periods) if period.end_date]


@dataclass(frozen=True)
class Analysis:
    """Declares the steps of one group in the UI."""

    group: str

    def step(
        self, table: Table, axis: Axis, build: Build, inputs: Iterable[Input], dating: Dating | None = None
    ) -> Step:
        return Step(table, self.group, axis, lambda task: build(task.within("evaluation")), (*inputs,), dating=dating)

    def when_formed(self, table: Table, build: Build, *inputs: Input) -> Step:
        """For each month in which tested positions are formed."""
        return self.step(table, Axis.TEST_MONTHS, build, inputs, BY_FORMATION)

    def when_ended(self, table: Table, build: Build, *inputs: Input) -> Step:
        """For each month in which their periods end."""
        return self.step(table, Axis.TEST_MONTHS, build, inputs, BY_END)

    def overall(
        self,
        table: Table,
        build: Build,
        *reads: str,
        chart: Callable[[Task, pd.DataFrame], Chart] | None = None,
    ) -> Step:
        """Over all test periods. `chart` draws the rows for the UI."""

        def charted(task: Task) -> DuckDBPyRelation:
            rows = build(task)
            if chart and len(frame := rows.df()):
                task.notes["chart"] = chart(task, frame)
            return rows

        return self.step(table, Axis.OVERALL, charted, map(Input, reads))

    def summary(
        self,
        table: Table,
        source: Table,
        statistics: Summary,
        chart: Callable[[Task, pd.DataFrame], Chart] | None = None,
    ) -> Step:
        """The statistics of a table with a row per period, for each value of the summary's key."""

        name = source.name

        def build(task: Task) -> DuckDBPyRelation:
            return summarized(task, table, task.db.view(name).df(), statistics)

        return self.overall(table, build, name, chart=chart)


def summaries(task: Task, table: Table, periods: pd.DataFrame, statistics: Summary) -> list[dict[str, Any]]:
    """The statistics for each value of the table's key among the periods."""
    groups = periods.sort_values("formation_date").groupby(list(table.key))
    test = NeweyWest.for_project(task.settings)
    return [dict(zip(table.key, key, strict=True), **statistics(rows, test)) for key, rows in groups]


def summarized(task: Task, table: Table, periods: pd.DataFrame, statistics: Summary) -> DuckDBPyRelation:
    """Those as the rows of the table."""
    return rows_of(task, table, summaries(task, table, periods, statistics))


def rows_of(task: Task, table: Table, records: Sequence[Mapping[str, object]]) -> DuckDBPyRelation:
    """The records' values for the table's columns."""
    return task.db.from_df(pd.DataFrame(records)[table.names]) if records else task.db.sql(table.empty)
