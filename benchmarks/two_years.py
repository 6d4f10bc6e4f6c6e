"""Two years at the paper's width, from the source files to the report, with the release's models at `quick` effort."""

import shutil
from datetime import date
from pathlib import Path

from benchmarks.measuring import Result, report_progress
from benchmarks.releases import CHECKOUT, Side, keep_to_release, megabytes
from optret_assets.sources.simulated import MarketShape, simulate_market

# All six test months lie in one year, so each model is fitted once.
SHAPE = MarketShape(1700, date(2017, 12, 1), 24, date(2019, 6, 1), 12, 4, strikes=13, size="paper")
STAGES = {
    "preparation": ("option_returns", "features", "stock_features", "coverage", "period_factors"),
    "models": ("forecasts",),
    "evidence": (),
}


def two_years(scratch: Path) -> Result:
    """It is built in three runs, so that each stage can be scaled to the whole study."""
    side = Side(CHECKOUT, scratch / "two_years")
    if not side.project.exists():
        report_progress("Simulating two years of 1,700 stocks")
        simulate_market(side.project, SHAPE, seed=23, premium="paper", noise=1.0)
        keep_to_release(side.project)
    for built in ("lake", "issued", ".dagster"):
        shutil.rmtree(side.project / built, ignore_errors=True)
    costs = {
        name: side.optret("run", *(word for asset in assets for word in ("--select", asset)))
        for name, assets in STAGES.items()
    }
    return {
        "seconds": round(sum(cost.seconds for cost in costs.values())),
        **{name: cost.fields() for name, cost in costs.items()},
        "source_mb": megabytes(side.project / "source"),
        "lake_mb": megabytes(side.project / "lake"),
    }
