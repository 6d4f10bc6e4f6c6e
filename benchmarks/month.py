"""One month's returns and bucket characteristics: optret's steps against pandas.

`ratio` is pandas' time over optret's. Both read the lake's Parquet files and write their own, each in a fresh
process, and the quicker of two runs counts. `whole_month` is the cost of all of the month's steps in 4 GB.
The market has three months, so its long look-backs are shorter than a real one's; history.py has them in full.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.markets import MONTH, build_whole_month, open_builder, prepare
from benchmarks.measuring import Cost, Result, in_fresh_process, measured, report_progress
from optret_assets.lake.pipeline import Node
from optret_assets.lake.table import Table
from optret_assets.project import ProjectFolder
from optret_assets.sources.scan import scan

PAPER_STOCKS = 1700
STRIKES = 15  # gives that many stocks 8 million quotes in their third month
MONTHS = 3  # iv_rank needs 60 trading days
TABLES = ("option_returns", "bucket_days", "bucket_characteristics")
STEPS = ("ledger", *TABLES)
RUNS = 2
PANDAS_TYPES = {"varchar": "str", "date": "datetime64[ms]"}


def full(scratch: Path) -> Result:
    """At the paper's size."""
    return compare(scratch, PAPER_STOCKS)


def tenth(scratch: Path) -> Result:
    """At a tenth of it."""
    return compare(scratch, PAPER_STOCKS // 10)


def compare(scratch: Path, stocks: int) -> Result:
    """Raises if the two give different results."""
    folder = scratch / f"month-{stocks}"
    report_progress(f"Simulating {stocks} stocks and building the months before {MONTH}")
    in_fresh_process(prepare, folder, stocks, MONTHS, STRIKES)
    report_progress(f"Building {MONTH}, then comparing with pandas")
    whole_month = in_fresh_process(build_whole_month, folder)
    ours, steps = in_fresh_process(_with_optret, folder)
    baseline = in_fresh_process(_with_pandas, folder)
    in_fresh_process(require_equal_results, folder)
    return {
        "ratio": round(baseline.seconds / ours.seconds, 2),
        **ours.fields(),
        **baseline.fields("baseline_"),
        "stocks": stocks,
        "steps": {name: cost.fields() for name, cost in steps.items()},
        "whole_month": whole_month,
    }


def load_baseline(folder: Path) -> Callable[[], None]:
    """The pandas version, with its imports and the project's plan loaded."""
    from benchmarks.baseline.month import build_month

    (folder / "baseline").mkdir(exist_ok=True)
    return partial(build_month, scan(ProjectFolder.open(folder)), MONTH, folder / "baseline")


def require_equal_results(folder: Path) -> None:
    """The same rows and nulls, and numbers that differ only as the order of a sum makes them."""
    builder = open_builder(folder)
    for name in TABLES:
        table = builder.pipeline[name].table
        ours = _read(builder.lake.path(name, MONTH), table)
        theirs = _read(folder / "baseline" / f"{name}.parquet", table)
        if ours.empty:
            raise AssertionError(f"{name} has no rows to compare")
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-8, atol=1e-13, obj=name)


def _read(path: Path, table: Table) -> pd.DataFrame:
    types = {column.name: PANDAS_TYPES.get(column.type, "float64") for column in table.columns}
    return pd.read_parquet(path, columns=table.names).astype(types).sort_values(list(table.key), ignore_index=True)


def _with_optret(folder: Path) -> tuple[Cost, dict[str, Cost]]:
    builder = open_builder(folder)
    runs = []
    for _ in range(RUNS):
        steps: dict[str, Cost] = {}
        with measured() as cost:
            for name in STEPS:
                with measured() as steps[name]:
                    builder.build(Node(name, MONTH))
        runs.append((cost, steps))
    return min(runs, key=lambda run: run[0].seconds)


def _with_pandas(folder: Path) -> Cost:
    build, runs = load_baseline(folder), []
    for _ in range(RUNS):
        with measured() as cost:
            build()
        runs.append(cost)
    return min(runs, key=lambda cost: cost.seconds)
