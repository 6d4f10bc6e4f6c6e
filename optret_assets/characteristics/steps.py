"""The steps from positions to ranked features."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from duckdb import DuckDBPyRelation

from optret_assets.characteristics import tables
from optret_assets.characteristics.catalogue import PER_CONTRACT, PER_STOCK, Characteristic, at_levels
from optret_assets.characteristics.ranking import rank
from optret_assets.characteristics.windows import provide_windows, window
from optret_assets.lake.step import Input, Step
from optret_assets.lake.table import Table, quote
from optret_assets.lake.task import Task
from optret_assets.plan import LOOK_BACK_MONTHS, Axis, Plan
from optret_assets.sample.dates import before_formation, formation_dates
from optret_assets.sources.fields import NOTICE_MONTHS

GROUP = "characteristics"
CODE = ("characteristics", "sample", "macros")
STOCK_MONTHS = max(entry.months for entry in at_levels("stock"))


def _contract(task: Task) -> DuckDBPyRelation:
    task.provide_periods(task.plan.formed_in(task.partition))
    return task.sql("characteristics/contract_characteristics")


def _underlying(task: Task) -> DuckDBPyRelation:
    provide_windows(task, months=1)
    return task.sql("characteristics/underlying_characteristics")


def _stock(task: Task) -> DuckDBPyRelation:
    provide_windows(task, STOCK_MONTHS)
    task.define("sample/priced_days", "characteristics/daily_returns")
    return task.sql("characteristics/stock_characteristics")


def _features(table: Table, entries: Sequence[Characteristic], task: Task) -> DuckDBPyRelation:
    rows = task.db.view("characteristics").select(*map(quote, table.names)).distinct()
    return task.db.from_df(rank(rows.df(), entries))


def _month_start(plan: Plan, formation_date: date) -> date:
    return window(plan.settings.study.horizon, formation_date, 0)[0]


def _windows(plan: Plan, month: str) -> dict[str, object]:
    return {**formation_dates(plan, month), "horizon": plan.settings.study.horizon}


_step = partial(Step, group=GROUP, axis=Axis.MONTHS, code=CODE)

OPTION_ACTIVITY = _step(
    tables.OPTION_ACTIVITY, build=lambda task: task.sql("characteristics/option_activity"), inputs=(Input("quotes"),)
)

STEPS = (
    _step(
        tables.CONTRACT_CHARACTERISTICS,
        build=_contract,
        inputs=(Input("positions"), Input("rates")),
        uses=formation_dates,
    ),
    _step(
        tables.UNDERLYING_CHARACTERISTICS,
        build=_underlying,
        inputs=(
            Input("filter_verdicts"),
            # 21 trading days before the first of March reach into January.
            before_formation("option_activity", 2, _month_start),
            before_formation("stocks", 2, _month_start),
        ),
        uses=_windows,
    ),
    _step(
        tables.STOCK_CHARACTERISTICS,
        build=_stock,
        inputs=(
            Input("positions"),
            Input("stocks", (-LOOK_BACK_MONTHS, 0)),
            Input("dividends", (-LOOK_BACK_MONTHS - NOTICE_MONTHS, 0)),
        ),
        uses=_windows,
    ),
    _step(
        tables.CHARACTERISTICS,
        build=lambda task: task.sql("characteristics/characteristics"),
        inputs=tuple(Input(f"{level}_characteristics") for level in ("contract", "underlying", "stock")),
        view="characteristics/characteristics",
    ),
    *(
        _step(table, build=partial(_features, table, entries), inputs=(Input("characteristics"),))
        for table, entries in ((tables.FEATURES, PER_CONTRACT), (tables.STOCK_FEATURES, PER_STOCK))
    ),
)
