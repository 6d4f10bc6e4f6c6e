"""The steps that compute characteristics from stock prices."""

from duckdb import DuckDBPyRelation

from optret_assets.characteristics.family import PER_STOCK, Family, code_of
from optret_assets.characteristics.stocks.entries import ENTRIES
from optret_assets.characteristics.windows import looking_back, provide_windows
from optret_assets.lake.step import Input, Step
from optret_assets.lake.task import Task

CODE = code_of("characteristics/stocks")


def _stock(task: Task) -> DuckDBPyRelation:
    provide_windows(task, 12)
    task.define("sample/priced_days", "characteristics/stocks/daily_returns")
    return task.sql("characteristics/stocks/stock_characteristics")


SUMMARIES: tuple[Step, ...] = ()

FAMILIES = (
    Family(
        "stock_characteristics",
        "What the stock's own prices show, for each stock that has a position.",
        PER_STOCK,
        ENTRIES,
        _stock,
        CODE,
        inputs=(Input("positions"), looking_back("stocks", 13), Input("dividends", (-25, 0))),
    ),
)
