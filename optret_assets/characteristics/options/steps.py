"""The steps that compute characteristics from option quotes."""

from duckdb import DuckDBPyRelation

from optret_assets.characteristics.family import GROUP, PER_CONTRACT, PER_STOCK, Family, code_of
from optret_assets.characteristics.options import entries, tables
from optret_assets.characteristics.windows import looking_back, provide_windows
from optret_assets.lake.step import Input, Step
from optret_assets.lake.table import UNDERLYING
from optret_assets.lake.task import Task
from optret_assets.plan import Axis

CODE = code_of("characteristics/options")


def _contract(task: Task) -> DuckDBPyRelation:
    task.provide_periods(task.plan.formed_in(task.partition))
    return task.sql("characteristics/options/contract_characteristics")


def _underlying(task: Task) -> DuckDBPyRelation:
    provide_windows(task, months=1)
    return task.sql("characteristics/options/underlying_characteristics")


SUMMARIES = (
    Step(
        tables.OPTION_ACTIVITY,
        GROUP,
        Axis.MONTHS,
        lambda task: task.sql("characteristics/options/option_activity"),
        CODE,
        inputs=(Input("quotes"),),
    ),
)

FAMILIES = (
    Family(
        "contract_characteristics",
        "What each position's own quote shows on the formation date.",
        PER_CONTRACT,
        entries.CONTRACT,
        _contract,
        CODE,
        inputs=(Input("positions"), Input("rates")),
        labels=(UNDERLYING,),
    ),
    Family(
        "underlying_characteristics",
        "What all of a stock's options show, for each stock that has a position.",
        PER_STOCK,
        entries.UNDERLYING,
        _underlying,
        CODE,
        inputs=(Input("filter_verdicts"), looking_back("option_activity", 1), looking_back("stocks", 1)),
    ),
)
