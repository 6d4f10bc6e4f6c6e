"""Splits, changes of ticker and delistings, from an events file or from the stock files."""

import csv
from datetime import date

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from optret_assets.cli.main import app
from optret_assets.errors import OptretError
from optret_assets_tests import retail
from optret_assets_tests.harness import build, in_process, query
from optret_assets_tests.retail import DAYS, EVENT, after_split, chain, closes
from optret_assets_tests.sources.vendors import read

QUOTES = chain(closes())
SPLIT = after_split(QUOTES)
RETURNS = (
    "select formation_date, is_call, exit_date, exit_reason, filled_days, round(ret, 8) as ret from option_returns"
)
EVE = date(2021, 3, 9)


def returns(folder):
    build(folder, "option_returns")
    return query(folder, f"{RETURNS} order by formation_date, is_call, strike")


@pytest.fixture(scope="module")
def uneventful(tmp_path_factory):
    found = returns(retail.write(tmp_path_factory.mktemp("plain"), QUOTES))
    assert len(found) == 40
    return found


def yfinance(prices, dividend=0.0, is_auto_adjusted=False):
    """As Yahoo has a stock that split two for one on EVENT and went ex on DAYS[5]. `prices` are per old share."""
    rows = pd.DataFrame({"Date": [f"{day} 00:00:00-05:00" for day in DAYS], "Close": prices.to_numpy() / 2})
    factor = np.where(rows.index < 5, 1 - dividend / prices.iloc[4], 1)
    rows = (
        rows.assign(Close=rows.Close * factor)
        if is_auto_adjusted
        else rows.assign(**{"Adj Close": rows.Close * factor})
    )
    return rows.astype({"Close": "float32"}).assign(
        Volume=2000, Dividends=dividend / 2 * (rows.index == 5), **{"Stock Splits": [2.0 * (d == EVENT) for d in DAYS]}
    )


def crsp():
    is_after = np.array(DAYS) >= EVENT
    return (
        pd.DataFrame(
            {"PERMNO": 1, "date": [f"{day:%Y%m%d}" for day in DAYS], "TICKER": "ACME", "RET": "C", "SICCD": "Z"}
        )
        .assign(PRC=-closes().to_numpy() / (1 + is_after), CFACPR=2 - is_after, FACPR=np.array(DAYS) == EVENT)
        .astype({"FACPR": int})
    )


def traded(**columns):
    return pd.DataFrame({"date": DAYS, "ticker": "ACME", "close": closes() / (1 + (closes().index >= EVENT))} | columns)


ON_THE_DAY = 1 + (np.array(DAYS) == EVENT)
DECLARED = {
    "events in lower case, saved by R": {"events": f"date,ticker,split,new_name\n{EVENT},acme,2:1,NA\n"},
    "yfinance": {"stocks": yfinance(closes())},
    "Yahoo's download and events": {
        "stocks": yfinance(closes()).drop(columns=["Dividends", "Stock Splits"]),
        "events": f"date,ticker,split\n{EVENT},ACME,2\n",
    },
    "CRSP, saved by R": {"stocks": crsp().assign(TSYMBOL="NA", DISTCD="NA", DIVAMT="NA")},
    "the new CRSP": {
        "stocks": traded(permno=1, dlyfacprc=ON_THE_DAY, dlyorddivamt=0, dlynonorddivamt=0).rename(
            columns={"date": "dlycaldt", "close": "dlyprc"}
        )
    },
    "a cumulative factor": {"stocks": traded(split_factor=1 + (np.array(DAYS) >= EVENT))},
    "Tiingo": {"stocks": traded(adjClose=1, divCash=0, splitFactor=ON_THE_DAY)},
}


@pytest.mark.parametrize("name", DECLARED)
def test_a_declared_split_changes_no_return(tmp_path, uneventful, name):
    pd.testing.assert_frame_equal(returns(retail.write(tmp_path, SPLIT, **DECLARED[name])), uneventful)


