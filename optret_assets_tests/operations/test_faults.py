"""Kills, a full disk and two runs at once."""

import os
import random
import resource
import shutil
import subprocess
import time

import dagster as dg
import pytest

from optret_assets.graph.home import prepare_home
from optret_assets.project import ProjectFolder
from optret_assets_tests.harness import command, edit, optret, published, query, stale
from optret_assets_tests.operations import victim
from optret_assets_tests.operations.desk import differing, results, sources_only

KILLS = int(os.environ.get("OPTRET_KILLS", "3"))
LONGEST_LIFE_SECONDS = 5


@pytest.fixture
def history(monkeypatch):
    """Opens a project's run history as the next run would find it."""
    monkeypatch.setattr(os, "environ", dict(os.environ))

    def runs(folder):
        with prepare_home(ProjectFolder.open(folder)).open() as instance:
            return instance.get_runs()

    return runs


def finish(process):
    process.join()
    assert process.exitcode == 0


def test_killed_builds_leave_whole_partitions_and_the_next_finishes_the_job(built_desk, tmp_path, history):
    """The first build, and then repairs to and fro between two rates. Each is killed until it gets through."""
    rng, folder = random.Random(0), sources_only(built_desk, tmp_path / "desk")
    clean = {0.02: built_desk}
    rate, before, kills = 0.02, {}, 0
    while kills < KILLS:
        if rate not in clean:
            clean[rate] = sources_only(folder, tmp_path / "other")
            finish(victim.start(clean[rate]))
        expected, process = published(clean[rate]), victim.start(folder)
        while process.join(rng.uniform(0, LONGEST_LIFE_SECONDS) if kills < KILLS else None) or process.is_alive():
            process.kill()
            process.join()
            kills += 1
            found = published(folder)
            assert found.keys() >= before.keys()
            assert [name for name in found if found[name] not in (before.get(name), expected[name])] == []
            process = victim.start(folder)
        finish(process)
        assert differing(results(folder), results(clean[rate])) == []
        assert query(folder, "select forecast from issued_forecasts order by all").equals(
            query(built_desk, "select forecast from forecasts order by all")
        )
        before, old, rate = expected, rate, round(0.05 - rate, 2)
        edit(folder / "optret.toml", f"constant = {old}", f"constant = {rate}")
    assert all(run.is_finished for run in history(folder))
    print(f"{kills} kills")


def test_a_full_disk_changes_no_partition_and_two_runs_at_once_then_finish_the_job(desk, history):
    prepare_home(ProjectFolder.open(desk))
    before = published(desk)
    shutil.move(desk / "later/2021-04-22.csv", desk / "quotes")
    optret("status", cwd=desk, check=True)
    full = optret("run", cwd=desk, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert (full.returncode, "Traceback" in full.stderr) == (1, False), full.stderr
    assert "has room" in full.stderr.splitlines()[-1]
    assert published(desk) == before

    arguments = command("run", "--select", "option_returns", "--project", desk)
    first = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    while not any(run.status == dg.DagsterRunStatus.SUCCESS for run in history(desk)) and first.poll() is None:
        time.sleep(0.5)
    second = subprocess.run(arguments, capture_output=True, text=True)
    assert first.communicate()[0].startswith("Built ")
    assert (first.returncode, second.returncode) == (0, 0)
    assert second.stdout.startswith("Everything is up to date.")
    assert not [node for node in stale(desk) if node.startswith(("quotes", "positions", "option_returns"))]
