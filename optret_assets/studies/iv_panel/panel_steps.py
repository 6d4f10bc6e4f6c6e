"""The steps up to the preparation: the panel from its origin, the unlabelled rows and the split."""

from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.database import count_rows
from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.months import first_day, last_day, months_between, shift
from optret_assets.plan.task import Task
from optret_assets.project import ProjectFolder
from optret_assets.settings.studies.iv_panel import SimulatedSize
from optret_assets.studies.iv_panel import tables
from optret_assets.studies.iv_panel.names import DATE, FOLDER, NAME, REALIZED
from optret_assets.studies.iv_panel.preparation import Preparation
from optret_assets.studies.iv_panel.reading import read_panel
from optret_assets.studies.iv_panel.rows import SPLIT, split_rows
from optret_assets.studies.iv_panel.settings import origin, settings
from optret_assets.studies.iv_panel.simulated import simulated_panel
from optret_assets.studies.iv_panel.splits import training_dates

FEWEST_DAYS_PER_MONTH = 19  # over any two or more months


def _months_back(project: ProjectFolder) -> int:
    return max(settings(project).realized_days) // FEWEST_DAYS_PER_MONTH + 1


def _days(task: Task) -> DuckDBPyRelation:
    project, month = task.project, task.partition
    days = task.calendar.between(first_day(shift(month, -_months_back(project))), last_day(month))
    task.provide("day_numbers", pa.table({"date": days, "day_number": range(len(days))}))
    task.provide("windows", pa.table({"name": REALIZED, "days": settings(project).realized_days}))
    task.within(FOLDER).store("option_days", "realized")
    return task.sql(f"{FOLDER}/days")


def _simulated(task: Task, part: int) -> DuckDBPyRelation:
    size = settings(task.project).simulated or SimulatedSize()
    return task.db.from_arrow(simulated_panel(size.assets, size.dates, task.settings.models.seed)[part])


def _panel(task: Task) -> DuckDBPyRelation:
    project = task.project
    if origin(project) == "quotes":
        if not count_rows(task.db, tables.DAYS.name):
            raise OptretError(
                f"No stock has standard contracts and {settings(project).realized_days[0]} days of returns; options on "
                "an index do not count.",
                f"Add stocks or dates, or under [studies.{NAME}] set shorter `realized_days` or name `files`.",
            )
        return task.db.view(tables.DAYS.name)
    if origin(project) == "files":
        return read_panel(task, "files")
    if settings(project).unlabelled:
        raise OptretError(
            "There is a file to predict for, and nothing to learn from.",
            f"Name the labelled files in `files` under [studies.{NAME}].",
        )
    return _simulated(task, 0)


def _unlabelled(task: Task) -> DuckDBPyRelation:
    if settings(task.project).unlabelled:
        return read_panel(task, "unlabelled").select(*tables.UNLABELLED.names)
    return _simulated(task, 1) if origin(task.project) == "simulated" else task.db.sql(tables.UNLABELLED.empty)


def _dates(task: Task) -> DuckDBPyRelation:
    dates = task.sql(f"{FOLDER}/dates")
    last = training_dates(dates.fetchall(), settings(task.project).train_share)[-1]
    task.notes["training ends"] = str(last)
    return dates.select(f"*, {DATE} <= '{last}'::date as is_training")


def _preparation(task: Task) -> DuckDBPyRelation:
    rules = Preparation.learn(split_rows(task, is_training=True)).rules
    later = split_rows(task, is_training=False).notna().mean()
    return task.db.from_arrow(pa.Table.from_pandas(rules.assign(present_later=rules["predictor"].map(later))))


def panel_steps(project: ProjectFolder) -> list[Step]:
    """In a project with quotes, the first summarizes each month of them."""
    step = partial(Step, group=NAME, axis=Axis.OVERALL)
    returns = Input("stock_history", (-_months_back(project), 0))
    days = step(
        tables.DAYS,
        axis=Axis.MONTHS,
        build=_days,
        inputs=(Input("quotes"), Input("surface"), Input("stocks", (-1, 0)), returns),
    )
    studied = (Input(days.name, only=lambda plan, _: months_between(*plan.span)),)
    is_derived = origin(project) == "quotes"
    return [
        *([days] if is_derived else []),
        step(tables.PANEL, build=_panel, inputs=studied if is_derived else ()),
        step(tables.UNLABELLED, build=_unlabelled),
        step(tables.DATES, build=_dates, inputs=(Input(tables.PANEL.name),)),
        step(tables.PREPARATION, build=_preparation, inputs=SPLIT),
    ]
