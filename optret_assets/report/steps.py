"""The step that writes the report."""

import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.config import Settings
from optret_assets.lake.code import digest
from optret_assets.lake.files import write_text
from optret_assets.lake.step import Input, Step
from optret_assets.lake.table import Column, Table
from optret_assets.lake.task import Task
from optret_assets.plan import Axis
from optret_assets.report import summaries
from optret_assets.report.page import plan_facts, render

TABLE = Table(
    "report",
    "The HTML report, report.html in the project's folder.",
    ("file",),
    (Column("file", "varchar", "Path, relative to the project."), Column("hash", "varchar", "Hash of the page.")),
)
READS = (
    "scan",
    "filter_verdicts",
    "positions",
    "option_returns",
    "coverage",
    "forecasts",
    "forecast_errors",
    "portfolio_returns",
    "forecast_scores",
    "portfolio_scores",
)


def _write_report(task: Task) -> DuckDBPyRelation:
    path, page = task.plan.project.report, render(task.db, task.plan)
    write_text(path, page)
    task.notes["report"] = path
    task.notes["headline"] = summaries.headline(task.db)
    return task.db.from_arrow(pa.table({"file": [path.name], "hash": [digest(page)]}))


def report_step(settings: Settings) -> Step:
    """The report shows what the settings ask for."""
    return Step(
        TABLE,
        "report",
        Axis.OVERALL,
        _write_report,
        code=("report", "evaluation", "models", "sample"),
        inputs=tuple(map(Input, [*READS, *["experiment_scores"] * bool(settings.experiments)])),
        uses=lambda plan, partition: {"settings and dates shown": plan_facts(plan)},
        file=lambda project: project.report,
    )
