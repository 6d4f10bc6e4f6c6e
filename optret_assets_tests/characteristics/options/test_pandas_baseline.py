"""The benchmark's pandas version must keep computing what the SQL does."""

import pandas as pd
import pytest

from benchmarks import markets, month
from optret_assets_tests.harness import build


def test_it_agrees_and_a_difference_is_noticed(tmp_path):
    folder = tmp_path / "market"
    markets.simulate(folder, stocks=6, months=month.MONTHS, strikes=5)
    build(folder, *month.TABLES)
    month.load_baseline(folder)()
    month.require_equal_results(folder)

    path = folder / "baseline" / "option_returns.parquet"
    returns = pd.read_parquet(path)
    returns.assign(ret=returns.ret * (1 + 1e-6)).to_parquet(path)
    with pytest.raises(AssertionError, match="option_returns"):
        month.require_equal_results(folder)
