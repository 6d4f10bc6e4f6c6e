"""A file as people save it gives the clean file's rows, or a message that names the cause."""

import gzip
import io

import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets_tests.harness import build, plan_of, query

CLEAN = """\
date,underlying,expiry,is_call,strike,bid,ask,volume,open_interest,iv,delta,spot
2021-03-05,ACME,2021-04-16,C,102.5,3.9,4.1,10,1200,0.35,0.45,100.25
2021-03-05,ACME,2021-04-16,P,102.5,6.1,6.3,,800,0.36,-0.55,100.25
"""
HEADER = CLEAN.splitlines()[0]
EXPECTED = [
    ["2021-03-05", "ACME210416C00102500", "2021-04-16", True, 102.5, 3.9, 4.1, 10, 1200, 0.35, 0.45],
    ["2021-03-05", "ACME210416P00102500", "2021-04-16", False, 102.5, 6.1, 6.3, -1, 800, 0.36, -0.55],
]
OPTIONMETRICS = """\
ticker,optionid,secid,date,exdate,cp_flag,strike_price,best_bid,best_offer,volume,open_interest,impl_volatility,delta,spot
WRONG,77.0,109820.0,14AUG2013,20130921,C,102500,3.9,4.1,10,1200.0,0.35,0.45,100
WRONG,78.0,109820.0,2013-08-14,20130921,P,102500,6.1,6.3,0,800,-99.99,-99.99,100
"""


def project(folder, content, settings='greeks = "vendor"', name="chain.csv"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    toml = f'[sources.rates]\nconstant = 0.04\n[sources.quotes]\nfiles = ["{name}"]\n{settings}\n'
    (folder / "optret.toml").write_text(toml, encoding="utf-8")
    return folder


def quotes(folder):
    build(folder, "quotes")
    columns = "date::varchar, contract_id, expiry::varchar, is_call, strike, bid, ask, coalesce(volume, -1)"
    return query(folder, f"select {columns}, open_interest, iv, delta from quotes").values.tolist()


def as_parquet(text):
    buffer = io.BytesIO()
    pd.read_csv(io.StringIO(text), parse_dates=["date"], dtype={"bid": "float32"}).to_parquet(buffer)
    return buffer.getvalue()


SAME = {
    "clean": (CLEAN, "chain.csv"),
    "gzip": (gzip.compress(CLEAN.encode()), "chain.CSV.GZ"),
    "parquet": (as_parquet(CLEAN), "chain.parquet"),
    "excel": ("\ufeff" + CLEAN.replace("\n", "\r\n") + ",,,,,,,,,,,\r\n\r\n", "chain.csv"),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), "chain.csv"),
    "mixed line ends": (CLEAN.replace("\n", "\r\n", 2) + "  \n", "chain.csv"),
    "tabs": (CLEAN.replace(",", "\t"), "chain.txt"),
    "title": ("Option chain, ACME\n\n" + CLEAN, "chain.csv"),
    "capitals and spaces": (CLEAN.replace(HEADER, HEADER.upper()).replace(",", ", "), "chain.csv"),
    "words": (CLEAN.replace(",C,", ",Call,").replace(",P,", ",put,").replace(",,", ",N/A,"), "chain.csv"),
    "dates": (CLEAN.replace("2021-03-05", "2021-03-05 16:00:00").replace("2021-04-16", "17-Apr-2021"), "chain.csv"),
    "repeated row": (CLEAN + CLEAN.splitlines()[1], "chain.csv"),
    "holiday row": (CLEAN + CLEAN.splitlines()[1].replace("03-05", "03-06"), "chain.csv"),
    "awkward path": (CLEAN, "d'été [1]/date=x/chain.csv"),
}


@pytest.mark.parametrize("variant", SAME)
def test_same_rows(tmp_path, variant):
    content, name = SAME[variant]
    assert quotes(project(tmp_path / "l'été [a]", content, name=name)) == EXPECTED


def test_columns_and_units_describe_any_layout(tmp_path):
    content = CLEAN.replace("underlying", 'the "symbol"').replace("0.35", "35").replace("0.36", "36")
    content = content.replace("102.5", "102500").replace("2021-03-05", "05/03/2021").replace("2021-04-16", "16/04/2021")
    settings = """greeks = "vendor"
        columns = { underlying = 'The "Symbol"' }
        units = { iv = "percent", strike = "thousandths" }
        date_format = "%d/%m/%Y"
    """
    assert quotes(project(tmp_path, content, settings)) == EXPECTED


def test_an_optionmetrics_export_needs_no_settings(tmp_path):
    call, put = quotes(project(tmp_path, OPTIONMETRICS, settings=""))
    assert call == ["2013-08-14", "77", "2013-09-20", True, 102.5, 3.9, 4.1, 10, 1200, 0.35, 0.45]
    assert pd.isna(put[-2:]).all()
    assert set(query(tmp_path, "from quotes")["underlying"]) == {"109820"}


REFUSED = {
    "missing column": (
        CLEAN.replace("ask", "offer"),
        "chain.csv",
        r"chain.csv has no column ask\..*columns = \{ ask =",
    ),
    "missing vendor column": (OPTIONMETRICS.replace("best_bid", "x"), "chain.csv", r"no column best_bid \(for bid\)"),
    "no stock price": (CLEAN.replace("spot", "last"), "chain.csv", r"no column spot.*\[sources.stocks\]"),
    "two bids": (CLEAN.replace("\n", ",Bid\n"), "chain.csv", "two columns named bid"),
    "cut row": (CLEAN[:-20], "chain.csv", "chain.csv is truncated or damaged: the line '2021.*80' has only 9 of"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-12], "chain.csv.gz", "chain.csv.gz is truncated"),
    "cut parquet": (as_parquet(CLEAN)[:-50], "chain.parquet", "chain.parquet is truncated"),
    "empty": ("", "chain.csv", "chain.csv is empty"),
    "header alone": (HEADER, "chain.csv", "No trading day has both"),
    "utf-16": (CLEAN.encode("utf-16"), "chain.csv", "not UTF-8"),
    "ambiguous date": (CLEAN.replace("2021-03-05", "03/05/21"), "chain.csv", "'03/05/21' in column date.*date_format"),
    "no date": (CLEAN.replace("2021-04-16,P", ",P"), "chain.csv", "a row with no expiry"),
    "word for a number": (CLEAN.replace("3.9", "3.9x"), "chain.csv", "'3.9x' in column bid, which is not a number"),
    "thousands": (CLEAN.replace(",", ";").replace("1200", "1.250"), "chain.csv", "'1.250' in column open_interest"),
    "side": (CLEAN.replace(",P,", ",X,"), "chain.csv", "'X' in column is_call, which is not call or put"),
}


@pytest.mark.parametrize("variant", REFUSED)
def test_refusals_name_the_cause(tmp_path, variant):
    content, name, message = REFUSED[variant]
    with pytest.raises(OptretError, match=message):
        plan_of(project(tmp_path, content, name=name))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('columns = { symbol = "underlying" }', "Unknown setting columns.symbol.*field on the left"),
        ('units = { iv = "percentage" }', r"Unknown setting units.iv.*iv \(decimal, percent\)"),
        ('columns = { contract_id = "osi" }', r"no column osi \(for contract_id\)"),
        ('date_format = "%Q"', "is not a date format"),
    ],
)
def test_bad_descriptions(tmp_path, settings, message):
    with pytest.raises(OptretError, match=message):
        plan_of(project(tmp_path, CLEAN, settings))
