"""optret's definitions among a team's own."""

import runpy

import dagster as dg
import pandas as pd
import pytest

import optret_assets as optret
from optret_assets.graph.home import prepare_home
from optret_assets.graph.orphans import fail_orphans
from optret_assets.lake.store import Lake
from optret_assets.project import ProjectFolder
from optret_assets_tests.harness import ROOT, edit, query
from optret_assets_tests.markets import Market, closes, mids


def materialized(definitions, *keys, **options):
    job = definitions.resolve_implicit_global_asset_job_def()
    return job.execute_in_process(asset_selection=[dg.AssetKey(key) for key in keys], **options)


def test_an_asset_receives_a_table_by_its_name(small_copy):
    @dg.asset
    def mine(forecast_scores: pd.DataFrame, positions: pd.DataFrame):
        return list(forecast_scores.model), len(positions)

    own = dg.Definitions(assets=[mine], executor=dg.multiprocess_executor)
    merged = dg.Definitions.merge(optret.open(small_copy).definitions(), own)
    expected = (["gbr", "ridge"], len(query(small_copy, "from positions")))
    assert materialized(merged, "mine").output_for_node("mine") == expected
    assert materialized(merged, "forecast_scores", "mine").output_for_node("mine") == expected


def test_an_asset_follows_a_checked_table_in_the_same_run(desk):
    project = optret.open(desk)

    @dg.asset(partitions_def=project.partitions_def("positions"))
    def mine(positions: pd.DataFrame):
        return set(positions.formation_date.dt.month)

    merged = dg.Definitions.merge(project.definitions(), dg.Definitions(assets=[mine]))
    assert materialized(merged, "positions", "mine", partition_key="2021-04").output_for_node("mine") == {4}


def test_the_example_receives_the_mapped_month(small, monkeypatch):
    monkeypatch.setenv("OPTRET_PROJECT", str(small))
    definitions = runpy.run_path(ROOT / "examples/downstream.py")["defs"]
    rows = materialized(definitions, "stock_returns", partition_key="2014-06").output_for_node("stock_returns")
    assert set(rows.formation_date.astype(str)) == {"2014-05-30"}
    best = query(small, "select arg_max(model, r2_os) as model from forecast_scores").model.item()
    assert materialized(definitions, "best_model").output_for_node("best_model") == best


@pytest.fixture
def folder(tmp_path):
    Market(mids(*[(5, 0.5)] * 6), closes(*[100] * 6)).write(tmp_path)
    edit(tmp_path / "optret.toml", "[study]", "[compute]\nworkers = 1\n[study]")
    return tmp_path


def test_two_projects_merge_under_prefixes(folder):
    merged = dg.Definitions.merge(*(optret.open(folder).definitions(prefix) for prefix in ("us", "eu")))
    dg.Definitions.validate_loadable(merged)
    assert {key.path[0] for key in merged.resolve_all_asset_keys()} == {"us", "eu"}
    assert merged.resolve_schedule_def("eu_monthly_update").job_name == "eu_update"


def test_a_job_records_its_runs_in_the_instance_that_launched_it(folder, tmp_path_factory):
    job = optret.open(folder).definitions("us").resolve_job_def("us_repair")
    with dg.instance_for_test(temp_dir=str(tmp_path_factory.mktemp("team"))) as instance:
        job.execute_in_process(instance=instance, raise_on_error=False)  # one week is too short for a model
        assert instance.get_materialized_partitions(dg.AssetKey(["us", "option_returns"])) == {"2021-03"}
    assert not (folder / ".dagster").exists()


def test_a_teams_own_runs_are_never_taken_for_orphans(folder, monkeypatch):
    monkeypatch.setattr("optret_assets.graph.orphans.UNSEEN_SECONDS", -1)
    with dg.instance_for_test() as instance:
        run = instance.add_run(dg.DagsterRun("theirs", status=dg.DagsterRunStatus.STARTED))
        fail_orphans(instance, Lake(folder / "lake"), instance_is_shared=True)
        assert instance.get_run_by_id(run.run_id).status == dg.DagsterRunStatus.STARTED


def test_a_users_dagster_yaml_is_left_alone(folder):
    settings = folder / ".dagster/dagster.yaml"
    settings.parent.mkdir()
    settings.write_text("telemetry:\n  enabled: false\n")
    prepare_home(ProjectFolder.open(folder))
    assert settings.read_text() == "telemetry:\n  enabled: false\n"
