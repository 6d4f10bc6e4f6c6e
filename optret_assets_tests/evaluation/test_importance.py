import json
from itertools import combinations
from math import comb

import lightgbm
import numpy as np
import pandas as pd
import pytest
from statsmodels.nonparametric.kernel_regression import KernelReg

from optret_assets.evaluation.importance.complexity import complexity, interaction, nonlinearity
from optret_assets.evaluation.importance.explainers import Question, explain
from optret_assets.models.panel import Panel
from optret_assets.settings.model_names import BUILT_IN, ENSEMBLES
from optret_assets_tests.harness import query

LONG = (
    "select formation_date, model, contract_id, decile, bucket, unnest(characteristics) as name, unnest(shap) as shap"
)


@pytest.fixture(scope="module")
def values(varied):
    return query(varied, f"{LONG} from shap_values where model = 'n_en'").astype({"shap": float})


@pytest.fixture(scope="module")
def features(varied):
    return query(varied, "from features join stock_features using (formation_date, underlying)")


def test_values_add_up_to_the_forecast_of_every_model(varied):
    rows = query(varied, "from shap_values join forecasts using (formation_date, model, contract_id)")
    assert set(rows.model) == {*BUILT_IN, *ENSEMBLES, "huber"}
    assert set(rows.groupby(["formation_date", "model"]).size()) == {100}
    assert rows.formation_date.nunique() == 5
    gaps = rows.base_value + rows.shap.map(lambda shap: shap.sum(dtype=float)) - rows.forecast
    assert gaps.abs().max() < 1e-6
    assert (
        rows.shap.map(np.ptp).groupby(rows.model).max()[["ridge", "gbr", "rf", "dart", "ffn", "xgb", "huber"]] > 1e-5
    ).all()


@pytest.mark.parametrize("model", ["ridge", "huber"])
def test_a_linear_models_values_are_its_slopes_times_the_distance_from_the_mean(varied, features, model):
    kept = query(varied, f"from model_{model} where year = 2015 and fitted is not null")
    lines = [json.loads(bytes(fit)) for fit in kept.fitted]
    slopes = np.mean([line["slopes"] if model == "ridge" else line[1:] for line in lines], axis=0)
    rows = (
        features[features.formation_date == "2015-01-30"].set_index("contract_id")[list(kept.features[0])].astype(float)
    )
    found = query(varied, f"from shap_values where model = '{model}' and formation_date = '2015-01-30'")
    expected = ((rows - rows.mean()) * slopes).loc[found.contract_id]
    assert np.stack(found.shap) == pytest.approx(expected.to_numpy(), abs=1e-7)


@pytest.mark.parametrize(("name", "boosting"), [("gbr", "gbdt"), ("rf", "rf")])
def test_trees_values_are_shapley_values(name, boosting):
    """On a full grid the features are independent, so a missing one can be averaged out."""
    grid = np.array(np.meshgrid(*[[-1, 1]] * 3), np.float32).reshape(3, -1).T
    rows = np.tile(grid, (40, 1))
    settings = {"boosting": boosting, "feature_fraction": 0.9, "min_data_in_leaf": 1, "verbosity": -1}
    booster = lightgbm.train(
        settings, lightgbm.Dataset(rows, rows[:, 0] + (rows[:, 1] > 0) * rows[:, 2] + rows[:, 1]), 5
    )

    def worth(known):
        return booster.predict(grid)[(grid[:, known] == grid[0, known]).all(axis=1)].mean()

    expected = [
        sum(
            (worth([*others, i]) - worth(list(others))) / (3 * comb(2, size))
            for size in range(3)
            for others in combinations({0, 1, 2} - {i}, size)
        )
        for i in range(3)
    ]
    panel = Panel(["a", "b", "c"], grid, np.empty((1, 0), np.float32), np.zeros(8, int))
    [found] = explain(None, name, [booster.model_to_string().encode()], Question(panel, grid[:1], grid, 1))
    assert list(found) == pytest.approx([*expected, worth([])], abs=1e-7)


def test_importance_by_characteristic_group_and_bucket(varied, values):
    found = (
        query(varied, "from shap_importance where model = 'n_en'").set_index(["level", "bucket", "name"]).sort_index()
    )
    groups = values.name.map(query(varied, "from catalogue").set_index("characteristic").category)
    signed = values.groupby(["formation_date", "contract_id", "bucket", groups]).shap.sum().reset_index()
    for level, rows in (("characteristic", values), ("group", signed)):
        for bucket, some in (("all", rows), ("short_term_atm", rows[rows.bucket == "short_term_atm"])):
            sizes = some.shap.abs().groupby(some.name).sum()
            assert found.loc[level, bucket].share.to_dict() == pytest.approx((sizes / sizes.sum()).to_dict())
    sizes = signed.assign(shap=signed.shap.abs()).pivot_table("shap", "formation_date", "name", "sum")
    assert found.high["group", "all", "Risk"] == pytest.approx((sizes.Risk / sizes.sum(axis=1)).quantile(0.9))


def test_dependence_pairs_each_value_with_its_rank(varied, values, features):
    found = query(varied, "from shap_dependence where model = 'n_en'")
    assert set(found.characteristic) == {
        *values.shap.abs().groupby(values.name).sum().nlargest(10).index,
        "ivrv",
        "gamma",
    }
    rows = (
        found[found.characteristic == "ivrv"]
        .merge(features)
        .merge(values[values.name == "ivrv"], on=["formation_date", "contract_id"])
    )
    assert len(rows) == 500
    assert (list(rows.feature), list(rows.shap_x)) == (list(rows.ivrv), list(rows.shap_y))


def test_complexity_is_the_mean_over_years_within_a_decile(varied, values, features):
    rows, yearly = values[values.decile == 1], []
    for _, year in rows.groupby(rows.formation_date >= "2014-12-31"):
        wide = year.pivot(index=["formation_date", "contract_id"], columns="name", values="shap")
        ranks, shares = features.set_index(wide.index.names).loc[wide.index], wide.abs().sum() / wide.abs().sum().sum()
        names = shares.index[shares > 0.01]
        bends = [nonlinearity(ranks[name].to_numpy(float), wide[name].to_numpy()) for name in names]
        yearly.append([len(wide), len(names), np.average(bends, weights=shares[names])])
    found = query(varied, "from shap_complexity where model = 'n_en' and decile = 1").iloc[0]
    counts, *measures = np.transpose(yearly)
    assert [found.important, found.nonlinearity] == pytest.approx(np.average(measures, axis=1, weights=counts))


def test_the_measures_of_complexity():
    rng = np.random.default_rng(0)
    ranks = (rng.integers(-99, 99, 400) // 2 * 2 + 1) / 100
    values = ranks**2 + rng.normal(0, 0.1, 400)
    smooth = KernelReg(values, ranks, "c", reg_type="lc", bw=[0.05], rng=0).fit()[0]
    assert nonlinearity(ranks, values) == pytest.approx(
        np.std(smooth - np.polyval(np.polyfit(ranks, smooth, 1), ranks))
    )
    bins = [part for rank in set(ranks) if len(part := values[ranks == rank]) > 1]
    spreads = [(part.std(ddof=1), np.ptp(np.quantile(part, [0.25, 0.75]))) for part in bins]
    assert interaction(ranks, values) == pytest.approx(np.average(spreads, axis=0, weights=list(map(len, bins))))
    constant = complexity(pd.DataFrame({"a": ranks}), pd.DataFrame({"a": np.zeros(400)}))
    assert constant["important"] == 0
    assert np.isnan(constant["nonlinearity"])
