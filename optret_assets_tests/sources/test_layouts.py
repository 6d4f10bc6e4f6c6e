"""Each vendor's layout loads with no setting but its path."""

import gzip
import io
import zipfile
from datetime import date

import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets_tests.harness import SHARED, build, needs_shared, plan_of, query
from optret_assets_tests.sources import vendors
from optret_assets_tests.sources.vendors import DAY, expected, pair, read

CHAINS = {
    "acme_eod_202103.txt": (vendors.OPTIONSDX, {"open_interest": False}),
    "historical.csv": (vendors.HISTORICAL, {}),
    "l3.csv": (vendors.HISTORICAL_L3, {}),
    "scrape.csv": (vendors.CBOE_SCRAPE, {}),
    "datashop.csv": (vendors.DATASHOP, {}),
    "ivolatility.csv": (vendors.IVOLATILITY, {}),
    "discount.csv": (vendors.DISCOUNT, {}),
    "yahoo.csv": (vendors.YAHOO, {}),
    "2021-03-05/calls_and_puts_2021-04-09.csv": (vendors.YFINANCE, {"spot": False}),
    "alpha.csv": (vendors.ALPHA_VANTAGE, {"spot": False}),
    "dolt.csv": (vendors.DOLTHUB, {"volume": False, "open_interest": False, "spot": False}),
    "orats.csv": (vendors.ORATS, {}),
    "orats_api.csv": (vendors.ORATS_API, {}),
    "theta.csv": (vendors.THETADATA, {"open_interest": False, "spot": False}),
    "acme_quotedata.csv": (vendors.CBOE_DOWNLOAD, {}),
    "both.csv": (vendors.CALLS_BESIDE_PUTS, {}),
}


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def project(folder, files, quotes='files = "quotes"', rest="[sources.rates]\nconstant = 0.04"):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (folder / "optret.toml").write_text(f"[sources.quotes]\n{quotes}\n{rest}\n", encoding="utf-8")
    return folder


@pytest.mark.parametrize("name", CHAINS)
def test_a_layout_needs_no_settings(tmp_path, name):
    content, has = CHAINS[name]
    assert pair(read(tmp_path / name, content)) == expected(**has)


@pytest.mark.parametrize("name", ["acme_eod_202103.txt", "ivolatility.csv"])
def test_gzip_zip_and_parquet_give_the_same_rows(tmp_path, name):
    content, has = CHAINS[name]
    parquet = pd.read_csv(io.StringIO(content), skipinitialspace=True).to_parquet()
    packed = {f"{name}.gz": gzip.compress(content.encode()), "all.zip": zipped(**{f"x/{name}": content})}
    for packed_name, data in (packed | {f"{name}.parquet": parquet}).items():
        assert pair(read(tmp_path / packed_name, data)) == expected(**has)


@pytest.mark.parametrize("name", ["acme_eod_202103.txt", "alpha.csv", "dolt.csv", "orats.csv", "orats_api.csv"])
def test_the_vendors_greeks_come_in_our_units(tmp_path, name):
    rows = read(tmp_path / name, CHAINS[name][0], greeks="vendor").order("is_call desc")
    call, put = rows.select("iv, delta, vega, theta").fetchall()
    assert call == pytest.approx((0.35, 0.45, 12, -0.06 * 365))
    assert put[:2] == pytest.approx((0.36, -0.55))


@pytest.mark.parametrize("settings", [{"greeks": "vendor"}, {"columns": {"bid": "bid_1545"}}])
def test_datashops_two_times_are_never_mixed(tmp_path, settings):
    rows = read(tmp_path / "a.csv", vendors.DATASHOP, **settings)
    assert rows.filter("is_call").select("bid, ask, spot").fetchall() == [(3.4, 3.6, 99.0)]


def test_datashops_zero_is_no_value(tmp_path):
    content = vendors.DATASHOP.replace("3.9,1,4.1,100.2,100.3", "0,0,0,0,100.3")
    assert read(tmp_path / "a.csv", content).filter("is_call").select("ask, spot").fetchall() == [(None, None)]


@pytest.mark.parametrize(
    ("name", "ticker"),
    [
        ("copy of brk.b_eod_2021.txt", "BRK.B"),
        ("prices_DATA.csv", "DATA"),
        ("cafe\u0301_2021_2022.csv", "CAFÉ"),
        ("XYZ/options.csv", "XYZ"),
    ],
)
def test_the_ticker_in_a_files_name(tmp_path, name, ticker):
    assert pair(read(tmp_path / name, vendors.OPTIONSDX))[0][1] == ticker


