import os
from datetime import date
from pathlib import Path

import duckdb
import pytest

from optret_assets.errors import OptretError
from optret_assets.sources import scan
from optret_assets.sources.fields import QUOTES
from optret_assets.sources.raw import scanned_rows
from optret_assets.sources.tickers import gather_roster
from optret_assets_tests.damage import HARMS
from optret_assets_tests.harness import build, edit, plan_of, published, query, stale
from optret_assets_tests.markets import QUOTE, Market, write_csv

MONTH_ENDS = (date(2021, 1, 29), date(2021, 2, 26), date(2021, 3, 31))


@pytest.fixture
def folder(tmp_path):
    quotes = [{"date": day, "bid": 4.9 - index / 10} for index, day in enumerate(MONTH_ENDS)]
    Market(quotes, [{"date": day} for day in MONTH_ENDS], days=MONTH_ENDS, horizon="month").write(tmp_path)
    edit(tmp_path / "optret.toml", "quotes.csv", "quotes*.csv")
    build(tmp_path, "quotes")
    return tmp_path


@pytest.fixture
def files_read(monkeypatch):
    names, original = [], scan.read

    def recording(db, batch, *others):
        names.extend(one.file.name for one in batch)
        original(db, batch, *others)

    monkeypatch.setattr(scan, "read", recording)
    return names


def stale_quotes(folder):
    return [node for node in stale(folder) if node.startswith("quotes")]


def test_a_file_of_many_months_is_read_once_and_a_fix_touches_its_month(folder, files_read):
    edit(folder / "quotes.csv", "4.7", "4.6")
    assert [str(node) for node in build(folder, "quotes")] == ["scan", "stocks 2021-03", "quotes 2021-03"]
    assert files_read == ["quotes.csv"]
    assert query(folder, "select bid from quotes where underlying = 'ACME' order by date")["bid"].iloc[-1] == 4.6


def test_an_edit_that_hides_its_time_is_found(folder):
    before = (folder / "quotes.csv").stat()
    edit(folder / "quotes.csv", "4.7", "4.6")
    os.utime(folder / "quotes.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert stale_quotes(folder) == ["quotes 2021-03"]


def test_rows_may_be_reordered_and_moved_between_files(folder):
    header, *rows = (folder / "quotes.csv").read_text().splitlines()
    (folder / "quotes.csv").write_text("\n".join([header, *reversed(rows[1:])]))
    (folder / "quotes-2.csv").write_text("\n".join([header, rows[0]]))
    assert stale_quotes(folder) == []


def test_old_rows_of_a_changed_or_removed_file_are_gone_though_their_batch_lives_on(folder, files_read):
    for name in "abc":
        write_csv(folder / f"quotes-{name}.csv", QUOTE, [{"date": MONTH_ENDS[0], "strike": ord(name)}])
    build(folder, "quotes")
    write_csv(folder / "quotes-a.csv", QUOTE, [{"date": MONTH_ENDS[0], "strike": 90}])
    (folder / "quotes-b.csv").unlink()
    build(folder, "quotes")
    assert files_read == ["quotes-a.csv", "quotes-b.csv", "quotes-c.csv", "quotes-a.csv"]
    assert set(query(folder, "from quotes")["strike"]) == {90, 99, 100}


def test_the_bad_file_of_a_batch_is_named_and_nothing_changes(folder):
    before, manifest = published(folder), (folder / "lake/manifest.json").read_bytes()
    for name in "abc":
        write_csv(folder / f"quotes-{name}.csv", QUOTE, [{"strike": "?" if name == "b" else ord(name)}])
    with pytest.raises(OptretError, match=r"^quotes-b.csv has '\?' in column strike"):
        plan_of(folder)
    assert (published(folder), (folder / "lake/manifest.json").read_bytes()) == (before, manifest)


def test_a_pattern_that_matches_nothing_is_an_error(folder):
    (folder / "stocks.csv").unlink()
    with pytest.raises(OptretError, match=r'No file matches "stocks.csv".*\[sources.stocks\]'):
        plan_of(folder)


@pytest.mark.parametrize("harm", [*HARMS, Path.unlink])
@pytest.mark.parametrize(
    "pattern", ["raw/*/month=2021-02/*.parquet", "raw/*/tickers.parquet", "raw/*/manifest.json", "manifest.json"]
)
def test_damaged_scan_results_are_made_again(tmp_path, pattern, harm):
    Market([{"date": day, "bid": 4.25} for day in MONTH_ENDS], days=MONTH_ENDS).write(tmp_path)
    (tmp_path / "corrections.toml").write_text("[[quotes]]\nwhere = { date = 2021-02-26 }\nset = { ask = 7.5 }")
    before = plan_of(tmp_path).manifest
    for path in list((tmp_path / "lake").glob(pattern)):
        harm(path)
        path.with_name(f"._{path.name}").write_bytes(b"macOS")
    assert plan_of(tmp_path).manifest == before
    assert gather_roster(duckdb.connect(), tmp_path / "lake", before.entries) == before.roster
    entries = [(entry, "2021-02") for entry in before.holding("quotes", "2021-02")]
    rows = scanned_rows(duckdb.connect(), tmp_path / "lake", QUOTES, entries)
    assert rows.filter("underlying = 'ACME'").select("bid, ask").fetchall() == [(4.25, 7.5)]


def test_deleted_scan_results_are_made_again(folder, files_read):
    for batch in (folder / "lake/raw").iterdir():
        batch.rename(folder / batch.name)
    assert stale_quotes(folder) == []
    assert sorted(files_read) == ["dividends.csv", "quotes.csv", "stocks.csv"]
