"""What websites and packages save: titles, footers, tickers in names, and stocks side by side."""

from datetime import date

import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets.plan.roster import Roster
from optret_assets.sources.layouts.chains import BEFORE_THE_CLOSE
from optret_assets.sources.reading import headers
from optret_assets_tests.harness import build, plan_of, query
from optret_assets_tests.sources import vendors
from optret_assets_tests.sources.test_formats import saved
from optret_assets_tests.sources.test_layouts import project
from optret_assets_tests.sources.vendors import CLOSES, DAY, expected, pair, read

SAVED = "March 5, 2021 at 4:20 PM EST"
DOWNLOAD = pd.DataFrame(
    [[99.5, None, 7000, None], [100.25, 20.5, 8000, 300]],
    pd.DatetimeIndex(["2021-03-04", "2021-03-05"], name="Date"),
    pd.MultiIndex.from_product([["Close", "Volume"], ["ACME", "BF-B"]], names=["Price", "Ticker"]),
)
BY_TICKER = DOWNLOAD.swaplevel(axis=1).sort_index(axis=1)
DOWNLOADS = {
    "plain.csv": lambda: DOWNLOAD.to_csv(),
    "by_ticker.csv": lambda: BY_TICKER.to_csv(),
    "unlabelled.csv": lambda: DOWNLOAD.rename_axis(columns=[None, None]).to_csv(),
    "no_index.csv": lambda: BY_TICKER.reset_index().to_csv(index=False),
    "two_indices.csv": lambda: DOWNLOAD.reset_index().to_csv(),
    "a.parquet": lambda: DOWNLOAD.to_parquet(),
    "a.xlsx": lambda: saved(DOWNLOAD.to_excel, engine="openpyxl"),
    "by_ticker.xlsx": lambda: saved(BY_TICKER.to_excel, engine="openpyxl"),
}
ACTIONS = '"SYMBOL","COMPANY NAME","SERIES","PURPOSE","FACE VALUE","EX-DATE","RECORD DATE"\n'


def closes(rows):
    return rows.filter("close is not null").select("date, underlying, close, volume").order("2, 1").fetchall()


def test_cboes_title_gives_the_session_that_its_quotes_are_from(tmp_path):
    sessions = {
        "March 6, 2021 at 11:00 AM EST": (DAY, False),  # a Saturday
        "March 8, 2021 at 8:55\u202fAM EST": (DAY, False),
        "March 8, 2021 at 12:30 PM EST": (date(2021, 3, 8), True),
        "March 9, 2021 at 1:30 PM PST": (date(2021, 3, 9), False),
        "11 March 2021 at 01:00 GMT+1": (date(2021, 3, 10), False),
        "Apr 02 2021 @ 12:00 ET": (date(2021, 4, 1), False),  # Good Friday
    }
    files = {f"quotes/{n}.csv": vendors.CBOE_DOWNLOAD.replace(SAVED, text) for n, text in enumerate(sessions)}
    entries = sorted(plan_of(project(tmp_path, files)).manifest.entries, key=lambda entry: entry.file)
    days = [min(day for month in entry.months.values() for day in month.rows_by_day) for entry in entries]
    found = [(date.fromisoformat(day), e.layout in BEFORE_THE_CLOSE) for day, e in zip(days, entries, strict=True)]
    assert found == list(sessions.values())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (SAVED, "today", "no column for the day of its quotes"),
        ("PM EST", "PM IST", "that zone is not known"),
        ("Last: 100.25", "Last: 1,100.25", "its title does not show one"),
        ("Net,Bid,Ask,Volume,IV,Delta,Gamma,Open Interest,Strike", "Net,,Ask,,,,,,Strike", "has no column bid"),
    ],
)
def test_a_cboe_file_that_does_not_tell_is_refused(tmp_path, old, new, message):
    with pytest.raises(OptretError, match=message):
        plan_of(project(tmp_path, {"quotes/a.csv": vendors.CBOE_DOWNLOAD.replace(old, new)}))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("acme_price-history-03-06-2021.csv", vendors.BARCHART),
        ("ACME.csv", vendors.NASDAQ + "\nAll prices are delayed, and for your own use\n"),
        ("HistoricalData_1.csv", "Symbol: ACME\n" + vendors.NASDAQ),
        ("Download Data - STOCK_US_XNAS_ACME.csv", vendors.NASDAQ.replace("Close/Last", "Close")),
        ("acme_us_d.csv", vendors.NASDAQ.replace("Date,Close/Last", "Datetime,Close")),
    ],
)
def test_a_websites_prices(tmp_path, name, content):
    assert (
        closes(read(tmp_path / name, content, "stocks", date_format=None if "Time" in content else "%m/%d/%Y"))
        == CLOSES
    )


@pytest.mark.parametrize(
    ("name", "ticker"),
    [("all_price-history-03-06-2021.csv", "ALL"), ("M&M.NS.csv", "M&M"), ("RELIANCE.csv", "RELIANCE")],
)
def test_a_ticker_that_is_a_word_or_long(tmp_path, name, ticker):
    assert closes(read(tmp_path / name, vendors.NASDAQ, "stocks"))[0][1] == ticker


