"""What every companion study gets, shown on a toy study with its own file and its own years."""

import json
import os
import sys
from types import SimpleNamespace
from unittest import mock

import dagster as dg
import pytest
from typer.testing import CliRunner

from optret_assets.cli.main import app
from optret_assets.errors import OptretError
from optret_assets.graph.build import definitions_for
from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.lake.table import Column, Table
from optret_assets.project import ProjectFolder
from optret_assets.report import exhibits
from optret_assets.settings.section import Section
from optret_assets.settings.studies import STUDY_SECTIONS
from optret_assets.studies.files import matching
from optret_assets.studies.registry import study_named
from optret_assets.studies.study import Study, settings_of
from optret_assets_tests.harness import build, edit, in_process, query
from optret_assets_tests.markets import Market, closes, mids


class ToySettings(Section):
    files: list[str] = []  # noqa: RUF012
    factor: int = 2


def own(project):
    return settings_of(project, "toy", ToySettings)


def years(project):
    files = matching(project, own(project).files, "studies.toy.files")
    return [int(word) for path in files for word in path.read_text().split()] if files else [2001]


def table(name):
    return Table(name, "A toy.", ("n",), (Column("n", "integer", "A number."),))


def multiples(task):
    return task.db.sql(f"select n * {own(task.project).factor} as n from toy_rows where n = {task.partition}")


def headline(evidence):
    return exhibits.Sheet("Toys", evidence.rows("toy_multiples"))


TOY = Study(
    name="toy",
    title="A <toy>",
    subtitle="",
    source="nothing",
    steps=lambda project: [
        Step(
            table("toy_rows"),
            "toy",
            Axis.OVERALL,
            lambda task: task.db.sql(f"select unnest({years(task.project)}) as n"),
        ),
        Step(
            table("toy_multiples"),
            "toy",
            Axis.TEST_YEARS,
            multiples,
            inputs=(Input("toy_rows"),),
        ),
    ],
    is_simulated=lambda project: not own(project).files,
    headline=headline,
    sections=lambda evidence: [exhibits.Section("Result", [headline(evidence)])],
    years=years,
)
SECTION = "[studies.toy]\nfiles = ['years.txt']\n"


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(sys.modules, "optret_assets.studies.toy.study", SimpleNamespace(STUDY=TOY))
    monkeypatch.setitem(STUDY_SECTIONS, "toy", ToySettings)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "optret.toml").write_text(SECTION)
    (tmp_path / "years.txt").write_text("2011 2013")
    return tmp_path


@pytest.fixture
def with_quotes(tmp_path):
    return Market(mids(*[(5, 0.5)] * 6), closes(*[100] * 6)).write(tmp_path)


def status(folder, *options):
    rows = json.loads(in_process(folder, "status", "--json", *options))
    return {(row["asset"], row["partition"]): row["reason"] for row in rows}


def warnings_of(folder, sql):
    return CliRunner().invoke(app, ["sql", sql, "--project", str(folder)], catch_exceptions=False).stderr


def test_a_study_alone_is_built_queried_and_reported(folder):
    assert [node.partition for node in build(folder, "toy_report")] == ["all", "2011", "2012", "2013", "all"]
    assert in_process(folder, "sql", "from toy_multiples") == "n\n4022\n4026\n"
    assert warnings_of(folder, "from toy_multiples") == ""
    assert "4026" in in_process(folder, "study", "toy")
    page = (folder / "report-toy.html").read_text()
    assert "A &lt;toy&gt;" in page
    assert "simulated" not in page
    assert status(folder) == status(folder, "--study", "toy") == {}


@pytest.mark.parametrize("command", ["run", "forecast", "diff"])
def test_the_main_graphs_commands_say_what_to_do_instead(folder, command):
    with pytest.raises(OptretError, match=r"no main graph\. Build its study with `optret study toy`"):
        in_process(folder, command)


def test_content_and_settings_make_a_study_stale_and_a_touch_does_not(folder):
    build(folder, "toy_report")
    (folder / "years.txt").write_text("2011 2013")
    assert status(folder, "--study", "toy") == {}
    edit(folder / "optret.toml", "files", "factor = 3\nfiles")
    stale = status(folder, "--study", "toy")
    assert stale["toy_multiples", "2012"] == "changed: studies.toy.factor"
    assert ("toy_rows", None) not in stale
    assert "optret status --study toy" in warnings_of(folder, "from toy_multiples")
    (folder / "years.txt").write_text("2013 2014")
    assert status(folder, "--study", "toy")["toy_rows", None] == "changed: the files of studies.toy.files"
    build(folder, "toy_report")
    assert query(folder, "from toy_multiples").n.tolist() == [6039, 6042]


