"""Two assets of your own. Copy this file into a project's folder `assets`, and `optret run` and `optret ui` load it."""

from pathlib import Path

import dagster as dg
import pandas as pd

import optret_assets as optret

project = optret.open(Path(__file__).parents[1])
EXPORTS = project.folder / "exports"


@dg.asset(partitions_def=project.partitions_def("option_returns"))
def stock_returns(context: dg.AssetExecutionContext, option_returns: pd.DataFrame) -> None:
    """Each stock's mean option return in one month. Only that month's rows are read."""
    EXPORTS.mkdir(exist_ok=True)
    means = option_returns.groupby(["formation_date", "underlying"])["ret"].mean()
    means.to_csv(EXPORTS / f"stock_returns_{context.partition_key}.csv")


@dg.asset
def best_model(forecast_scores: pd.DataFrame) -> None:
    """The name of the model with the highest out-of-sample R2."""
    EXPORTS.mkdir(exist_ok=True)
    (EXPORTS / "best_model.txt").write_text(str(forecast_scores.set_index("model")["r2_os"].idxmax()))
