import numpy as np
import pandas as pd
import pytest

from optret_assets.evaluation.inference import NeweyWest
from optret_assets.evaluation.statistics import describe, performance
from optret_assets_tests.evaluation.reference import newey_west_t


@pytest.mark.parametrize("seed", range(3))
def test_sharpe_ratio_t_and_drawdown(seed):
    returns = np.convolve(np.random.default_rng(seed).normal(0.002, 0.02, 62), np.ones(3), "valid")
    found = describe(pd.Series(returns), NeweyWest())
    assert found["t"] == pytest.approx(newey_west_t(returns))
    assert found["sharpe"] == pytest.approx(returns.mean() / returns.std(ddof=1))
    assert found["drawdown"] == pytest.approx(max(-returns[i:j].sum() for i in range(60) for j in range(i, 61)))


def test_a_short_sample_gets_a_mean_but_no_inference():
    found = describe(pd.Series([-0.01, 0.04, 0.06] * 7 + [0.03, 0.03]), NeweyWest())
    assert (found["mean"], found["drawdown"]) == pytest.approx((0.03, 0.01))
    assert pd.isna([found["t"], found["p"], found["sharpe"]]).all()


def test_a_constant_series_has_no_t():
    assert np.isnan(describe(pd.Series([0.1] * 30), NeweyWest())["t"])


def test_the_break_even_share_leaves_nothing():
    periods = pd.DataFrame({"ret": [0.03, 0.01], "option_cost": [0.05, 0.02], "hedge_cost": 0.005, "fee": 0.002})
    assert performance(periods.assign(vanished=0, forecast=0, net=0, late=0), NeweyWest())[
        "break_even"
    ] == pytest.approx(0.018 / 0.04)
