"""A lake of the paper's years whose panel is generated. From the cross-products on, the steps are optret's own."""

from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from benchmarks.panels import NAMES, OWN, UNRANKED, Generator
from optret_assets.lake.basis import digest, fact
from optret_assets.lake.builder import Builder
from optret_assets.lake.partitions import Axis
from optret_assets.lake.pipeline import Pipeline
from optret_assets.lake.step import Step
from optret_assets.lake.table import Column, Table
from optret_assets.market.calendar import NYSE
from optret_assets.market.columns import CONTRACT_ID, FORMATION_DATE, UNDERLYING
from optret_assets.models import panel_steps
from optret_assets.models.steps import forecasts_step, model_step
from optret_assets.models.unranked import IN_LOGS
from optret_assets.models.variant import Variant
from optret_assets.months import month_of
from optret_assets.plan import Plan
from optret_assets.plan.manifest import Entry, Manifest, Slice
from optret_assets.plan.periods import Period
from optret_assets.plan.task import Task
from optret_assets.project import ProjectFolder
from optret_assets.settings.file import NO_PROJECT
from optret_assets.settings.models import Models
from optret_assets.settings.operations import Compute
from optret_assets.settings.sample import Study

FIRST_DAY, LAST_DAY = date(1996, 1, 1), date(2020, 11, 30)  # the last formation date of the test year 2020
MEMORY_GB = 8.0
RANKS = [Column(name, "float", "") for name in NAMES]
CONTRACTS = (FORMATION_DATE, UNDERLYING, CONTRACT_ID, *RANKS[:OWN])
STOCKS = (FORMATION_DATE, UNDERLYING, *RANKS[OWN:])


def builder(folder: Path, generator: Generator, names: list[str]) -> Builder:
    """With those models at the default effort, one worker, and the memory of a small laptop."""
    months: dict[str, Slice] = {}
    for day in NYSE.between(FIRST_DAY, LAST_DAY):
        months.setdefault(month_of(day), Slice(0, {})).rows_by_day[day.isoformat()] = 1
    changed = {
        "models": Models(names=names),
        "study": Study(min_train_periods=59),
        "compute": Compute(workers=1, memory_gb=MEMORY_GB),
    }
    settings = NO_PROJECT.model_copy(update=changed)
    plan = Plan(ProjectFolder(folder, settings), Manifest([Entry("quotes", "generated", "", "", "", months)]))
    [main] = Variant.each(settings)
    generated = [
        _step(generator, "panel", Axis.YEARS, (*CONTRACTS, Column("target", "double", ""))),
        _step(generator, "stock_panel", Axis.YEARS, STOCKS),
        _step(generator, "features", Axis.MONTHS, CONTRACTS),
        _step(generator, "stock_features", Axis.MONTHS, STOCKS),
        _step(generator, "contract_characteristics", Axis.MONTHS, CONTRACTS[: 3 + len(UNRANKED)]),
        panel_steps.UNRANKED,
    ]
    models = [model_step(main, name, NAMES) for name in main.names]
    return Builder(
        plan, Pipeline([*generated, panel_steps.cross_products_step(main), *models, forecasts_step(main)], Task)
    )


def _step(generator: Generator, name: str, axis: Axis, columns: tuple[Column, ...]) -> Step:
    table = Table(name, "", ("formation_date", "contract_id" if CONTRACT_ID in columns else "underlying"), columns)
    code = digest(Path(__file__).with_name("panels.py").read_text(encoding="utf-8"))
    return Step(table, "", axis, partial(_rows, generator, table, code))


@fact("periods")
def numbered_periods(plan: Plan, partition: str) -> list[tuple[int, Period]]:
    """Those that end in a year, or are formed in a month."""
    ended = [period for period in plan.learned if str(period.due_date.year) == partition]
    return [(plan.periods.index(period), period) for period in ended or plan.formed_in(partition)]


def _rows(generator: Generator, table: Table, code: str, task: Task) -> DuckDBPyRelation:
    """`code` is the generator's, which lies outside the package. Being bound to the step makes it count."""
    parts = []
    for number, period in task.ask(numbered_periods, task.partition):
        panel, returns, _ = generator.period(number)
        columns = dict(zip(NAMES[OWN:], panel.stocks.T, strict=True)) | {"underlying": _ids(len(panel.stocks))}
        if CONTRACT_ID in table.columns:
            columns = dict(zip(NAMES[:OWN], panel.contracts.T, strict=True)) | {"contract_id": _ids(len(panel))}
            columns["underlying"] = _ids(len(panel.stocks)).take(panel.stock_row)
            columns["target"] = np.clip(returns, *np.quantile(returns, [0.001, 0.999]))
        if table.name == "contract_characteristics":
            columns |= {name: np.exp(columns[name]) for name in IN_LOGS}
        columns["formation_date"] = pa.repeat(period.formation_date, len(columns["underlying"]))
        parts.append(pa.table(columns).select(table.names))
    return task.db.from_arrow(pa.concat_tables(parts))


def _ids(count: int) -> pa.Array:
    """Of one length, so that they sort as numbers."""
    return pa.array(np.arange(count) + 10**8).cast(pa.string())
