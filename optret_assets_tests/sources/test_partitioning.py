"""The writer of `lake/raw`, with limits so low that a few rows reach each of them."""

import duckdb
import pyarrow.parquet
import pytest

from optret_assets.sources.reading import partitioning

ROWS, GROUP_ROWS = 3000, 100
ORDERS = {
    "one month": "0",
    "by date": "number // 250",
    "by stock": "number // 20 % 12",
    "mixed": "number % 12",
}


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    for name, limit in {"GROUP_ROWS": GROUP_ROWS, "HELD_ROWS": 150, "OPEN_FILES": 5, "MOST_RUNS": 10}.items():
        monkeypatch.setattr(partitioning, name, limit)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("order", ORDERS)
def test_each_row_is_written_once_to_its_month_and_groups_are_full(tmp_path, order, threads):
    db = duckdb.connect()
    day = f"(date '1969-07-31' + to_months({ORDERS[order]}))::date"
    rows = f"select number, {day} as day, nullif(number % 3, 0)::varchar as name from range({ROWS}) as t(number)"
    partitioning.write_months(db.sql(rows), "day", tmp_path, threads)
    written = db.read_parquet(f"{tmp_path}/*/*.parquet", hive_partitioning=True).order("number")
    assert written.fetchall() == db.sql(f"select *, strftime(day, '%Y-%m') from ({rows}) order by number").fetchall()
    for month in tmp_path.iterdir():
        assert month.name.startswith("month=")
        files = [pyarrow.parquet.read_metadata(path) for path in month.iterdir()]
        sizes = [file.row_group(group).num_rows for file in files for group in range(file.num_row_groups)]
        assert sum(size < GROUP_ROWS for size in sizes) <= 1


@pytest.mark.parametrize(
    ("message", "kind"), [("Out of Memory Error: 1 GB", duckdb.OutOfMemoryException), ("IO Error: cut", duckdb.Error)]
)
def test_an_error_that_arrow_passes_on_is_duckdbs_again(tmp_path, message, kind):
    class Failing:
        def to_arrow_reader(self, rows):
            raise OSError(message)

    with pytest.raises(kind, match=f"^{message}$"):
        partitioning.write_months(Failing(), "day", tmp_path, 1)


def test_an_error_after_the_first_rows_stops_the_writing(tmp_path, monkeypatch):
    monkeypatch.setattr(partitioning, "GROUP_ROWS", 100_000)
    rows = duckdb.connect().sql("select if(range < 3e6, date '2021-03-05', error('late')) as day from range(3000001)")
    with pytest.raises(duckdb.Error, match=r"^Invalid Input Error: late"):
        partitioning.write_months(rows, "day", tmp_path, 1)


def test_a_file_that_cannot_be_written_fails_as_in_duckdb(tmp_path):
    (tmp_path / "month=2021-03").touch()
    with pytest.raises(duckdb.IOException, match="Could not write"):
        partitioning.write_months(duckdb.connect().sql("select date '2021-03-05' as day"), "day", tmp_path, 1)
