"""Whatever the engine knows, a Dagster instance shows."""

import os
import re
import shutil
from unittest import mock

import dagster as dg
import pandas as pd
import pytest
from dagster._core.asset_graph_view.asset_graph_view import AssetGraphView
from dagster._core.definitions.data_version import CachingStaleStatusResolver

import optret_assets as optret
from optret_assets.graph.failures import for_the_ui
from optret_assets.graph.naming import Names
from optret_assets_tests.harness import build, edit, plan_of, stale

BAD_DAY = "quotes/2021-03-10.csv"


class Deployment:
    def __init__(self, folder, instance):
        self.folder, self.instance = folder, instance
        self.definitions = optret.open(folder).definitions()
        self.graph = self.definitions.resolve_asset_graph()

    def materialize(self, *tables, **options):
        job = self.definitions.resolve_implicit_global_asset_job_def()
        selection = [dg.AssetKey(table) for table in tables]
        return job.execute_in_process(
            instance=self.instance, asset_selection=selection, raise_on_error=False, **options
        )

    def launch(self, job, **options):
        with mock.patch("optret_assets.interface.updating.Update.is_small", True):
            return self.definitions.resolve_job_def(job).execute_in_process(
                instance=self.instance, raise_on_error=False, **options
            )

    def tick(self):
        context = dg.build_sensor_context(self.instance, definitions=self.definitions)
        result = self.definitions.resolve_sensor_def("changes").evaluate_tick(context)
        for event in result.asset_events:
            self.instance.report_runless_asset_event(event)
        return [request.job_name for request in result.run_requests]

    def colours(self, table):
        key = dg.AssetKey(table)
        partitions = self.graph.get(key).partitions_def
        found = self.instance.get_status_by_partition(key, partitions.get_partition_keys(), partitions)
        return {month: status and status.value for month, status in found.items()}

    def check(self, table, name):
        return self.instance.get_latest_asset_check_evaluation_record(
            dg.AssetCheckKey(dg.AssetKey(table), name)
        ).evaluation

    def months_of_check(self, table, name):
        key = dg.AssetCheckKey(dg.AssetKey(table), name)
        state = self.instance.event_log_storage.get_asset_check_state([(key, self.graph.get(key).partitions_def)])[key]
        return {m: status.value for status, subset in state.subsets.items() for m in subset.value.get_partition_keys()}

    def unsynced(self):
        context = AssetGraphView.for_test(self.definitions, self.instance)
        resolver = CachingStaleStatusResolver(self.instance, self.graph, context)
        return [
            (node.key.to_user_string(), key)
            for node in self.graph.asset_nodes
            for key in (node.partitions_def.get_partition_keys() if node.partitions_def else [None])
            if resolver.get_status(node.key, key).value != "FRESH"
        ]


@pytest.fixture
def deployment(desk, tmp_path_factory):
    """A team's instance, which has seen nothing of the built project but one look by the sensor."""
    plan_of(desk)
    with mock.patch.dict(os.environ), dg.instance_for_test(temp_dir=str(tmp_path_factory.mktemp("team"))) as instance:
        deployment = Deployment(desk, instance)
        deployment.tick()
        yield deployment


def spoil(folder):
    good = (folder / BAD_DAY).read_text()
    quotes = pd.read_csv(folder / BAD_DAY)
    quotes.assign(iv=100 * quotes.iv).to_csv(folder / BAD_DAY, index=False)
    return good


def test_nothing_fresh_is_unsynced_after_new_days_and_a_fix(deployment):
    assert deployment.unsynced() == []
    shutil.move(deployment.folder / "later/2021-04-22.csv", deployment.folder / "quotes")
    edit(deployment.folder / BAD_DAY, ",10,", ",11,")
    result = deployment.launch("update", tags={"dagster/schedule_name": "monthly_update"})
    assert result.success
    assert stale(deployment.folder) == {}
    assert deployment.unsynced() == []
    tags = deployment.instance.get_run_by_id(result.run_id).tags
    assert tags["optret/launched_by"] == "schedule monthly_update"
    assert tags["optret/builds"].startswith("scan, stocks, quotes and ")
    assert tags["optret/builds"].endswith(" more for 2021 to 2021-04")
    logs = [entry.user_message for entry in deployment.instance.all_logs(result.run_id)]
    assert any(re.fullmatch(r"(\d+)/\1 partitions", message) for message in logs)
    assert all(deployment.check(table, "up_to_date").passed for table in ("quotes", "model_ridge", "report"))


