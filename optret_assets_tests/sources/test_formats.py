"""Stata, SAS, Feather and workbooks give the rows that CSV gives."""

import gzip
import io
from datetime import date

import pandas as pd
import pyreadstat
import pytest

from optret_assets.errors import OptretError
from optret_assets.sources.reading import formats
from optret_assets_tests.harness import plan_of
from optret_assets_tests.sources import vendors
from optret_assets_tests.sources.test_layouts import project, zipped
from optret_assets_tests.sources.vendors import CLOSES, expected, pair, read

CHAIN = pd.read_csv(io.StringIO(vendors.DISCOUNT), parse_dates=["DataDate", "ExpirationDate"])
PRICES = pd.DataFrame(CLOSES, columns=["Date", "Ticker", "Close", "Volume"]).assign(Open=99)


def saved(write, **options):
    buffer = io.BytesIO()
    write(buffer, **options)
    return buffer.getvalue()


def stata(rows=CHAIN):
    """With Stata's dates, value labels and floats of four bytes."""
    rows = rows.astype({"PutCall": "category", "Symbol": "category", "BidPrice": "float32"})
    return saved(rows.to_stata, write_index=False, convert_dates={"DataDate": "td", "ExpirationDate": "tc"})


def workbook(**sheets):
    """Each sheet has a title and a footer."""
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as book:
        for name, rows in sheets.items():
            rows.to_excel(book, sheet_name=name, startrow=2, startcol=1, index=False)
            if len(rows):
                book.sheets[name].cell(1, 2, "Daily data")
                book.sheets[name].cell(len(rows) + 5, 2, "Source: our own desk")
    return buffer.getvalue()


FILES = {
    "a.dta": stata,
    "a.dta.gz": lambda: gzip.compress(stata()),
    "a.zip": lambda: zipped(**{"a.dta": stata()}),
    "a.feather": lambda: saved(CHAIN.to_feather),
    "a.xlsx": lambda: workbook(chain=CHAIN),
}


@pytest.mark.parametrize("name", FILES)
def test_a_format_gives_the_same_rows_unless_it_is_cut_short(tmp_path, name):
    content = FILES[name]()
    assert pair(read(tmp_path / name, content)) == expected()
    with pytest.raises(OptretError, match="truncated or damaged"):
        read(tmp_path / name, content[:-200])


def test_sas_dates_and_text(tmp_path):
    rows = CHAIN.assign(DataDate=CHAIN.DataDate.dt.date, ExpirationDate=CHAIN.ExpirationDate.dt.date)
    pyreadstat.write_xport(rows, tmp_path / "saved", variable_format={"DataDate": "YYMMDDN8."})
    content = (tmp_path / "saved").read_bytes()
    assert pair(read(tmp_path / "a.xpt", content)) == expected()
    with pytest.raises(OptretError, match="truncated or damaged"):
        read(tmp_path / "a.xpt", content[:-100])


def test_a_sas_column_may_begin_with_no_values(tmp_path):
    rows = pd.concat([PRICES[:1].assign(Volume=None)] * 1000 + [PRICES[1:]]).astype({"Volume": float})
    pyreadstat.write_xport(rows, tmp_path / "saved")
    found = read(tmp_path / "a.xpt", (tmp_path / "saved").read_bytes(), "stocks")
    assert found.aggregate("count(*), sum(volume)").fetchall() == [(1001, 8000)]


def test_the_parts_of_a_stata_file_may_differ_in_type(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "CHUNK_ROWS", 1)
    rows = read(tmp_path / "a.dta", stata(CHAIN.assign(Volume=pd.array([10, None], "Int32"))))
    assert rows.order("is_call desc").select("volume").fetchall() == [(10,), (None,)]


def test_day_numbers_without_a_format_are_refused(tmp_path):
    content = saved(PRICES.assign(Date=22344).to_stata, write_index=False)
    with pytest.raises(OptretError, match="Format the column as dates"):
        read(tmp_path / "a.dta", content, "stocks")


def test_a_sheet_may_name_its_stock(tmp_path):
    prices = PRICES.drop(columns="Ticker")
    rows = read(tmp_path / "prices.xlsx", workbook(ACME=prices, ZED=prices[:1]), "stocks")
    assert rows.aggregate("underlying, count(*)").order("1").fetchall() == [("ACME", 2), ("ZED", 1)]
    rows = read(tmp_path / "acme.xlsx", workbook(Sheet1=prices), "stocks")
    assert rows.select("date, underlying, close, volume").order("date").fetchall() == CLOSES


def test_each_source_takes_its_own_sheets(tmp_path):
    book = workbook(options=CHAIN.assign(close=4, date=date(2021, 3, 5)), prices=PRICES, empty=pd.DataFrame())
    rest = '[sources.rates]\nconstant = 0.04\n[sources.stocks]\nfiles = "a.xlsx"'
    entries = plan_of(project(tmp_path, {"a.xlsx": book}, 'files = "a.xlsx"', rest)).manifest.entries
    assert {(e.source, e.file) for e in entries if e.months} == {
        ("quotes", "a.xlsx/options"),
        ("stocks", "a.xlsx/prices"),
    }


def test_a_workbook_past_the_limit_is_refused_unread(tmp_path):
    with pytest.raises(OptretError, match=r"has 51.0 MB, and the limit .* is 50 MB. Save its rows as CSV"):
        read(tmp_path / "a.xlsx", bytes(51 * 10**6))