@pytest.mark.parametrize("is_auto_adjusted", [False, True])
def test_yahoos_adjustments_are_taken_back(tmp_path, is_auto_adjusted):
    history = yfinance(closes(), 0.82, is_auto_adjusted).to_csv(index=False)
    rows = read(tmp_path / "ACME.csv", history, "stocks").order("date").df()
    is_after = np.array(DAYS) >= EVENT
    assert list(rows["close"]) == pytest.approx(list(closes() / (1 + is_after)), abs=1e-5)
    assert list(rows["volume"]) == list(1000 * (1 + is_after))
    assert rows["dividend"].sum() == rows["dividend"][5] == 0.82
    assert read(tmp_path / "ACME.csv", history, "dividends").select("ex_date, amount").fetchall() == [(DAYS[5], 0.82)]


def test_a_split_that_is_declared_later_restores_earlier_months_prices_and_dividends(tmp_path):
    stocks = yfinance(closes(), 0.82).drop(columns="Stock Splits")
    build(retail.write(tmp_path, SPLIT, stocks=stocks), "stocks", "dividends")
    events = f"date,ticker,split\n{EVENT},ACME,2\n"
    build(retail.write(tmp_path, SPLIT, stocks=stocks, events=events), "stocks", "dividends")
    assert list(query(tmp_path, "from stocks order by date")["close"]) == pytest.approx(list(traded()["close"]))
    assert list(query(tmp_path, "from dividends")["amount"]) == [0.82]


def test_a_days_ratio_in_the_cumulative_column_is_refused(tmp_path):
    with pytest.raises(OptretError, match=r"falls back after one day.*ACME on 2021-03-11.*rename it to split"):
        build(retail.write(tmp_path, SPLIT, stocks=traded(splitFactor=ON_THE_DAY)), "undeclared_splits")


@pytest.mark.parametrize("saving", [{}, {"index": False}, {"sep": ";", "decimal": ",", "quoting": csv.QUOTE_ALL}])
@pytest.mark.parametrize("is_reset", [False, True])
def test_yfinances_download_however_pandas_saves_it(tmp_path, is_reset, saving):
    names = pd.MultiIndex.from_product([["Close", "Open", "Volume"], ["BRK-B"]], names=["Price", "Ticker"])
    download = pd.DataFrame([[10.5, 10, 7]], pd.DatetimeIndex(["2021-03-05"], name="Date"), names)
    content = download.reset_index().to_csv(**saving) if is_reset else download.to_csv(**saving | {"index": True})
    rows = read(tmp_path / "download.csv", content, "stocks").select("date, underlying, close, is_split_adjusted")
    assert rows.fetchall() == [(date(2021, 3, 5), "BRK-B", 10.5, True)]


@pytest.mark.parametrize("ticker", ["XYZ", "xyz", "7203.T"])
def test_yfinances_three_lines_of_header(tmp_path, ticker):
    content = f"Price,Close,Volume\nTicker,{ticker},{ticker}\nDate,,\n2021-03-05,10.5,7\n"
    rows = read(tmp_path / "download.csv", content, "stocks")
    assert rows.select("date, underlying, close").fetchall() == [(date(2021, 3, 5), ticker, 10.5)]


@pytest.mark.parametrize("row", [",ACME,10", ",ACME,", ",ACME", ",10,10"])
def test_a_first_row_without_a_date_is_not_taken_for_yfinances_tickers(tmp_path, row):
    with pytest.raises(OptretError, match=r"no date|only 2 of"):
        read(tmp_path / "a.csv", f"date,ticker,close\n{row}\n2021-03-05,ACME,11\n", "stocks")


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        (None, [("ACME", "02-22", "03-01", 0.5)]),
        ("ACME,2021-03-01,1", [("ACME", "03-01", "03-01", 1)]),
        ("ACME,2021-02-26,1", [("ACME", "02-26", "02-26", 1)]),
        ("ACME,2021-03-02,1", [("ACME", "03-02", "03-02", 1)]),
        ("ACME,2021-03-08,1", [("ACME", "03-01", "03-01", 0.5), ("ACME", "03-08", "03-08", 1)]),
        ("OTHER,2021-03-01,1", [("ACME", "03-01", "03-01", 0.5), ("OTHER", "03-01", "03-01", 1)]),
    ],
)
def test_a_stock_files_dividend_counts_unless_the_dividend_source_has_that_payment(tmp_path, listed, expected):
    build(retail.write(tmp_path, SPLIT, stocks=paying(date(2021, 3, 1))), "dividends")
    if listed:
        dividends = f"ticker,ex-date,amount\n{listed}\n"
        build(retail.write(tmp_path, SPLIT, stocks=paying(date(2021, 3, 1)), dividends=dividends), "dividends")
    assert payments(tmp_path) == expected


