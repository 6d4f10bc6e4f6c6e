"""`make bench-paper`: every model for the paper's last test year, on a generated panel of its size and of a tenth.

Each part runs in a process of its own and prints a line of JSON. The lake and the measurements are kept, so a second
run goes on from the first part that is missing. That part starts again from its first trial, so that its time is whole.
"""

import argparse
import json
import shutil
from pathlib import Path
from typing import cast

import numpy as np

from benchmarks import paper_lake
from benchmarks.measuring import Result, in_fresh_process, measured, report_progress
from benchmarks.panels import CONTRACTS_PER_STOCK, Generator, r2
from optret_assets.lake.builder import Builder
from optret_assets.lake.database import connect, read_parquet
from optret_assets.lake.files import write_text
from optret_assets.lake.pipeline import Node
from optret_assets.months import months_between
from optret_assets.plan import Plan
from optret_assets.settings.model_names import BUILT_IN, LATE, members

STOCKS = {"tenth": 155, "full": 1545}
LAST_YEAR, TEST_YEARS = "2020", 18
TEST_MONTHS = months_between("2019-12", "2020-11")
MODELS = [name for name in BUILT_IN if name not in LATE]  # those of `tradable` take as long as those of `g_en`


def main() -> None:
    """Run the sizes named on the command line, or both."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.paper", description=__doc__)
    parser.add_argument("folder", type=Path, help="for the generated lakes, about 3 GB")
    parser.add_argument("--size", choices=STOCKS, action="append", help="by default both")
    parser.add_argument("--model", action="append", help="a model or an ensemble; by default all but tradable")
    arguments = parser.parse_args()
    names = members(arguments.model or MODELS)
    for size in arguments.size or STOCKS:
        folder, generator = arguments.folder.resolve() / size, Generator(STOCKS[size], seed=1)
        report_progress(f"Generating the {size} panel in {folder}")
        in_fresh_process(_generate, folder, generator, names)
        results = []
        for part in ("cross_products", *(f"model_{name}" for name in names), "forecasts"):
            results.append(in_fresh_process(_part, folder, generator, names, part))
            print(json.dumps({"name": f"{size} {part}", **results[-1]}), flush=True)
        shared, *yearly = (result["seconds"] for result in results)
        total = {
            "name": size,
            "rows": len(cast(Plan, paper_lake.builder(folder, generator, names).plan).periods)
            * generator.stocks
            * CONTRACTS_PER_STOCK,
            "seconds": round(shared + sum(yearly)),
            "peak_memory_mb": max(result["peak_memory_mb"] for result in results),
            # An upper bound: every earlier year has fewer rows.
            "hours_for_18_years": round((shared + TEST_YEARS * sum(yearly)) / 3600, 1),
        }
        print(json.dumps(total), flush=True)


def _nodes(builder: Builder, table: str) -> list[Node]:
    if table.startswith("model_"):
        return [Node(table, LAST_YEAR)]
    axis = builder.pipeline[table].axis
    is_only_tested = axis.is_monthly and table != "contract_characteristics"
    return [Node(table, key) for key in (TEST_MONTHS if is_only_tested else builder.plan.partitions(axis))]


def _generate(folder: Path, generator: Generator, names: list[str]) -> None:
    builder = paper_lake.builder(folder, generator, names)
    for table in ("panel", "stock_panel", "features", "stock_features", "contract_characteristics", "unranked_panel"):
        for node in _nodes(builder, table):
            if not builder.is_fresh(node):
                builder.build(node)


def _part(folder: Path, generator: Generator, names: list[str], table: str) -> Result:
    builder, file = paper_lake.builder(folder, generator, names), folder / f"{table}.json"
    nodes = _nodes(builder, table)
    if not file.is_file() or not all(map(builder.is_fresh, nodes)):
        file.unlink(missing_ok=True)
        shutil.rmtree(builder.lake.work, ignore_errors=True)
        with measured() as cost:
            for node in nodes:
                builder.build(node)
        scores = {"r2": _test_r2(builder, generator, nodes)} if table == "forecasts" else {}
        write_text(file, json.dumps(cost.fields() | scores))
    result: Result = json.loads(file.read_text(encoding="utf-8"))
    return result


def _test_r2(builder: Builder, generator: Generator, nodes: list[Node]) -> dict[str, float]:
    periods = [generator.period(number) for number in range(len(cast(Plan, builder.plan).periods))[-len(nodes) :]]
    returns, truth = (np.concatenate([period[index] for period in periods]) for index in (1, 2))
    with connect(builder.machine) as db:
        forecasts = read_parquet(db, [builder.lake.path(*node) for node in nodes])
        rows = forecasts.order("formation_date, contract_id").select("model, forecast").df()
    found = {str(model): some["forecast"].to_numpy() for model, some in rows.groupby("model")}
    return {model: round(r2(returns, values), 5) for model, values in (found | {"truth": truth}).items()}


if __name__ == "__main__":
    main()