def test_a_name_that_does_not_tell_is_refused(tmp_path):
    with pytest.raises(OptretError, match=r'its name does not show one.*underlying = "AAPL"'):
        read(tmp_path / "chain.csv", vendors.OPTIONSDX)
    assert pair(read(tmp_path / "chain.csv", vendors.OPTIONSDX, underlying="O'Hara"))[0][1] == "O'Hara"
    with pytest.raises(OptretError, match="no column for the day of its quotes"):
        read(tmp_path / "ACME_2021-04-09.csv", vendors.YFINANCE)  # that is the expiry


def test_several_layouts_name_a_contract_alike_and_roots_keep_contracts_apart(tmp_path):
    header, call, _ = vendors.HISTORICAL.replace("03/05", "03/08").replace("04/09", "04/10").splitlines()
    others = [call.replace("ACME2", f"{root}2") for root in ("ACME", "ACME1", "ACMEW")]
    files = {
        "quotes/acme_eod.txt": vendors.OPTIONSDX,
        "quotes/saturday.csv": "\n".join([header, *others]),
        "own/x.csv": "d,s,e,cp,k,b,a,px\n2021-03-09,ACME,2021-04-09,C,10250,3.9,4.1,100\n",
    }
    settings = """files = "quotes"
        [[sources.quotes.more]]
        files = "own/*.csv"
        columns = { date = "d", underlying = "s", expiry = "e", is_call = "cp", strike = "k", bid = "b", ask = "a", spot = "px" }
        units = { strike = "cents" }"""  # noqa: E501
    build(project(tmp_path, files, settings), "quotes")
    found = query(
        tmp_path, "select contract_id, is_standard, count(*) from quotes where is_call group by all order by 1"
    )
    assert found.values.tolist() == [
        ["ACME1210409C00102500", False, 1],
        ["ACME210409C00102500", True, 3],
        ["ACMEW210409C00102500", True, 1],
    ]


def test_an_archives_other_tables_are_passed_over_but_not_a_damaged_one(tmp_path):
    members = {"options.csv": vendors.HISTORICAL, "stats.csv": "symbol,quotedate,calliv\nACME,3/5/2021,0.3\n"}
    folder = project(tmp_path, {"quotes/a.zip": zipped(**members, **{"__MACOSX/._options.csv": "\0"})})
    entries = plan_of(folder).manifest.entries
    assert {entry.file: entry.layout for entry in entries} == {
        "quotes/a.zip/options.csv": "historicaloptiondata.com",
        "quotes/a.zip/stats.csv": "passed over",
    }
    for damaged in (vendors.HISTORICAL.replace("bid", "x"), vendors.HISTORICAL.partition("\n")[2]):
        project(folder, {"quotes/a.zip": zipped(**members, **{"more.csv": damaged})})
        with pytest.raises(OptretError, match=r"a.zip/more.csv has no column"):
            plan_of(folder)
    project(folder, {"quotes/a.zip": zipped(**members)[:-30]})
    with pytest.raises(OptretError, match=r"a.zip is truncated or damaged"):
        plan_of(folder)


FRENCH = """\
This file was created with a database.
Missing data are indicated by -99.99 or -999.

,{}
{}

 Annual Factors: January-December
,{}
  2020,{}

Copyright 2021 Somebody
"""


def french(names, *rows):
    return FRENCH.format(names, "\n".join(rows), names, rows[0].partition(",")[2]).replace("\n", "\r\n")


def test_fred_series_make_a_curve(tmp_path):
    files = {
        "quotes/a.csv": vendors.YAHOO,
        "rates/a.csv": "DATE,DGS1MO\n2021-03-04,0.04\n2021-03-05,.\n",
        "rates/b.csv": "observation_date,DGS3MO,DGS6MO\n2021-03-04,0.10,0.20\n2021-03-05,,\n",
    }
    build(project(tmp_path, files, rest='[sources.rates]\nfiles = "rates"'), "zero_rates")
    curve = query(tmp_path, f"select rate from zero_rates where date = '{DAY}' and days in (1, 91, 365) order by days")
    assert list(curve["rate"]) == pytest.approx([0.0004, 0.001, 0.002])


def test_frenchs_files_give_rates_and_factors(tmp_path):
    names = "Mkt-RF,SMB,HML,RF"
    files = {
        "quotes/a.csv": vendors.YAHOO.replace("03-05", "03-31"),
        "monthly.csv": french(names, "202102,  1.00,  0.10,  0.20,  0.50", "202103,  2.00,  0.10,  0.20,  0.25"),
        "daily/three.csv": french(names, "20210331,  1.50,  -999,  -0.20,  0.01"),
        "daily/momentum.csv": french("Mom   ", "20210331,  0.75"),
    }
    rest = '[sources.rates]\nfiles = "monthly.csv"\n[sources.factors]\nfiles = "daily"'
    build(project(tmp_path, files, rest=rest), "rates", "factors")
    assert set(query(tmp_path, "from rates")["rate"].round(9)) == {0.03}
    [row] = query(tmp_path, "select mktrf, coalesce(smb, 9), hml, umd, rf from factors").values.tolist()
    assert row == pytest.approx([0.015, 9, -0.002, 0.0075, 0.0001])
    with pytest.raises(OptretError, match="too coarse for a rate"):
        read(tmp_path / "x.csv", files["daily/three.csv"], "rates")
    with pytest.raises(OptretError, match="must be daily"):
        read(tmp_path / "x.csv", files["monthly.csv"], "factors")


