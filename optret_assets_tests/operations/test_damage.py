"""Damaged files: what can be rebuilt is, and the rest is named."""

import os

import pytest
from typer.testing import CliRunner

from optret_assets.cli.main import app
from optret_assets.errors import OptretError
from optret_assets.graph.home import prepare_home
from optret_assets.lake import store
from optret_assets.models.checkpoints import Checkpoints
from optret_assets.models.estimator import Trial
from optret_assets.project import ProjectFolder
from optret_assets_tests.damage import HARMS, flip_a_bit, truncate
from optret_assets_tests.harness import build, edit, in_process, published, stale
from optret_assets_tests.markets import Market, closes, mids


@pytest.fixture
def market(tmp_path):
    build(Market(mids(*[(5, 0.5)] * 6), closes(*[100] * 6)).write(tmp_path), "quotes")
    return tmp_path


def test_a_partition_with_damaged_pages_is_not_queried_and_is_built_again(market):
    before, path = published(market), market / "lake/quotes/2021-03.parquet"
    flip_a_bit(path)
    assert stale(market)["quotes 2021-03"] == "damaged"
    for command in (["sql", "from quotes"], ["diff"]):
        with pytest.raises(OptretError, match="Damaged in the lake: quotes 2021-03"):
            in_process(market, *command)
    assert in_process(market, "sql", "select count(*) as n from stocks") == "n\n12\n"
    assert [str(node) for node in build(market, "quotes")] == ["quotes 2021-03"]
    assert published(market) == before


def test_a_file_is_read_whole_only_once_it_has_been_touched(market, monkeypatch):
    checked = []
    monkeypatch.setattr(store, "passes_checksum", lambda path: checked.append(path.parent.name) or True)
    os.utime(market / "lake/stocks/2021-03.parquet", (0, 0))
    for _ in range(2):
        store._read_record.cache_clear()
        assert build(market, "quotes") == {}
    assert checked == ["stocks"]


def test_damage_to_what_diff_compares_with_is_named_and_stops_no_build(market):
    edit(market / "quotes.csv", "4.95", "4.85")
    build(market, "quotes")
    kept = market / "lake/.before/quotes/2021-03.parquet"
    kept.with_name("._2021-03.parquet").write_bytes(b"macOS")
    assert "4.85" in in_process(market, "diff", "--table", "quotes")
    truncate(kept)
    (market / "lake/.before/finished").write_bytes(b"\xff")
    with pytest.raises(OptretError, match=r"2021-03.parquet is damaged.*optret clean"):
        in_process(market, "diff")
    edit(market / "quotes.csv", "4.85", "4.75")
    build(market, "quotes")
    assert "4.85,4.75" in in_process(market, "diff", "--table", "quotes")


def test_a_damaged_issued_file_and_an_idle_estimator_are_mentioned_and_stop_nothing_else(market):
    (market / "issued/week/rf").mkdir(parents=True)
    (market / "issued/week/rf/2021-03-05.parquet").write_bytes(b"PAR1")
    edit(market / "optret.toml", "[study]", '[models]\nnames = "rf"\nestimators = { mine = "mine.py" }\n[study]')
    assert in_process(market, "sql", "select count(*) as n from quotes") == "n\n12\n"
    with pytest.raises(OptretError, match=r"issued/week/rf/2021-03-05.parquet.*backup"):
        in_process(market, "sql", "from issued_forecasts")
    for command in (["status"], ["run", "--select", "quotes"]):
        result = CliRunner().invoke(app, [*command, "--project", str(market)], catch_exceptions=False)
        assert "issued/week/rf/2021-03-05.parquet" in result.output
        assert "mine is registered but not fitted" in result.output


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_trial_is_fitted_again(tmp_path, harm):
    checkpoints, trial = Checkpoints(tmp_path), Trial({"depth": 3}, 0.25, b"fit" * 50, (0.5, 0.25))
    checkpoints.keep(7, trial)
    assert checkpoints.recall(0, 7) == trial
    harm(tmp_path / "0-7")
    assert checkpoints.recall(0, 7) is None


def test_a_damaged_run_history_gets_its_remedy(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    project = ProjectFolder.open(Market().write(tmp_path))
    (tmp_path / ".dagster/history").mkdir(parents=True)
    (tmp_path / ".dagster/history/runs.db").write_bytes(b"SQLite format 3\0" + b"?" * 900)
    with pytest.raises(OptretError, match=r"runs.db cannot be read.*delete the folder .*\.dagster"):
        prepare_home(project)
