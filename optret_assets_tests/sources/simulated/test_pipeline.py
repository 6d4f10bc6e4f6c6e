"""Truth against the returns that the real pipeline computes from the simulated files."""

from datetime import date

import numpy as np
import pytest

from optret_assets.sources.simulated import MarketShape, simulate_market
from optret_assets_tests.harness import build, query

# One holding period. Many stocks average out their own shocks, and each further month has a fixed cost.
WIDE = MarketShape(
    stocks=600,
    first_month=date(2016, 3, 1),
    months=2,
    first_test_month=date(2016, 4, 1),
    min_train_periods=1,
    validation_periods=1,
)


def test_returns_follow_truth_one_for_one(tmp_path):
    simulate_market(tmp_path, WIDE, seed=0, premium="strong", noise=1.0)
    build(tmp_path, "option_returns")

    found = query(tmp_path, "from option_returns left join truth using (formation_date, contract_id)")

    realized, expected = found.ret.to_numpy(), found.expected_ret.to_numpy()
    assert len(found) > 10_000
    assert np.isfinite(expected).all()
    assert np.polyfit(expected, realized, 1)[0] == pytest.approx(1, abs=0.15)
    assert 0.03 < 1 - np.sum((realized - expected) ** 2) / np.sum(realized**2) < 0.15
    assert {"period_end", "expiry"} <= set(found.exit_reason)
