"""The assets as the UI runs them: with the project's live settings and files."""

import base64
import re

import dagster as dg
import pytest

from optret_assets.graph.build import build_definitions
from optret_assets.lake.store import Lake
from optret_assets_tests.harness import edit, plan_of, published, query
from optret_assets_tests.markets import Market, closes, mids

SOURCES = ("dividends", "stocks", "zero_rates", "rates", "quotes")


@pytest.fixture
def folder(tmp_path):
    return Market(mids(*[(5, 0.5)] * 6), closes(*[100] * 6)).write(tmp_path)


@pytest.fixture
def materialize(folder):
    job = build_definitions(plan_of(folder)).resolve_implicit_global_asset_job_def()

    def run(*tables):
        selection = [dg.AssetKey(table) for table in tables]
        return job.execute_in_process(partition_key="2021-03", asset_selection=selection, raise_on_error=False)

    return run


def materializations(result):
    events = (event.step_materialization_data.materialization for event in result.get_asset_materialization_events())
    return {event.asset_key.to_user_string(): event for event in events}


def failure(result):
    [event] = result.get_step_failure_events()
    return event.step_failure_data.user_failure_data.description


def test_a_month_records_its_rows_funnel_version_and_checks(folder, materialize):
    result = materialize(*SOURCES, "filter_verdicts", "positions")
    positions = materializations(result)["positions"]
    assert positions.partition == "2021-03"
    assert positions.tags["dagster/data_version"] == Lake(folder / "lake").record("positions", "2021-03").fingerprint
    assert positions.metadata["dagster/partition_row_count"].value == 2
    assert positions.metadata["preview"].records[0].data["underlying"] == "ACME"
    assert positions.metadata["filter funnel"].records[4].data == {"filter": "volume", "dropped": "2", "left": "2"}
    checks = {(check.asset_key.path[0], check.check_name): check for check in result.get_asset_check_evaluations()}
    assert {("quotes", "schema"), ("quotes", "keys"), ("quotes", "units"), ("positions", "filters")} <= set(checks)
    assert all(check.passed for check in checks.values())
    assert all(check.partition == "2021-03" for (_, name), check in checks.items() if name != "up_to_date")


def test_a_rerun_sees_a_fixed_file_without_a_separate_scan(folder, materialize):
    before = materializations(materialize(*SOURCES))["quotes"]
    edit(folder / "quotes.csv", "4.95", "4.96")
    rerun = materializations(materialize("quotes"))
    assert {table: event.partition for table, event in rerun.items()} == {"stocks": "2021-03", "quotes": "2021-03"}
    after = rerun["quotes"]
    assert after.tags["dagster/data_version"] != before.tags["dagster/data_version"]


def test_a_failed_check_shows_and_keeps_the_partition_unpublished(folder, materialize):
    materialize(*SOURCES)
    before = published(folder)
    edit(folder / "quotes.csv", "0.35", "35")
    result = materialize("quotes", "option_activity")
    assert {check.check_name for check in result.get_asset_check_evaluations() if not check.passed} == {
        "units",
        "up_to_date",
    }
    assert 'iv = "percent"' in failure(result)
    assert set(materializations(result)) == {"stocks"}  # which the same file feeds
    assert published(folder)["quotes 2021-03"] == before["quotes 2021-03"]


def test_a_month_first_builds_what_it_reads_and_nothing_else(materialize):
    built = materializations(materialize("positions"))
    assert list(built)[-2:] == ["filter_verdicts", "positions"]
    assert set(built) == {"dividends", "stocks", "zero_rates", "quotes", "filter_verdicts", "positions"}


def test_a_failure_names_the_remedy_that_the_ui_offers(folder):
    job = build_definitions(plan_of(folder)).resolve_implicit_global_asset_job_def()
    result = job.execute_in_process(partition_key="2021", asset_selection=[dg.AssetKey("panel")], raise_on_error=False)
    assert "Materializing `option_returns` builds the returns" in failure(result)


@pytest.mark.parametrize("model", ["model_ridge", "model_gbr"])
def test_a_model_shows_its_validation_curve(small_copy, model):
    job = build_definitions(plan_of(small_copy)).resolve_implicit_global_asset_job_def()
    result = job.execute_in_process(partition_key="2015", asset_selection=[dg.AssetKey(model)])
    shown = materializations(result)[model].metadata
    picture = re.fullmatch(r"!\[Validation R²\]\(data:image/png;base64,(.*)\)", shown["validation curve"].value)
    assert base64.b64decode(picture[1]).startswith(b"\x89PNG")
    best = query(small_copy, f"from {model} where year = 2015 and rank = 1")
    assert shown["best validation R2"].value == best.validation_r2.item()


def test_an_experiment_that_cannot_be_fitted_does_not_hold_back_its_neighbours(small_copy):
    with (small_copy / "optret.toml").open("a") as file:
        file.write("[experiments.bad]\nexclude_years = [2014]\n[experiments.good]\ncharacteristics = 'O'\n")
    job = build_definitions(plan_of(small_copy)).resolve_implicit_global_asset_job_def()
    selection = [dg.AssetKey("model_ridge__bad"), dg.AssetKey("model_ridge__good")]
    result = job.execute_in_process(partition_key="2015", asset_selection=selection, raise_on_error=False)
    assert "experiments.bad.exclude_years leaves no training period" in failure(result)
    assert set(materializations(result)) == {"model_ridge__good"}


def test_key_results_show_their_charts(small_copy):
    tables = ["forecast_scores", "portfolio_scores", "audit_scores", "cost_scores", "shap_importance"]
    job = build_definitions(plan_of(small_copy)).resolve_implicit_global_asset_job_def()
    shown = materializations(job.execute_in_process(asset_selection=[dg.AssetKey(table) for table in tables]))
    for table in tables:
        picture = re.fullmatch(r"!\[.*\]\(data:image/png;base64,(.*)\)", shown[table].metadata["chart"].value)
        assert base64.b64decode(picture[1]).startswith(b"\x89PNG")
