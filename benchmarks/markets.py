"""Simulated projects, built up to the month that a benchmark measures."""

from pathlib import Path

from benchmarks.measuring import Cost, Result, measured
from optret_assets.lake.builder import Builder
from optret_assets.lake.pipeline import Node
from optret_assets.months import first_day, shift
from optret_assets.project import ProjectFolder
from optret_assets.sources.scan import scan
from optret_assets.sources.simulated import MarketShape, simulate_market
from optret_assets.steps import pipeline

MONTH = "2019-08"  # the last month of every market, and the one that is measured
LAPTOP = "\n[compute]\nmemory_gb = 4\nworkers = 1\n"
# A month is done when it has these. They read every characteristic.
GOALS = ("option_returns", "features", "stock_features")


def open_builder(folder: Path) -> Builder:
    """The builder that `optret run` uses, without Dagster round it."""
    plan = scan(ProjectFolder.open(folder))
    return Builder(plan, pipeline(plan.project))


def simulate(folder: Path, stocks: int, months: int, strikes: int) -> None:
    """Write a project that ends in MONTH, and is built by one worker in 4 GB."""
    shape = MarketShape(stocks, first_day(shift(MONTH, 1 - months)), months, first_day(MONTH), 1, 1, strikes)
    simulate_market(folder, shape, seed=1, premium="paper", noise=1.0)
    with (folder / "optret.toml").open("a", encoding="utf-8") as settings:
        settings.write(LAPTOP)


def prepare(folder: Path, stocks: int, months: int, strikes: int) -> None:
    """Simulate a market unless the folder has one, and build all that MONTH reads from before it."""
    if not folder.exists():
        simulate(folder, stocks, months, strikes)
    builder = open_builder(folder)
    for node in _needed(builder):
        if node.partition != MONTH and not builder.is_fresh(node):
            builder.build(node)


def build_whole_month(folder: Path) -> Result:
    """The cost of MONTH, from its scanned source rows to its returns and features, in all and step by step."""
    builder = open_builder(folder)
    nodes = [node for node in _needed(builder) if node.partition == MONTH]
    steps: dict[str, Cost] = {}
    rows: dict[str, int] = {}
    with measured() as whole:
        for node in nodes:
            with measured() as steps[node.table]:
                rows[node.table] = builder.build(node).record.rows
    read = [builder.lake.record(*source) for node in nodes for source in builder.pipeline.upstream(builder.plan, node)]
    return {
        **whole.fields(),
        "quotes": rows["quotes"],
        "positions": rows["positions"],
        "characteristics": sum(column.type == "double" for column in builder.pipeline["characteristics"].table.columns),
        "input_files": len(read),
        "input_rows": sum(record.rows for record in read if record),
        "steps": {name: cost.fields() for name, cost in steps.items()},
    }


def _needed(builder: Builder) -> list[Node]:
    """The month's goals and all that they depend on, in the order of building."""
    nodes = builder.pipeline.nodes(builder.plan)
    needed = {Node(goal, MONTH) for goal in GOALS}
    for node in reversed(nodes):
        if node in needed:
            needed.update(builder.pipeline.upstream(builder.plan, node))
    return [node for node in nodes if node in needed]
