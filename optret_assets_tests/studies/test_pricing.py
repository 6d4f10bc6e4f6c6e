import numpy as np
import pytest
import QuantLib as ql  # noqa: N813
from sklearn.preprocessing import StandardScaler

from optret_assets.studies.pricing import grid, learners
from optret_assets_tests.conftest import built_once
from optret_assets_tests.harness import in_process, query


@pytest.fixture(scope="module")
def folder(tmp_path_factory, worker_id):
    """The study as it runs by default."""

    def prepare(folder):
        folder.mkdir()
        (folder / "optret.toml").write_text("[studies.pricing]")
        return folder

    return built_once("pricing", prepare, tmp_path_factory, worker_id, "pricing_report")


def test_the_grid_is_the_originals_with_one_percent_for_training(folder):
    facts = query(
        folder,
        "select count(distinct (spot, strike, rate, years, volatility)), count_if(split = 'train'), "
        "count_if(split = 'test'), max(years), max(rate), max(volatility), avg(price), stddev(observed - price), "
        "avg((observed < 0)::int) from pricing_grid",
    ).iloc[0]
    assert facts[:6].tolist() == [1_574_496, 15_744, 10_000, 2, 0.05, 0.8]
    assert facts[6:].tolist() == pytest.approx([11.4936, 0.15, 0.044], abs=6e-4)


def test_prices_agree_with_quantlib(folder):
    for row in query(folder, "from pricing_grid where point % 5003 = 0").itertuples():
        discount, deviation = np.exp(-row.rate * row.years), row.volatility * np.sqrt(row.years)
        expected = ql.blackFormula(ql.Option.Call, row.strike, row.spot / discount, deviation, discount)
        assert row.price == pytest.approx(expected, abs=1e-10)


def test_the_forest_is_worst_and_the_others_miss_by_less_than_a_dollar(folder):
    mae = query(folder, "from pricing_scores").set_index("model").mae
    assert mae.idxmax() == "forest"
    assert (mae[["single_layer", "deep", "lasso"]] < 1).all()


def test_errors_by_moneyness_are_against_the_noise_free_price(folder):
    rows = query(folder, "from pricing_predictions join pricing_grid using (point)")
    assert set(rows.split) == {"test"}
    band = np.floor((rows.spot - rows.strike + 2) / 5) * 5
    expected = (rows.prediction - rows.price).abs().groupby([rows.model, band]).mean()
    found = query(folder, "from pricing_errors").set_index(["model", "moneyness"]).mae
    assert found.to_dict() == pytest.approx(expected.to_dict())


def test_the_command_and_the_page_show_the_result(folder):
    assert "Polynomial lasso" in in_process(folder, "study", "pricing")
    page = (folder / "report-pricing.html").read_text()
    assert page.count("<svg") == 3
    assert "Learning Black-Scholes (simulated)" in page


def test_the_deep_network_has_291_parameters_and_its_scalers_see_only_training_points(monkeypatch):
    monkeypatch.setattr(learners, "ITERATIONS", 5)
    random, seen, fit = np.random.default_rng(0), [], StandardScaler.fit
    inputs, prices, unseen = random.normal(size=(50, 5)), random.normal(size=50), random.normal(size=(7, 5))
    monkeypatch.setattr(StandardScaler, "fit", lambda self, x, *_: (seen.append(len(x)), fit(self, x))[1])
    assert len(learners.predictions("deep", inputs, prices, unseen, seed=0)) == 7
    assert set(seen) == {50}
    with pytest.warns(match="converge"):
        network = learners.learner("deep", 0).fit(inputs, prices)[-1].regressor_
    assert sum(part.size for part in network.coefs_ + network.intercepts_) == 291


def test_the_largest_samples_do_not_overlap():
    points = grid.draws(0.25, 1_000_000, 0.15, seed=3)
    assert not (points["is_train"].to_numpy() & points["is_test"].to_numpy()).any()
