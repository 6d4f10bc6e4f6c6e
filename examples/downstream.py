"""Two assets of your own on top of optret's tables. Serve them with `dagster dev -f examples/downstream.py`."""

import dagster as dg
import pandas as pd

import optret_assets as optret

project = optret.open()
months = project.partitions_def("option_returns")


@dg.asset(ins={"forecast_scores": dg.AssetIn(key_prefix="options")})
def best_model(forecast_scores: pd.DataFrame) -> str:
    """The model with the highest out-of-sample R2."""
    return str(forecast_scores.set_index("model")["r2_os"].idxmax())


@dg.asset(ins={"option_returns": dg.AssetIn(key_prefix="options")}, partitions_def=months)
def stock_returns(option_returns: pd.DataFrame) -> pd.DataFrame:
    """Each stock's mean option return in one month. Only that month's rows are read."""
    return option_returns.groupby(["formation_date", "underlying"])["ret"].mean().reset_index()


defs = dg.Definitions.merge(project.definitions(prefix="options"), dg.Definitions(assets=[best_model, stock_returns]))
