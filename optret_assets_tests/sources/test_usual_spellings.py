"""The quick way through a cell gives what the thorough one does."""

import duckdb
import pytest

from optret_assets.errors import OptretError
from optret_assets.lake.database import connect
from optret_assets.lake.machine import Machine
from optret_assets.settings.sources import FileSource
from optret_assets.sources.direct import read_files
from optret_assets.sources.fields import NEWS
from optret_assets.sources.reading import reader
from optret_assets.sources.reading.cells import HAVE_USUAL_SPELLING
from optret_assets.sources.reading.parsers import load_parsers

CELLS = [
    *("A", "BRK.B", " A", "A ", "A\xa0", "\u200bA", "A\x1a", "é", "NA", "109820", "109820.0", "1.10", "0", "1e3"),
    *("-99.99", "2.5", " 7 ", "1e16", "inf", "nan", "C", "Put", "TRUE", "calls", " p", "2021-03-05", " 2021-03-05"),
    *("03/05/2021", "03/05/21", "20210305", "1899-12-31", "2021-13-05", "", " "),
]


@pytest.fixture
def db():
    with connect(Machine.detect(workers=1)) as connection:
        yield connection


@pytest.mark.parametrize("kind", HAVE_USUAL_SPELLING)
def test_a_usual_cell_has_the_parsers_value(db, kind):
    db.execute("set variable date_format = '%m/%d/%Y'")
    query = f"select usual_{kind}(cell), as_{kind}(cell, 'field') from cells where is_usual_{kind}(cell)"
    load_parsers(db, query)
    db.execute("create table cells as select unnest(?) as cell", [CELLS])
    usual, parsed = zip(*db.execute(query).fetchall(), strict=True)
    assert usual == parsed


@pytest.mark.parametrize("small_bytes", [0, reader.SMALL_BYTES])
@pytest.mark.parametrize(
    ("day", "name", "expected"),
    [
        ("date '2021-03-05'", "109820", "109820"),
        ("timestamp '2021-03-05 23:59:00'", "109820::double", "109820"),
        ("timestamp_ns '2021-03-05'", "2.5::double", "2.5"),
        ("' 5 March 2021'", "' ACME '", "ACME"),
    ],
)
def test_small_and_large_batches_are_read_alike(db, tmp_path, monkeypatch, small_bytes, day, name, expected):
    monkeypatch.setattr(reader, "SMALL_BYTES", small_bytes)
    path = tmp_path / "news.parquet"
    duckdb.sql(f"select {day} as date, {name} as underlying union all select null, null").to_parquet(str(path))
    rows = read_files(db, NEWS, {path: path.name})
    assert rows.select("date::varchar, underlying").fetchall() == [("2021-03-05", expected)]


def test_a_bad_date_format_is_refused_though_no_cell_needs_it(db, tmp_path):
    path = tmp_path / "news.parquet"
    duckdb.sql("select date '2021-03-05' as date, 'ACME' as underlying").to_parquet(str(path))
    with pytest.raises(OptretError, match="is not a date format"):
        read_files(db, NEWS, {path: path.name}, settings=FileSource(files=[path.name], date_format="%Q"))