@pytest.mark.parametrize(
    ("source", "content", "columns"),
    [
        ("rates", "observation_date,rf\n2021-03-05,0.02\n", {"date": "observation_date", "rate": "rf"}),
        ("rates", "date,DGS1MO,mine\n2021-03-05,2,0.02\n", {"rate": "mine"}),
        ("rates", "date,sofr\n2021-03-05,0.02\n", {"rate": "sofr"}),
        ("factors", "date,mktrf,rf,mom\n2021-03-05,0.02,0,0.02\n", {"umd": "mom"}),
        ("factors", "date,Mkt-RF,RF\n2021-03-05,0.02,0\n", {"mktrf": "Mkt-RF"}),
        ("factors", ",date,Mkt-RF,RF\n2020,5 Mar 2021,2,0\n", {}),
        ("dividends", "date,underlying,dividends\n2021-03-05,A,0.02\n", {"ex_date": "date", "amount": "dividends"}),
    ],
)
def test_a_file_that_only_resembles_a_vendors_keeps_its_rows_and_units(tmp_path, source, content, columns):
    wanted = {"rates": "date, rate", "factors": "date, mktrf", "dividends": "ex_date, amount"}[source]
    assert read(tmp_path / "a.csv", content, source, columns=columns).select(wanted).fetchall() == [(DAY, 0.02)]


def test_our_own_names_outrank_a_vendors(tmp_path):
    content = "date,underlying,contract_id,expiry,is_call,strike,bid,ask,mark\n2021-03-05,A,40180,2021-04-09,C,1,1,3,2"
    assert read(tmp_path / "a.csv", content).select("contract_id, root").fetchall() == [("40180", None)]


def test_the_vix_joins_the_stocks_and_the_states(tmp_path):
    files = {"quotes/a.csv": vendors.YAHOO, "vix.csv": "DATE,OPEN,HIGH,LOW,CLOSE\n03/05/2021,1,2,3,24.5\n"}
    rest = '[sources.rates]\nconstant = 0.04\n[sources.vix]\nfiles = "vix.csv"'
    build(project(tmp_path, files, rest=rest), "stock_history", "states")
    assert query(tmp_path, "select underlying, close from stocks").values.tolist() == [["ACME", 100.25], ["VIX", 24.5]]
    assert list(query(tmp_path, "from stock_history")["security"]) == ["ACME"]
    assert query(tmp_path, "select series, date::varchar, value from states").values.tolist() == [
        ["VIX", str(DAY), 24.5]
    ]


@needs_shared
@pytest.mark.parametrize(
    ("source", "name", "other_lines", "rows_a_line", "last_day"),
    [
        ("quotes", "aapl_eod_201604.txt", 1, 2, date(2016, 4, 29)),
        ("quotes", "VXX_201612.csv", 1, 1, date(2016, 12, 30)),
        ("quotes", "A_20160105_L3.csv", 1, 1, date(2016, 1, 5)),
        ("quotes", "vix_eod_20160601.csv", 1, 1, date(2016, 6, 1)),
        ("quotes", "aapl_sample_ivolatility.csv", 1, 1, date(2014, 8, 8)),
        ("quotes", "20190102_SPY.csv", 1, 1, date(2019, 1, 2)),
        ("quotes", "AAPL_2026-06-22.csv", 1, 1, date(2026, 6, 22)),
        ("rates", "DGS1MO.csv", 1, 1, date(2018, 4, 17)),
        ("rates", "DGS3MO.csv", 1, 1, date(2025, 12, 22)),
        ("rates", "F-F_Research_Data_5_Factors_2x3.csv", 72, 1, date(2026, 4, 1)),
        ("factors", "F-F_Research_Data_5_Factors_2x3_daily.csv", 7, 1, date(2026, 1, 30)),
        ("factors", "F-F_Momentum_Factor_daily.csv", 16, 1, date(2026, 1, 30)),
        ("vix", "VIX_History.csv", 1, 1, date(2026, 7, 31)),
    ],
)
def test_every_line_of_a_real_sample_is_accounted_for(tmp_path, source, name, other_lines, rows_a_line, last_day):
    content = (SHARED / "data/vendors" / name).read_bytes()
    found = read(tmp_path / name, content, source).aggregate("count(*), max(date)").fetchall()
    assert found == [((len(content.splitlines()) - other_lines) * rows_a_line, last_day)]
