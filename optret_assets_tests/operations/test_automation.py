"""The schedule, the sensor and the check, evaluated as the daemon does."""

import os
import shutil
from unittest import mock

import dagster as dg
import pytest

from optret_assets.errors import OptretError
from optret_assets.graph.build import definitions_for
from optret_assets_tests.harness import build, edit, plan_of, stale


@pytest.fixture
def definitions(desk):
    plan_of(desk)
    with mock.patch.dict(os.environ):
        yield definitions_for(desk)


@pytest.fixture
def tick(definitions):
    """Evaluates the sensor, with the cursor that it left the time before."""
    cursors, instance = [None], dg.DagsterInstance.ephemeral()

    def evaluate():
        context = dg.build_sensor_context(instance, cursors[-1], definitions=definitions)
        result = definitions.resolve_sensor_def("changes").evaluate_tick(context)
        cursors.append(result.cursor)
        return result

    return evaluate


def of_the_report(result):
    return [check for check in result.asset_events if check.asset_key == dg.AssetKey("report")]


def launched(result):
    return [request.job_name for request in result.run_requests]


def test_the_schedule_is_quiet_until_there_is_news_and_its_job_then_builds_it(desk, definitions):
    schedule = definitions.resolve_schedule_def("monthly_update")
    assert schedule.default_status == dg.DefaultScheduleStatus.STOPPED
    assert schedule.evaluate_tick(dg.build_schedule_context()).skip_message == "Nothing new."
    shutil.move(desk / "later/2021-04-22.csv", desk / "quotes")
    assert len(schedule.evaluate_tick(dg.build_schedule_context()).run_requests) == 1
    assert definitions.resolve_job_def(schedule.job_name).execute_in_process().success
    assert stale(desk) == {}
    assert "the data ends on 2021-04-22" in (desk / "report.html").read_text()


def test_a_time_in_the_settings_turns_the_schedule_on(desk):
    edit(desk / "optret.toml", "[models]", "[updates]\nschedule = '0 7 3 * *'\n[models]")
    schedule = definitions_for(desk).resolve_schedule_def("monthly_update")
    assert (schedule.cron_schedule, schedule.default_status) == ("0 7 3 * *", dg.DefaultScheduleStatus.RUNNING)
    edit(desk / "optret.toml", "0 7 3 * *", "now and then")
    with pytest.raises(OptretError, match=r"updates\.schedule = 'now and then'"):
        definitions_for(desk)


def test_the_sensor_waits_for_a_file_to_settle_and_then_says_what_is_stale(desk, definitions, tick):
    assert {check.passed for check in tick().asset_events} == {True}
    assert not tick().asset_events
    path = desk / "quotes/2021-04-07.csv"
    for old, new in ((",10,", ",11,"), (",11,", ",12,")):
        edit(path, old, new)
        result = tick()
        assert (launched(result), result.skip_message) == ([], "Changed since the last scan: quotes/2021-04-07.csv.")
    assert launched(tick()) == ["find_stale"]
    assert definitions.resolve_job_def("find_stale").execute_in_process().success

    result = tick()
    [check] = of_the_report(result)
    listed = {
        f"{r.data['asset']} {r.data['partition']}".removesuffix(" all"): r.data["reason"]
        for r in check.metadata["stale"].records
    }
    assert (check.passed, launched(result), listed.keys()) == (False, [], stale(desk).keys())
    assert listed["quotes 2021-04"] == "changed: rows of [sources.quotes] (quotes/2021-04-07.csv changed)"

    edit(desk / "optret.toml", "[models]", "[updates]\nrepair = true\n[models]")
    assert launched(tick()) == ["repair"]
    assert launched(tick()) == []  # it failed, or it would have changed something


def test_the_sensor_reports_a_mistake_once(desk, tick):
    edit(desk / "optret.toml", "effort", "efort")
    [check] = tick().asset_events
    assert (check.passed, "did you mean effort?" in check.description) == (False, True)
    assert not tick().asset_events


def test_a_partition_rerun_by_hand_makes_its_dependants_stale_in_the_check(desk, definitions):
    edit(desk / "quotes/2021-04-07.csv", ",10,", ",11,")
    build(desk, "stocks")
    job = definitions.resolve_implicit_global_asset_job_def()
    assert job.execute_in_process(partition_key="2021-04", asset_selection=[dg.AssetKey("quotes")]).success
    only_check = job.get_subset(
        asset_selection=set(), asset_check_selection={dg.AssetCheckKey(dg.AssetKey("report"), "up_to_date")}
    )
    [check] = only_check.execute_in_process().get_asset_check_evaluations()
    listed = {(r.data["asset"], r.data["partition"]): r.data["reason"] for r in check.metadata["stale"].records}
    assert not check.passed
    assert ("quotes", "2021-04") not in listed
    assert listed["option_activity", "2021-04"] == "changed: quotes 2021-04"
