from dataclasses import replace
from datetime import date
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from optret_assets.errors import OptretError
from optret_assets.market.calendar import NYSE
from optret_assets.settings.studies.vix import Model
from optret_assets.studies.vix.design import TERM_STRUCTURE, Design, design
from optret_assets.studies.vix.learners import learner
from optret_assets.studies.vix.portfolios import MeanVariance, long_short
from optret_assets.studies.vix.schedule import first_test_day, windows

TRAIN, VALIDATION, TEST = range(200), range(200, 240), list(range(241, 260))


def test_feature_sets_and_their_windows():
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([pd.bdate_range("2020", periods=80), range(1, 7)], names=["date", "tenor"])
    rows = pd.DataFrame(rng.normal(size=(480, 12)), index, [*TERM_STRUCTURE, "ret"])
    rows.iloc[6 * 70 : 6 * 71] = np.nan
    sets = [design(rows.reset_index(), name) for name in ("simple", "term_structure", "derivations")]
    assert [len(data.names) for data in sets] == [5, 11, 152]
    assert len(design(rows.reset_index(), "simple", with_other_markets=False).names) == 3
    found = dict(zip(sets[2].names, sets[2].values[75, 2], strict=True))
    window = rows["roll"].xs(3, level="tenor").iloc[56:76].dropna()
    expected = window.mean(), window.std(), stats.skew(window, bias=False), stats.kurtosis(window, bias=False)
    assert [found[f"roll_{name}20"] for name in ("mean", "std", "skew", "kurt")] == pytest.approx(expected)
    assert found["roll_z20"] == pytest.approx(expected[0] / expected[1])
    assert sets[0].labels[75, 2] == rows["ret"].iloc[6 * 76 + 2]


def planted():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 6, 2))
    labels = 0.01 * values[..., 0] + rng.normal(0, 0.002, (300, 6))
    values[50] = np.nan
    return Design(pd.bdate_range("2020", periods=300), ["signal", "noise"], values, labels)


@pytest.mark.parametrize("model", get_args(Model))
def test_a_model_learns_from_its_window_alone(model):
    data, own = planted(), learner(model)
    fitted = own.fit(data, TRAIN, VALIDATION, seed=1, epochs=8).fitted
    forecasts = own.predict(fitted, data, TEST)
    assert np.corrcoef(forecasts.ravel(), data.labels[TEST].ravel())[0, 1] > 0.5

    later = np.arange(300)[:, None] >= VALIDATION.stop
    other = replace(data, values=np.where(later[..., None], 99, data.values), labels=np.where(later, 9, data.labels))
    assert own.fit(other, TRAIN, VALIDATION, seed=1, epochs=8).fitted == fitted
    other.values[: TEST[5]] = data.values[: TEST[5]]
    np.testing.assert_array_equal(own.predict(fitted, other, TEST[:5]), forecasts[:5])


def test_validation_rows_move_no_scale_of_a_network():
    data, own = planted(), learner("mlp")
    other = replace(data, values=data.values.copy(), labels=data.labels.copy())
    other.values[VALIDATION] += 5
    other.labels[VALIDATION] *= 5
    assert own.fit(data, TRAIN, VALIDATION, 1, epochs=1).fitted == own.fit(other, TRAIN, VALIDATION, 1, epochs=1).fitted


def test_windows_run_on_across_years():
    days = pd.DatetimeIndex(NYSE.between(date(2005, 12, 20), date(2022, 8, 15)))
    found = [window for year in range(2005, 2023) for window in windows(pd.Series(days >= "2011", days), 20, year)]
    assert len(found) == 147
    assert set(np.diff([window.start for window in found])) == {20}
    first = found[0]
    edges = days[[first.train[-1], first.validation[0], first.validation[-1], first.start]]
    assert list(edges.astype(str)) == ["2010-06-30", "2010-07-01", "2010-12-30", "2011-01-03"]


@pytest.mark.parametrize(
    ("first", "last", "month", "expected"),
    [
        (date(2005, 12, 20), date(2022, 8, 15), None, date(2011, 1, 3)),
        (date(2013, 1, 2), date(2022, 8, 15), None, date(2014, 8, 1)),
        (date(2005, 12, 20), date(2011, 1, 5), None, date(2007, 7, 2)),
        (date(2013, 1, 2), date(2014, 11, 3), None, date(2014, 8, 1)),
        (date(2013, 1, 2), date(2022, 8, 15), "2016-05", date(2016, 5, 2)),
    ],
)
def test_the_first_test_day(first, last, month, expected):
    days = NYSE.between(first, last)
    assert first_test_day(days, set(days), month) == expected
    with pytest.raises(OptretError, match=r"Set it between 20\d\d-\d\d and"):
        first_test_day(days, set(days), "2006-01")


def test_ties_share_a_side_of_the_long_short_portfolio():
    forecasts = np.array([[3, 1, 2, 2, 2, 2], [1, 1, 2, 2, 2, 2], [1] * 6, [np.nan] * 6])
    assert (8 * long_short(forecasts)).tolist() == [[4, -4, 0, 0, 0, 0], [-2, -2, 1, 1, 1, 1], [0] * 6, [0] * 6]


@pytest.mark.parametrize("risk_aversion", [0.2, 50])
def test_mean_variance_against_another_solver(risk_aversion):
    rng, optimiser = np.random.default_rng(0), MeanVariance(risk_aversion)
    signs = np.hstack([np.eye(6), -np.eye(6)])  # from the long and the short parts to weights
    for scale in (0.001, 0.003, 0.01, 0.03):
        forecasts, covariance = rng.normal(0.002, 0.003, 6), np.cov(rng.normal(0, scale, (6, 30)))

        def loss(parts, forecasts=forecasts, covariance=covariance):
            weights = signs @ parts
            return 100 * (risk_aversion * weights @ covariance @ weights - forecasts @ weights)

        def slack(parts, covariance=covariance):
            weights = signs @ parts
            return [3 - parts.sum(), 4 - weights.sum() ** 2, 1 - weights @ covariance @ weights * 252 / 0.09]

        limits = {"bounds": [(0, 1)] * 12, "constraints": {"type": "ineq", "fun": slack}}
        best = optimize.minimize(loss, np.full(12, 0.01), method="SLSQP", tol=1e-12, **limits)
        np.testing.assert_allclose(optimiser.weights(forecasts, covariance), signs @ best.x, atol=2e-3)
    assert not optimiser.weights(forecasts, covariance * np.nan).any()
