"""A real Dask scheduler and two worker processes, on loopback."""

import os
import socket
import subprocess
import sys
import time

import psutil
import pytest

from optret_assets.graph.home import prepare_home
from optret_assets.project import ProjectFolder
from optret_assets_tests.harness import command, edit, published
from optret_assets_tests.operations.desk import differing, results, sources_only

PATIENCE_SECONDS = 300


@pytest.fixture
def cluster(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, *local, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path]
    processes = [
        subprocess.Popen(arguments) for arguments in ([*dask, "scheduler", *local, "--port", str(port)], worker, worker)
    ]
    yield address, processes[1:]
    for process in processes:
        process.kill()
        process.wait()


def writer_of(lake, workers):
    """The worker that holds the lock on a partition of March that comes after its quotes."""
    for worker in workers:
        files = [file.path for file in psutil.Process(worker.pid).open_files()]
        if (lake / "quotes/2021-03.parquet").exists() and any("/locks/" in f and f.endswith("2021-03") for f in files):
            return worker
    return None


def test_a_cluster_that_loses_a_worker_builds_and_records_what_one_machine_does(
    built_desk, cluster, tmp_path, monkeypatch
):
    (address, workers), folder = cluster, sources_only(built_desk, tmp_path / "desk")
    edit(folder / "optret.toml", "[models]", f"[compute]\ncluster = '{address}'\n[models]")
    run = subprocess.Popen(
        command("run", "--project", folder), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (busy := writer_of(folder / "lake", workers)):
            assert run.poll() is None, run.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.02)
        busy.kill()
        output, errors = run.communicate(timeout=PATIENCE_SECONDS)
    finally:
        run.kill()
    assert run.returncode == 0, errors
    assert differing(results(folder), results(built_desk)) == []
    assert f"Built {len(published(folder))} partitions" in output

    monkeypatch.setattr(os, "environ", dict(os.environ))
    with prepare_home(ProjectFolder.open(folder)).open() as instance:
        assert {each.tags["optret/process"].split()[0] for each in instance.get_runs()} == {str(run.pid)}
        records = [r for key in instance.all_asset_keys() for r in instance.fetch_materializations(key, 99).records]
    assert sorted(f"{r.asset_key.path[0]} {r.partition_key or 'all'}" for r in records) == sorted(published(folder))