def test_a_failed_month_stays_in_view_and_turns_green_once_its_file_is_put_back(deployment):
    good = spoil(deployment.folder)
    assert not deployment.launch("repair").success
    assert deployment.materialize("rates", partition_key="2021-04").success
    assert deployment.materialize("quotes", partition_key="2021-04").success
    assert deployment.colours("quotes") == {"2021-03": "FAILED", "2021-04": "MATERIALIZED"}
    assert deployment.months_of_check("quotes", "units") == {"2021-03": "FAILED", "2021-04": "SUCCEEDED"}
    overview = deployment.check("quotes", "up_to_date")
    assert (overview.passed, overview.severity) == (False, dg.AssetCheckSeverity.ERROR)
    assert overview.description.startswith("Failed: quotes 2021-03.")
    assert "The job `repair`" in overview.description
    assert deployment.check("positions", "up_to_date").severity == dg.AssetCheckSeverity.WARN

    (deployment.folder / BAD_DAY).write_text(good)
    assert "quotes" not in {node.table for node in build(deployment.folder)}  # its rows were never replaced
    assert deployment.tick() == ["find_stale"]
    assert deployment.launch("find_stale").success
    assert deployment.tick() == []
    assert set(deployment.colours("quotes").values()) == {"MATERIALIZED"}
    assert set(deployment.months_of_check("quotes", "units").values()) == {"SUCCEEDED"}
    assert deployment.check("quotes", "up_to_date").passed


def test_a_month_that_fails_upstream_of_the_selection_is_red_too(deployment):
    spoil(deployment.folder)
    assert not deployment.materialize("positions", partition_key="2021-03").success
    assert deployment.colours("quotes")["2021-03"] == deployment.colours("positions")["2021-03"] == "FAILED"


def test_a_range_is_one_run_in_which_each_month_has_its_own_version(deployment):
    tags = {"dagster/asset_partition_range_start": "2021-03", "dagster/asset_partition_range_end": "2021-04"}
    result = deployment.materialize("quotes", "option_activity", tags=tags)
    events = [event.step_materialization_data.materialization for event in result.get_asset_materialization_events()]
    lake = plan_of(deployment.folder).lake
    assert sorted((e.asset_key.path[0], e.partition, e.tags["dagster/data_version"]) for e in events) == [
        (table, month, lake.record(table, month).fingerprint)
        for table in ("option_activity", "quotes")
        for month in ("2021-03", "2021-04")
    ]


def test_a_backfill_builds_what_is_stale_and_keeps_what_was_shown_of_the_rest(deployment):
    assert deployment.materialize("positions", partition_key="2021-03").success
    march = deployment.folder / "lake/positions/2021-03.parquet"
    written = march.stat().st_mtime_ns
    edit(deployment.folder / "quotes/2021-04-09.csv", ",10,", ",11,")
    tags = {"dagster/asset_partition_range_start": "2021-03", "dagster/asset_partition_range_end": "2021-04"}
    result = deployment.materialize("positions", tags=tags | {"dagster/backfill": "abc"})
    events = [event.step_materialization_data.materialization for event in result.get_asset_materialization_events()]
    shown = {event.partition: event.metadata for event in events if event.asset_key.path == ["positions"]}
    assert "filter funnel" in shown["2021-03"]
    assert "2021-04" in shown
    assert march.stat().st_mtime_ns == written
    assert not [node for node in stale(deployment.folder) if node.startswith(("quotes", "positions"))]
    assert set(deployment.months_of_check("positions", "filters").values()) == {"SUCCEEDED"}


def test_overall_tables_before_and_after_the_partitioned_ones_share_a_run(deployment):
    result = deployment.materialize("scan", "return_statistics", "report")
    assert result.success
    assert {event.asset_key.path[0] for event in result.get_asset_materialization_events()} == {
        "scan",
        "return_statistics",
        "report",
    }
    assert deployment.unsynced() == []


def test_all_the_checks_can_be_executed_by_themselves(deployment):
    job = deployment.definitions.resolve_implicit_global_asset_job_def()
    checks = job.get_subset(asset_selection=set(), asset_check_selection=deployment.graph.asset_check_keys)
    result = checks.execute_in_process(instance=deployment.instance)
    evaluated = result.get_asset_check_evaluations()
    assert {check.asset_check_key for check in evaluated} == deployment.graph.asset_check_keys
    assert all(check.passed for check in evaluated)
    assert not result.get_asset_materialization_events()


def test_the_graph_has_the_configured_studies_alone_and_up_to_date_covers_them(desk):
    assert "pricing" not in optret.open(desk).definitions().resolve_asset_graph().all_group_names
    edit(desk / "optret.toml", "[models]", "[studies.pricing]\n[models]")
    with dg.instance_for_test() as instance:
        deployment = Deployment(desk, instance)
        assert {"pricing", "vix"} & deployment.graph.all_group_names == {"pricing"}
        covered = {key.asset_key for key in deployment.graph.asset_check_keys if key.name == "up_to_date"}
        assert covered == deployment.graph.get_all_asset_keys()
        assert deployment.launch("find_stale").success
        assert "pricing_grid (not built)" in deployment.check("report", "up_to_date").description


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("It is missing. Build it with `optret run`.", "It is missing. Build it with the job `us_repair`."),
        ("Add data. `optret run --select option_returns` helps.", "Add data. Materializing `us/option_returns` helps."),
        ("Run `optret pull`.", "Run the job `us_update`."),
        ("See `optret status --study vix`.", "See the job `us_find_stale`."),
        ("`optret study iv-panel` builds it.", "The job `us_study_iv_panel` builds it."),
    ],
)
def test_a_remedy_names_what_the_ui_offers(message, expected):
    assert for_the_ui(message, Names("us")) == expected
