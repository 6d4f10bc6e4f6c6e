import json

import lightgbm
import numpy as np
import pytest
from sklearn.linear_model import Ridge

from optret_assets_tests.harness import query

DENSE = "features join stock_features using (formation_date, underlying)"


def test_every_position_of_every_test_period_has_a_forecast_by_each_model(small):
    counts = query(
        small,
        """select formation_date::varchar as day, count(distinct contract_id) as positions, count(forecast) as forecasts
        from positions left join forecasts using (formation_date, contract_id) group by day order by day""",
    )
    tested = counts[counts.forecasts > 0]
    assert list(tested.day) == ["2014-10-31", "2014-11-28", "2014-12-31", "2015-01-30", "2015-02-27"]
    assert (tested.forecasts == 2 * tested.positions).all()


def test_the_target_is_the_return_cut_within_its_period(small):
    rows = query(
        small, "select formation_date, ret, target from panel join option_returns using (formation_date, contract_id)"
    )
    cut = rows.groupby("formation_date").ret.transform(lambda ret: ret.clip(*ret.quantile([0.001, 0.999])))
    assert list(rows.target) == pytest.approx(list(cut), abs=1e-14)
    assert (rows.target != rows.ret).any()


@pytest.mark.parametrize(
    ("formed", "year", "last_training"), [("2014-11-28", 2014, "2014-07-31"), ("2014-12-31", 2015, "2014-09-30")]
)
def test_a_forecast_is_the_mean_of_the_best_trials_fitted_on_training_rows_only(small, formed, year, last_training):
    trials = query(small, f"from model_ridge where year = {year} order by validation_mse")
    names = list(trials.features[0])
    train = query(
        small,
        f"from panel join stock_panel using (formation_date, underlying) where formation_date <= '{last_training}'",
    )
    new = query(small, f"from {DENSE} where formation_date = '{formed}' order by contract_id")
    fits = [
        Ridge(alpha=json.loads(parameters)["alpha"] * len(train)).fit(train[names].astype(float), train.target)
        for parameters in trials.parameters[:4]
    ]
    expected = np.mean([fit.predict(new[names].astype(float)) for fit in fits], axis=0)
    found = query(small, f"from forecasts where model = 'ridge' and formation_date = '{formed}' order by contract_id")
    assert list(found.forecast) == pytest.approx(expected, abs=1e-9)
    assert "mom12m" not in names  # it has no value yet in training


def test_stored_trees_open_in_lightgbm_and_give_the_forecast(small):
    kept = query(small, "from model_gbr where year = 2015 and fitted is not null")
    boosters = [lightgbm.Booster(model_str=bytes(fitted).decode()) for fitted in kept.fitted]
    new = query(small, f"from {DENSE} where formation_date = '2015-02-27' order by contract_id")
    expected = np.mean([booster.predict(new[booster.feature_name()].to_numpy(float)) for booster in boosters], axis=0)
    found = query(small, "from forecasts where model = 'gbr' and formation_date = '2015-02-27' order by contract_id")
    assert list(found.forecast) == pytest.approx(expected, abs=1e-14)
