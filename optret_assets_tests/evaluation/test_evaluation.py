import numpy as np
import pandas as pd
import pytest

from optret_assets.evaluation.performance import score_portfolios
from optret_assets_tests.harness import query


@pytest.fixture(scope="module")
def outcomes(small):
    return query(
        small,
        """select formation_date, contract_id, model, forecast, ret, doi
        from forecasts join option_returns using (formation_date, contract_id)
        join characteristics using (formation_date, contract_id)""",
    )


def test_both_kinds_of_r2(small, outcomes):
    scores = query(small, "from forecast_scores").set_index("model")
    assert list(scores.index) == ["gbr", "ridge"]
    for model, rows in outcomes.groupby("model"):
        centred = rows[["ret", "forecast"]] - rows.groupby("formation_date")[["ret", "forecast"]].transform("mean")
        expected = [1 - ((r.ret - r.forecast) ** 2).sum() / (r.ret**2).sum() for r in (rows, centred)]
        assert [scores.r2_os[model], scores.r2_os_xs[model]] == pytest.approx(expected, abs=1e-12)


def test_deciles_of_equal_count_weighted_by_dollar_open_interest(small, outcomes):
    expected = {}
    for (day, model), rows in outcomes.groupby(["formation_date", "model"]):
        rows = rows.sort_values(["forecast", "contract_id"])
        means = [
            np.average(part[:, 0], weights=part[:, 1]) for part in np.array_split(rows[["ret", "doi"]].to_numpy(), 10)
        ]
        expected |= {(day, model, str(decile)): mean for decile, mean in enumerate(means, start=1)}
        expected[day, model, "H-L"] = means[-1] - means[0]
    found = query(small, "from portfolio_returns").set_index(["formation_date", "model", "portfolio"]).ret
    assert len(expected) == 4 * 2 * 11
    assert found.to_dict() == pytest.approx(expected, abs=1e-14)


def scored(returns):
    rows = pd.DataFrame({"formation_date": range(len(returns)), "ret": returns})
    rows = rows.assign(model="m", portfolio="H-L", vanished=1, forecast=0.0)
    return score_portfolios(rows.sample(frac=1, random_state=0)).iloc[0]


def test_sharpe_ratio_and_newey_west_t():
    returns = np.convolve(np.random.default_rng(3).normal(0.01, 0.02, 62), np.ones(3), "valid")
    centred, count = returns - returns.mean(), len(returns)
    covariances = [centred[lag:] @ centred[: count - lag] / count for lag in range(13)]
    variance = covariances[0] + 2 * sum((1 - lag / 13) * covariances[lag] for lag in range(1, 13))
    score = scored(returns)
    assert score.t == pytest.approx(returns.mean() / np.sqrt(variance / count))
    assert score.sharpe == pytest.approx(returns.mean() / returns.std(ddof=1))


def test_a_short_sample_gets_a_mean_but_no_inference():
    score = scored([0.01, 0.02, 0.06])
    assert score["mean"] == pytest.approx(0.03)
    assert pd.isna([score.t, score.sharpe]).all()
