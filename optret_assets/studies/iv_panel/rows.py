"""Reading the lake's rows, preparation and fits back into Python."""

import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.lake.step import Input
from optret_assets.plan.task import Task
from optret_assets.studies.iv_panel import tables
from optret_assets.studies.iv_panel.fitting import Fit
from optret_assets.studies.iv_panel.names import DATE, FOLDER, TARGET
from optret_assets.studies.iv_panel.preparation import Preparation
from optret_assets.studies.iv_panel.settings import settings

BYTES_PER_ROW = 800  # its predictors as they are read and as they are prepared, and a fit's own arrays
SPLIT = (Input(tables.PANEL.name, bytes_per_row=BYTES_PER_ROW), Input(tables.DATES.name))
PREPARED = (*SPLIT, Input(tables.PREPARATION.name))


def predictors(task: Task, rows: DuckDBPyRelation) -> pd.DataFrame:
    """The key, the target and the 19 predictors of rows like those of `iv_panel`, in order of date."""
    rows.create_view("panel_rows")
    frame: pd.DataFrame = task.sql(f"{FOLDER}/predictors").to_arrow_table().to_pandas(date_as_object=False)
    return frame


def labelled(task: Task) -> DuckDBPyRelation:
    """The panel's rows that have an implied volatility."""
    return task.db.view(tables.PANEL.name).filter(f"{TARGET} is not null")


def split_rows(task: Task, *, is_training: bool) -> pd.DataFrame:
    """The predictors of the training rows, or of the validation rows."""
    dates = task.db.view(tables.DATES.name).filter(f"is_training = {is_training}")
    return predictors(task, labelled(task).join(dates, DATE, "semi"))


def stored_preparation(task: Task) -> Preparation:
    """That of the training rows."""
    return Preparation(task.db.view(tables.PREPARATION.name).df())


def stored_fits(task: Task) -> list[Fit]:
    """Of the configured models that have one."""
    preparation, query = stored_preparation(task), "select fitted, lowest, highest from {} where rank = 1"
    return [
        Fit(name, preparation, *row)
        for name in settings(task.project).models
        for row in task.db.sql(query.format(tables.model_table(name).name)).fetchall()
    ]