def test_a_payment_that_an_earlier_month_has_from_a_stock_file_is_not_counted_again(tmp_path):
    dividends = "ticker,ex-date,amount\nACME,2021-03-01,1\n"
    build(retail.write(tmp_path, SPLIT, stocks=paying(date(2021, 2, 26)), dividends=dividends), "dividends")
    assert payments(tmp_path) == [("ACME", "02-26", "02-26", 0.5)]


def paying(ex_date):
    return crsp().assign(DIVAMT=np.where(np.array(DAYS) == ex_date, 0.5, np.nan), DISTCD=1232, DCLRDT="20210222")


def payments(folder):
    columns = "underlying, strftime(known_date, '%m-%d'), strftime(ex_date, '%m-%d'), amount"
    return list(query(folder, f"select {columns} from dividends order by all").itertuples(index=False, name=None))


def test_a_new_ticker_changes_no_return_and_nothing_before_it(tmp_path, uneventful):
    quotes = SPLIT.assign(underlying=np.where(SPLIT.date >= DAYS[10], "NEW", "ACME"))
    stocks = yfinance(closes()).assign(Ticker="NEW")  # Yahoo has all of history under the last name
    folder = retail.write(tmp_path, quotes, stocks=stocks, events=f"date,underlying,new_name\n{DAYS[10]},ACME,NEW\n")
    pd.testing.assert_frame_equal(returns(folder), uneventful)
    names = query(
        folder, f"select distinct formation_date >= '{DAYS[10]}', underlying, ticker from positions order by 1"
    )
    assert names.values.tolist() == [[False, "ACME", "ACME"], [True, "ACME", "NEW"]]


RENAMED = QUOTES.assign(underlying=np.where(QUOTES.date >= DAYS[10], "NEW", "ACME"))
RENAME = f"date,underlying,new_name\n{DAYS[10]},ACME,NEW\n"


def test_a_stock_file_with_all_history_under_the_new_ticker_must_say_so(tmp_path, uneventful):
    sources = {"events": RENAME, "stocks": traded(ticker="NEW", close=closes())}
    with pytest.raises(OptretError, match=f'has NEW and no ACME on {DAYS[0]}.*tickers = "latest"'):
        returns(retail.write(tmp_path, RENAMED, **sources))
    pd.testing.assert_frame_equal(returns(retail.write(tmp_path, RENAMED, 'tickers = "latest"', **sources)), uneventful)


def test_a_ticker_that_another_company_takes_is_kept_apart(tmp_path):
    quotes = pd.concat([RENAMED, chain(closes(1)[15:])])
    with pytest.raises(OptretError, match=f"both ACME and NEW on {DAYS[15]}.*as both the underlying and the new_name"):
        build(retail.write(tmp_path, quotes, events=RENAME), "quotes")
    build(retail.write(tmp_path, quotes, events=f"{RENAME}{DAYS[15]},ACME,ACME\n"), "quotes")
    last = query(tmp_path, f"select underlying, ticker, close from stocks where date = '{DAYS[-1]}' order by 1")
    assert last.values.tolist() == [["ACME", "NEW", closes().iloc[-1]], ["ACME.2021", "ACME", closes(1).iloc[-1]]]


def test_a_cash_merger_in_crsp_is_a_delisting(tmp_path):
    stocks = traded(permno=1, close=closes()).rename(columns={"close": "prc"})[: DAYS.index(EVENT) + 1]
    is_last = stocks.date == EVENT
    stocks = stocks.assign(dlamt=120 * is_last, dlret=0, divamt=120 * is_last, distcd=np.where(is_last, "3225", ""))
    stocks = pd.concat([stocks.assign(dlret=np.where(is_last, "0", "")), traded(permno=2, ticker="B", prc=closes())])
    quotes = pd.concat([QUOTES[QUOTES.date < EVENT], chain(closes(), "B")])
    build(retail.write(tmp_path, quotes, stocks=stocks.drop(columns="close")), "option_returns")
    held = "select distinct exit_reason from option_returns where underlying = 'ACME' and formation_date = '2021-03-05'"
    assert list(query(tmp_path, held)["exit_reason"]) == ["delisted"]


