"""Assets in a project's folder `assets`."""

import os
import shutil
from unittest import mock

import dagster as dg
import pandas as pd
import pytest

import optret_assets as optret
from optret_assets.graph.build import project_definitions
from optret_assets_tests.harness import ROOT, build, edit, query


@pytest.fixture
def project(desk):
    (desk / "assets").mkdir()
    shutil.copy(ROOT / "examples/stock_returns.py", desk / "assets")
    with mock.patch.dict(os.environ):
        yield optret.open(desk)


def test_run_builds_them_and_again_only_where_their_tables_or_code_changed(project):
    folder = project.folder
    assert project.run() == 3  # two months, and the summary
    written = pd.read_csv(folder / "exports/stock_returns_2021-04.csv")
    assert set(written.formation_date) == {"2021-03-26", "2021-04-01", "2021-04-09"}
    assert (folder / "exports/best_model.txt").read_text() == "ridge"
    assert project.run() == 0

    edit(folder / "quotes/2021-04-13.csv", ",0.6", ",0.5")
    build(folder, "option_returns")
    assert project.run("stock_returns") == 1
    expected = query(
        folder, "select avg(ret) as ret from option_returns where formation_date = '2021-04-09' and underlying = 'AAA'"
    )
    written = pd.read_csv(folder / "exports/stock_returns_2021-04.csv").set_index(["formation_date", "underlying"])
    assert written.ret["2021-04-09", "AAA"] == pytest.approx(expected.ret.item())

    edit(folder / "assets/stock_returns.py", '["ret"].mean()', '["rat"].mean()')
    with pytest.raises(optret.OptretError, match=r"Your asset stock_returns 2021-03 failed: KeyError.*rat"):
        project.run("stock_returns")


CHAIN = """
import pathlib
import dagster as dg

@dg.asset
def count(positions) -> int:
    return len(positions)

@dg.asset
def doubled(count: int) -> None:
    pathlib.Path(__file__).with_suffix(".txt").write_text(str(2 * count))
"""


def test_one_of_them_receives_the_value_of_another(project):
    (project.folder / "assets/chain.py").write_text(CHAIN)
    assert project.run("doubled") == 2
    assert (project.folder / "assets/chain.txt").read_text() == str(2 * len(project.table("positions")))


def test_the_ui_has_them_downstream_and_a_mistake_is_named_by_its_line(project):
    graph = project_definitions(project.folder).resolve_asset_graph()
    assert graph.get(dg.AssetKey("stock_returns")).parent_keys == {dg.AssetKey("option_returns")}
    assert not project.definitions().resolve_asset_graph().has(dg.AssetKey("stock_returns"))
    (project.folder / "assets/more.py").write_text("import dagster as dg\n@dg.asset\ndef mine(forcasts): ...\n")
    with pytest.raises(optret.OptretError, match=r"do not fit the project.*forcasts"):
        project_definitions(project.folder)
    (project.folder / "assets/more.py").write_text("x = 1\ny = z\n")
    with pytest.raises(optret.OptretError, match=r"more\.py failed at line 2: NameError"):
        project.run()
