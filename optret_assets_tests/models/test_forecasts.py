import json
import shutil

import lightgbm
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import safetensors.torch
import torch
import xgboost
from sklearn.linear_model import Ridge

from optret_assets.lake.store import Lake
from optret_assets.models.registry import estimator
from optret_assets.settings.model_names import BUILT_IN
from optret_assets_tests.harness import build, query, stale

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
        for parameters in trials.parameters[:8]
    ]
    expected = np.mean([fit.predict(new[names].astype(float)) for fit in fits], axis=0)
    found = query(small, f"from forecasts where model = 'ridge' and formation_date = '{formed}' order by contract_id")
    assert list(found.forecast) == pytest.approx(expected, abs=1e-9)
    assert "mom12m" not in names  # it has no value yet in training


def in_lightgbm(fitted, rows):
    booster = lightgbm.Booster(model_str=fitted.decode())
    assert booster.feature_name() == list(rows)
    return booster.predict(rows.to_numpy(float))


def in_xgboost(fitted, rows):
    return xgboost.Booster(model_file=bytearray(fitted)).inplace_predict(rows.to_numpy()).astype(float)


def in_pytorch(fitted, rows):
    state, layers = safetensors.torch.load(fitted), []
    while f"{len(layers) + 1}.running_mean" in state:
        outputs, inputs = state[f"{len(layers)}.weight"].shape
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.BatchNorm1d(outputs), torch.nn.Dropout(), torch.nn.GELU()]
    network = torch.nn.Sequential(*layers, torch.nn.Linear(outputs, 1)).eval()
    network.load_state_dict(state)
    return network(torch.tensor(rows.to_numpy())).detach().numpy()[:, 0].astype(float)


@pytest.mark.parametrize(
    ("name", "predict", "tolerance"),
    [
        ("gbr", in_lightgbm, 1e-14),
        ("rf", in_lightgbm, 1e-14),
        ("dart", in_lightgbm, 1e-14),
        ("xgb", in_xgboost, 1e-14),
        ("ffn", in_pytorch, 1e-7),
    ],
)
def test_stored_fits_open_in_their_own_library_and_give_the_forecast(varied, name, predict, tolerance):
    kept = query(varied, f"from model_{name} where year = 2015 and fitted is not null")
    new = query(varied, f"from {DENSE} where formation_date = '2015-02-27' order by contract_id")
    expected = np.mean([predict(bytes(fitted), new[list(kept.features[0])]) for fitted in kept.fitted], axis=0)
    found = query(
        varied, f"from forecasts where model = '{name}' and formation_date = '2015-02-27' order by contract_id"
    )
    assert list(found.forecast) == pytest.approx(expected, abs=tolerance)
    assert found.forecast.nunique() > 1


def test_ensembles_are_the_means_of_the_papers_members_and_need_them_all(varied, small):
    wide = query(varied, "from forecasts").pivot(index=["formation_date", "contract_id"], columns="model").forecast
    assert set(wide) == {*BUILT_IN, "huber", "l_en", "n_en", "g_en", "tradable"}
    assert list(wide.l_en) == pytest.approx(list(wide[["ridge", "lasso", "enet", "pcr", "pls"]].mean(axis=1)))
    assert list(wide.n_en) == pytest.approx(list(wide[["gbr", "rf", "dart", "ffn"]].mean(axis=1)))
    assert list(wide.g_en) == pytest.approx(list((wide.g_gbr + wide.g_ffn) / 2))
    assert list(wide.tradable) == pytest.approx(list((wide.t_gbr + wide.t_ffn) / 2))
    assert set(query(small, "from forecasts").model) == {"ridge", "gbr"}


def test_tradable_learns_the_late_return_after_fees(varied):
    rows = query(
        varied,
        """select formation_date, target, ret - long_fee + short_fee as ret
        from late_targets join executions using (formation_date, contract_id) where execution = 'late_entry'""",
    )
    limits = (rows.groupby("formation_date").ret.transform("quantile", share) for share in (0.001, 0.999))
    assert len(rows) > 100
    assert list(rows.target) == pytest.approx(list(rows.ret.clip(*limits)))
    assert query(varied, "from late_targets").contract_id.equals(query(varied, "from panel").contract_id)
    [plain, late] = (query(varied, f"select fitted from model_{name} where rank = 1") for name in ("g_gbr", "t_gbr"))
    assert (plain != late).all(axis=None)


def test_a_model_records_its_window_scores_and_inputs_and_reads_no_other_model(small):
    best = query(small, "from model_gbr where year = 2015 and rank = 1").iloc[0]
    held_out = query(small, "select avg(target * target) as zero from panel where formation_date >= '2014-10-31'")
    assert list(pd.to_datetime(best.train_dates).month) == list(range(2, 10))
    assert best.validation_r2 == pytest.approx(1 - best.validation_mse / held_out.zero.item())
    assert json.loads(best.inputs) == {
        f"{table} 2014": Lake(small / "lake").record(table, "2014").fingerprint
        for table in ("cross_products", "panel", "stock_panel")
    }


def test_a_new_month_is_forecast_from_the_stored_models(varied, tmp_path, monkeypatch):
    folder = shutil.copytree(varied, tmp_path / "copy")
    (folder / "lake/forecasts/2015-02.parquet").unlink()
    for name in BUILT_IN:
        monkeypatch.setattr(type(estimator(None, name)), "search", lambda *_: pytest.fail("a model was refitted"))
    assert [str(node) for node in build(folder)] == ["forecasts 2015-02"]
    assert query(folder, "from forecasts").equals(query(varied, "from forecasts"))


def test_a_year_stored_with_fewer_columns_is_read_beside_the_others_and_is_stale(small_copy):
    """Release 0.1.0 wrote these columns."""
    columns = "year rank validation_mse parameters seed first_train_date first_validation_date last_validation_date"
    path = small_copy / "lake/model_gbr/2015.parquet"
    record = json.loads(pq.read_metadata(path).metadata[b"optret"])
    record["basis"]["optret's code"] = "0.1.0"
    rows = pq.read_table(path, columns=[*columns.split(), "features", "fitted"])
    pq.write_table(rows.replace_schema_metadata({"optret": json.dumps(record)}), path)
    found = query(small_copy, "from model_gbr where year = 2015")
    assert list(map(bytes, found.fitted)) == rows["fitted"].to_pylist()
    assert found.effort.isna().all()
    assert stale(small_copy)["model_gbr 2015"] == "changed: optret's code"