def test_a_delisting_on_a_weekend_pays_on_monday(tmp_path):
    quotes = pd.concat([QUOTES[QUOTES.date <= date(2021, 3, 5)], chain(closes(1), "OTHER")])
    build(
        retail.write(tmp_path, quotes, events="date,underlying,delisting_value\n2021-03-06,ACME,120\n"),
        "option_returns",
    )
    [row] = query(
        tmp_path,
        """from option_returns join positions using (formation_date, contract_id)
        where formation_date = '2021-03-05' and contract_id = 'ACME210416C00100000'""",
    ).itertuples()
    assert (row.exit_reason, row.exit_date.date()) == ("delisted", date(2021, 3, 8))
    assert row.gain == pytest.approx(20 - row.mid - row.delta * (120 - row.spot))


def stale_on_the_day(quotes):
    """The price has split, and the chain is still that of the day before."""
    old = QUOTES[QUOTES.date == EVE].assign(date=EVENT, spot=closes()[EVENT] / 2)
    return pd.concat([quotes[quotes.date != EVENT], old])


@pytest.mark.parametrize("damage", [lambda q: q[q.date != EVENT], lambda q: q[q.date != EVE], stale_on_the_day])
def test_an_undeclared_split_is_found_although_quotes_are_missing_or_stale(tmp_path, damage):
    stocks = SPLIT[["date", "underlying", "spot"]].drop_duplicates().rename(columns={"spot": "close"})
    found = returns(retail.write(tmp_path, damage(SPLIT), stocks=stocks))
    held = found[found["formation_date"] == "2021-03-05"]
    assert set(zip(held["exit_reason"], held["exit_date"].dt.date, strict=True)) == {("adjusted", EVE)}


def test_a_crash_is_no_split_although_the_file_keeps_only_strikes_near_the_money_or_skips_the_day(tmp_path):
    def near(spot):
        return range(5 * round(spot / 5) - 15, 5 * round(spot / 5) + 16, 5)

    def found(name, quotes, **sources):
        build(retail.write(tmp_path / name, quotes, **sources), "undeclared_splits")
        return len(query(tmp_path / name, "from undeclared_splits"))

    crashed = (closes() * np.where(np.array(DAYS) >= EVENT, 2 / 3, 1)).round(2)
    assert found("window", chain(crashed, strikes=near)) == 0
    assert found("split", after_split(chain(closes(), strikes=near), 1.5)) == 1
    skipping = chain(crashed.drop(EVENT))
    assert found("skipping", skipping, stocks=traded(close=crashed, split=0)) == 0
    assert found("unknown", skipping, stocks=traded(close=crashed)) == 0


def test_a_run_names_an_undeclared_split_and_a_ratio_of_one_overrules_it(tmp_path):
    folder = retail.write(tmp_path, SPLIT, "[compute]\nworkers = 1\n")
    result = CliRunner().invoke(app, ["run", "--select", "undeclared_splits", "--project", str(folder)])
    assert result.exit_code == 0, result.output
    assert f"the splits of ACME on {EVENT} (by about " in result.stderr
    assert "[sources.events]" in result.stderr
    build(retail.write(tmp_path, SPLIT, events=f"date,underlying,split\n{EVENT},ACME,1\n"), "undeclared_splits")
    assert in_process(folder, "sql", "select count(*) as n from undeclared_splits") == "n\n0\n"


@pytest.mark.parametrize(
    ("events", "message"),
    [
        (f"{EVENT},ACME,0.5,", f"does not move as a declared split.*ACME on {EVENT}: a split of 0.5"),
        (f"{EVE},ACME,2,", f"does not move as a declared split.*ACME on {EVE}"),
        (f"{EVENT},ACME,2,\n{EVENT},ACME,3,", "different rows for date 2021-03-10, underlying ACME, event split"),
        (f"{EVENT},ACME,,NEW\n{EVENT},OTHER,,NEW", "gives the name NEW to both ACME and OTHER"),
        (f"{EVENT},ACME,,", "no row with a split, a strike_cut, a new_name or a delisting_value"),
        (f"{EVENT},ACME,02:01:00,", "not a split's ratio"),
    ],
)
def test_a_wrong_event_is_refused(tmp_path, events, message):
    with pytest.raises(OptretError, match=message):
        build(retail.write(tmp_path, SPLIT, events=f"date,underlying,split,new_name\n{events}\n"), "undeclared_splits")