def test_what_was_built_can_be_read_after_its_file_is_gone(folder):
    build(folder, "toy_report")
    (folder / "years.txt").unlink()
    assert query(folder, "from toy_multiples").n.tolist() == [4022, 4026]
    assert 'No file matches "years.txt"' in status(folder, "--study", "toy")["toy_multiples", "2011"]
    dg.Definitions.validate_loadable(definitions_for(folder))


def test_the_ui_has_the_studys_years_before_anything_is_built_and_materializes_them(folder):
    definitions = definitions_for(folder)
    node = definitions.resolve_asset_graph().get(dg.AssetKey("toy_multiples"))
    assert (node.group_name, node.partitions_def.get_partition_keys()) == ("toy", ["2011", "2012", "2013"])
    job = definitions.resolve_implicit_global_asset_job_def()
    job.execute_in_process(asset_selection=[dg.AssetKey("toy_rows")])
    job.execute_in_process(asset_selection=[dg.AssetKey("toy_multiples")], partition_key="2013")
    assert query(folder, "from toy_multiples").n.tolist() == [4026]


@mock.patch.dict(os.environ)
def test_a_studys_job_builds_it(tmp_path):
    (tmp_path / "optret.toml").write_text('[studies.pricing]\nmodels = "forest"\n[compute]\nworkers = 1\n')
    assert definitions_for(tmp_path).resolve_job_def("study_pricing").execute_in_process().success
    assert status(tmp_path, "--study", "pricing") == {}


def test_a_default_is_marked_as_simulated_and_leaves_the_main_graph_alone(with_quotes):
    build(with_quotes, "quotes")
    settings, before = (with_quotes / "optret.toml").read_text(), status(with_quotes)
    build(with_quotes, "toy_report")
    assert "All data here is simulated" in in_process(with_quotes, "study", "toy")
    assert "(simulated)" in (with_quotes / "report-toy.html").read_text()
    assert ((with_quotes / "optret.toml").read_text(), status(with_quotes)) == (settings, before)
    assert not any(asset.startswith("toy") for asset, _ in before)
    assert "Simulated" not in warnings_of(with_quotes, "from quotes")
    assert "toy" not in in_process(with_quotes, "clean")
    assert not list((with_quotes / "lake/.before").glob("toy*"))

    (with_quotes / "years.txt").write_text("2001")
    (with_quotes / "optret.toml").write_text(settings + SECTION)
    assert "Simulated data: toy_rows." in warnings_of(with_quotes, "from toy_rows")  # until it is built again


def test_a_study_with_its_own_data_does_not_need_the_quotes(with_quotes):
    (with_quotes / "quotes.csv").unlink()
    build(with_quotes, "toy_report")
    assert query(with_quotes, "from toy_multiples").n.tolist() == [4002]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[studies.toy]\nfactr = 3", r"unknown setting studies.toy.factr \(did you mean factor\?\)"),
        ("[studies.toy]\nfactor = 'x'", "studies.toy.factor = 'x' is not valid"),
        ("[studies.toys]", "no study named 'toys'"),
        ("[studies]\ntoy = 3", r"it should be a table, \[studies.toy\]"),
        ("[studies.toy]\n[sources.quotes]\nfiles = 'a.csv'", "a rate source is required"),
    ],
)
def test_mistakes_in_the_settings_are_named(tmp_path, text, message):
    (tmp_path / "optret.toml").write_text(text)
    with pytest.raises(OptretError, match=message):
        ProjectFolder.open(tmp_path)


def test_an_unknown_study_writes_nothing(tmp_path):
    with pytest.raises(OptretError, match="no study named 'vax'"):
        in_process(tmp_path / "new", "study", "vax")
    assert not (tmp_path / "new").exists()


def test_every_study_is_an_asset_group_whose_tables_bear_its_name(folder):
    (folder / "optret.toml").write_text("".join(f"[studies.{name}]\n" for name in STUDY_SECTIONS))
    graph = definitions_for(folder).resolve_asset_graph()
    assert graph.all_group_names == {study_named(name).group for name in STUDY_SECTIONS}
    assert all(node.key.to_user_string().startswith(node.group_name) for node in graph.asset_nodes)
