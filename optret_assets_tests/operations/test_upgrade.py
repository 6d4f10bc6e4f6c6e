"""What release 0.4.0 stored. The archive has the lake and `issued/` that it built of the project in desk.py."""

import tarfile
from pathlib import Path

import pandas as pd
import pyarrow.parquet
import pytest

import optret_assets as optret
from optret_assets_tests.harness import build, opened, stale
from optret_assets_tests.operations.desk import differing, results, write_desk


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).with_name("desk-0.4.0.tar.xz")) as archive:
        archive.extractall(write_desk(tmp_path / "desk"), filter="data")
    return tmp_path / "desk"


def issued(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("issued/*/*/*.parquet")}


def test_every_table_opens_with_the_rows_that_it_was_stored_with(released):
    tables = {path.parent.name for path in released.glob("lake/*/*.parquet")} - {"characteristics"}
    assert len(tables) > 75
    with opened(released) as catalog:
        assert not catalog.damaged
        for table in tables:
            stored = pyarrow.parquet.read_table(sorted(released.glob(f"lake/{table}/*.parquet")))
            assert catalog.db.view(table).select(*(f'"{name}"' for name in stored.column_names)).fetchall() == (
                catalog.db.from_arrow(stored).fetchall()
            ), table
    project = optret.open(released)
    assert len(project.panel()) == len(project.table("positions")) > 0
    assert len(project.table("issued_forecasts")) == len(project.table("forecasts")) > 0


def test_a_run_rebuilds_it_as_new_and_leaves_what_was_issued(released, built_desk):
    before, first = issued(released), optret.open(released).table("issued_forecasts")
    assert set(stale(released).values()) == {"changed: optret's code", "not built"}
    build(released)
    assert differing(results(released), results(built_desk)) == []
    assert issued(released) == before
    pd.testing.assert_frame_equal(optret.open(released).table("issued_forecasts"), first)
