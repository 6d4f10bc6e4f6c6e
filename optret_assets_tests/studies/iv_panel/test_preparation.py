from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import PowerTransformer

from optret_assets.errors import OptretError
from optret_assets.studies.iv_panel.names import PREDICTORS, REALIZED
from optret_assets.studies.iv_panel.preparation import Preparation
from optret_assets.studies.iv_panel.splits import folds, training_dates
from optret_assets_tests.studies.iv_panel.panels import frames, predictors_of


@pytest.fixture(scope="module")
def rows():
    return predictors_of(frames(40, 60)[0])


def prepared(train, rows, branch):
    panel = Preparation.learn(train).apply(rows, branch)
    return pd.DataFrame(panel.contracts, columns=panel.names, dtype=float)


def test_the_indicators_by_hand():
    row = dict(zip(REALIZED, (30, 20, 22, 27, 10, 20, 30, 40), strict=True))
    row |= {"obs_date": date(2020, 1, 2), "implied_vol_ref": 1, "market_vol_index": 18, "maturity_count": 4}
    row |= {"call_volume": 60, "put_volume": 15, "call_oi": 100, "put_oi": 200}
    row |= {"total_contracts": 80, "strike_dispersion": 40, "asset_id": "a"}
    idle = row | {"asset_id": "b", "call_volume": 0, "realized_vol_long4": None}
    found = predictors_of(pd.DataFrame([row, idle]))
    expected = {
        "realized_vol_mid": 23,
        "realized_vol_long": 25,
        "pulse_ratio": 1.2,
        "stress_spread": 12,
        "put_call_ratio_volume": 0.25,
        "put_call_ratio_oi": 2,
        "liquidity_ratio": 0.25,
        "option_dispersion": 0.5,
        "put_low_strike": 0.2,
        "put_proportion": 0.2,
    }
    assert list(found.columns[3:]) == list(PREDICTORS)
    assert found.loc[0, list(expected)].to_dict() == pytest.approx(expected, rel=1e-6)
    assert found.loc[1, ["put_call_ratio_volume", "realized_vol_long"]].tolist() == pytest.approx([15e6, 20])


def test_later_rows_are_capped_transformed_and_scaled_by_the_training_rows(rows):
    train, later = rows[:1500], rows[1500:].copy()
    later.loc[later.index[::7], "call_oi"] = np.nan
    found = prepared(train, later, "linear")
    for name in PREDICTORS:
        low, high = train[name].quantile([0.005, 0.995])
        both = pd.concat([train[name], later[name]]).fillna(train[name].median())
        if name == "stress_spread":
            both = both.clip(low, high).to_frame()
            both = pd.Series(PowerTransformer(standardize=False).fit(both[:1500]).transform(both)[:, 0])
        elif name in ("strike_dispersion", "total_contracts", "option_dispersion", "put_low_strike"):
            both = np.log(both.clip(train[name].min(), high))
        elif name not in ("maturity_count", "market_vol_index", "put_proportion"):
            both = np.log1p(both.clip(upper=high))
        expected = (both[1500:] - both[:1500].mean()) / both[:1500].std()
        np.testing.assert_allclose(found[name], expected, atol=1e-5, err_msg=name)


def test_components_reach_95_percent(rows):
    linear, found = prepared(rows, rows, "linear"), prepared(rows, rows, "pca")
    shares = found.var().cumsum() / linear.var().sum()
    assert shares.iloc[-2] < 0.95 <= shares.iloc[-1]
    np.testing.assert_allclose(
        found.abs(), np.abs(PCA(found.shape[1], svd_solver="full").fit_transform(linear)), atol=1e-4
    )


def test_trees_get_raw_values_and_no_close_pair(rows):
    found = prepared(rows, rows, "tree")
    np.testing.assert_allclose(found, rows[found.columns], rtol=1e-6)
    close = rows[list(PREDICTORS)].corr().abs() - np.eye(len(PREDICTORS)) > 0.9
    dropped = close.index.difference(found.columns)
    assert len(dropped)
    assert close.loc[dropped].any(axis=1).all()
    assert not close.loc[found.columns, found.columns].any(axis=None)


@pytest.mark.parametrize("seed", range(5))
def test_holes_zeros_and_constants_leave_finite_values(rows, seed):
    rng, damaged = np.random.default_rng(seed), rows.copy()
    absent, constant, *others = rng.permutation(list(PREDICTORS))
    for name in others:
        damaged.loc[rng.random(len(rows)) < 0.2, name] = rng.choice([0, np.nan])
    damaged.loc[100:, absent], damaged[constant] = np.nan, rng.choice([0, 0.1])
    preparation = Preparation.learn(damaged)
    status = preparation.rules.set_index("predictor").status
    assert status[status != "used"].to_dict() == {absent: "missing", constant: "constant"}
    for branch in ("tree", "linear", "pca"):
        assert np.isfinite(preparation.apply(damaged, branch).contracts).all()


def days(count, rows=50):
    return [(date(2020, 1, 1) + timedelta(n), rows) for n in range(count)]


@pytest.mark.parametrize(("dates", "share", "expected"), [(544, 0.8, 435), (100, 0.57, 57), (10, 0.8, 8)])
def test_the_split_rounds_down(dates, share, expected):
    assert training_dates(days(dates), share) == [day for day, _ in days(expected)]


@pytest.mark.parametrize(
    ("panel", "message"), [([], "0 dates"), (days(9), "9 dates.*needs 10"), (days(20, 7), "the 28")]
)
def test_short_panels_are_refused(panel, message):
    with pytest.raises(OptretError, match=message):
        training_dates(panel, 0.8)


@pytest.mark.parametrize("seed", range(10))
def test_folds_learn_only_from_earlier_dates(seed):
    rng = np.random.default_rng(seed)
    dates = pd.date_range("2020-01-01", periods=rng.integers(8, 60))
    train = pd.DataFrame({"obs_date": dates.repeat(rng.integers(1, 9, len(dates)))})
    parts = [(train.obs_date[learned], train.obs_date[scored]) for learned, scored in folds(train)]
    assert len(parts) == 3
    assert all(learned.max() < scored.min() and learned.index[0] == 0 for learned, scored in parts)
    assert pd.concat([parts[0][0], *(scored for _, scored in parts)]).equals(train.obs_date)