@pytest.mark.parametrize("line", ["Acme Holding Corp;03/03/2021;9", "Sum of all rows,199.75", "03/03/2021"])
def test_a_damaged_row_or_a_total_is_no_footer(tmp_path, line):
    with pytest.raises(OptretError, match="has only"):
        read(tmp_path / "ACME.csv", vendors.NASDAQ + line, "stocks")


@pytest.mark.parametrize("name", DOWNLOADS)
def test_yfinances_download_of_several_stocks(tmp_path, name):
    assert closes(read(tmp_path / name, DOWNLOADS[name](), "stocks")) == [*CLOSES, (DAY, "BF-B", 20.5, 300)]


def test_too_many_stocks_side_by_side_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(headers, "MAX_TICKERS", 1)
    with pytest.raises(OptretError, match="2 stocks side by side, and the limit is 1"):
        read(tmp_path / "a.csv", DOWNLOAD.to_csv(), "stocks")


def test_a_price_named_underlying_is_the_spot_and_an_id_is_not(tmp_path):
    content = vendors.YAHOO.replace("ticker", "symbol").replace("underlying_price", "underlying")
    assert pair(read(tmp_path / "a.csv", content)) == expected()
    assert pair(read(tmp_path / "a.csv", content.replace(",symbol", ",name"))) == expected()
    assert pair(read(tmp_path / "a.csv", content.replace("100.25", "101234")))[0][1] == "101234"


def test_yahoos_dividends_alone_are_restored_by_a_later_split(tmp_path):
    files = {
        "quotes/a.csv": vendors.YAHOO,
        "ACME.csv": "Date,Dividends\n2021-03-05 00:00:00-05:00,0.2\n",
        "split.csv": "act_symbol,ex_date,to_factor,for_factor\nACME,2022-06-01,3,2\n",
    }
    rest = '[sources.rates]\nconstant = 0.04\n[sources.dividends]\nfiles = "ACME.csv"\n'
    build(project(tmp_path, files, rest=rest), "dividends")
    assert list(query(tmp_path, "from dividends")["amount"]) == [0.2]
    build(project(tmp_path, {}, rest=rest + '[sources.events]\nfiles = "split.csv"'), "dividends")
    assert list(query(tmp_path, "from dividends")["amount"]) == [0.3]


def test_a_ticker_beside_an_id_links_them_unless_that_is_in_doubt():
    def respelled(quotes, stocks, *links):
        days = {source: dict.fromkeys(names, ("2020", "2021")) for source, names in (("quotes", quotes), ("s", stocks))}
        return Roster(days, links=links).respelled("s")

    assert respelled(["5001"], ["BF-B"], ("5001", "BF.B")) == {"BF-B": "5001"}
    assert respelled(["ACME"], ["5001"], ("5001", "ACME")) == {"5001": "ACME"}
    assert respelled(["5001", "5002"], ["ACME"], ("5001", "ACME"), ("5002", "ACME")) == {}
    assert respelled(["5001"], ["5001", "ACME"], ("5001", "ACME")) == {}


@pytest.mark.parametrize(
    ("line", "message"),
    [('"S","A Ltd","EQ.","Bonus","1","-","-"', "exchange's codes"), ('"S","A Ltd","N1"', "only 3 of")],
)
def test_a_damaged_line_is_not_taken_for_another_series(tmp_path, line, message):
    with pytest.raises(OptretError, match=message):
        read(tmp_path / "a.csv", ACTIONS + line, "dividends")


def test_nses_dividends_come_from_its_words(tmp_path):
    purposes = {
        "Interim Dividend - Rs 5 Per Share": [("regular", 5)],
        "Annual General Meeting/Dividend - Re 0.70 Per Share/Special Dividend - Rs 3 Per Share": [
            ("regular", 0.7),
            ("special", 3),
        ],
        "Dividend Rs.1,250/- Per Share And Interim Dividend Of Rs 2.5": [("regular", 1252.5)],
        "Special Interim Dividend - Rs 4 Per Share": [("special", 4)],
        "Bonus 1:1/Div-Rs.2/- + Spl Rs.1/-": [("regular", 2), ("special", 1)],
        "Interim Dividend/Bonus 2:1": [],
        "Face Value Split (Sub-Division) - From Rs 10/- Per Share To Rs 2/- Per Share": [],
        "Rights 1:5 @ Premium Rs 90/-": [],
    }
    lines = [f'"S{n}","A Ltd","EQ","{purpose}","10","05-Mar-2021","-"' for n, purpose in enumerate(purposes)]
    lines.append('"S0","A Ltd","RR","Dividend - Rs 9 Per Unit","10","05-Mar-2021","-"')
    rows = read(tmp_path / "a.csv", ACTIONS + "\n".join(lines), "dividends").filter("amount > 0").order("all")
    assert rows.select("underlying, ex_date, kind, amount").order("all").fetchall() == [
        (f"S{n}", DAY, *payment) for n, payments in enumerate(purposes.values()) for payment in payments
    ]
    with pytest.raises(OptretError, match=r"'Dividend - 25%' in column PURPOSE.*amount per share"):
        read(tmp_path / "a.csv", ACTIONS + '"S","A Ltd","EQ","Dividend - 25%","10","05-Mar-2021","-"', "dividends")
