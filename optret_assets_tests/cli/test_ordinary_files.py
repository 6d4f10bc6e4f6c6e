"""`optret init` on files that no layout fits, and on files that cannot serve."""

import pytest

from optret_assets.errors import OptretError
from optret_assets.starter.recognising import Sorter
from optret_assets_tests.harness import build, in_process, query
from optret_assets_tests.sources import vendors
from optret_assets_tests.sources.vendors import CLOSES, expected, pair, read

OPPRCD = """\
secid,date,exdate,cp_flag,strike_price,best_bid,best_offer,volume,open_interest,impl_volatility,delta,optionid,ticker
5001,2021-03-05,2021-04-09,C,102500,3.9,4.1,10,1200,0.35,0.45,77,ACME
"""
PROJECTED = "secid,date,exdate,amount\n5001,2021-03-05,2021-06-01,0.3\n"
CHAINS = {
    "delayed.csv": "session_date,option,bid,bid_size,ask,open_interest,volume,last_trade_price,current_price\n"
    "2021-03-05,ACME210409C00102500,3.9,1,4.1,1200,10,4,100.25\n"
    "2021-03-05,ACME210409P00102500,6.1,1,6.3,800,20,6,100.25\n",
    "priced.csv": "date,symbol,underlying,expiration,type,strike,bid,ask,close,volume,oi\n"
    "2021-03-05,ACME,100.25,2021-04-09,C,102.5,3.9,4.1,4,10,1200\n"
    "2021-03-05,ACME,100.25,2021-04-09,P,102.5,6.1,6.3,6,20,800\n",
    "acme.csv": "Expiration: 2021-04-09\nAs of 5 March 2021,Last: $100.25\n"
    "Exp Date,Type,Strike,Bid,Ask,Volume,Open Int\n"
    "2021-04-09,Call,102.5,3.9,4.1,10,1200\n2021-04-09,Put,102.5,6.1,6.3,20,800\n",
}
PRICES = {
    "ACME Historical Data.csv": 'Date,Price,Vol.,Currency\n"Mar 05, 2021",100.25,8K,USD\n"Mar 04, 2021",99.5,7K,USD\n',
    "acme.csv": "Date,Close\n2021-03-04,99.5\n2021-03-05,100.25\n",
    "mine.csv": "date,open,close,Name\n2021-03-04,99,99.5,ACME\n2021-03-05,99,100.25,ACME\n",
}


def sorted_out(folder, files):
    sorter = Sorter()
    for name, content in files.items():
        (folder / name).write_text(content)
        sorter.add(folder / name, name)
    return sorter.settled(), sorter.left_out


def as_guessed(folder, name, content, source):
    [kind], _ = sorted_out(folder, {name: content})
    assert (kind.source, kind.guessed.unmatched) == (source, [])
    return read(folder / name, content, source, columns=kind.guessed.columns, units=kind.guessed.units)


@pytest.mark.parametrize("name", CHAINS)
def test_an_unknown_chain_is_read_as_guessed(tmp_path, name):
    assert pair(as_guessed(tmp_path, name, CHAINS[name], "quotes")) == expected()


@pytest.mark.parametrize("name", PRICES)
def test_unknown_prices_are_read_as_guessed(tmp_path, name):
    rows = as_guessed(tmp_path, name, PRICES[name], "stocks").select("date, underlying, close").order("date")
    assert rows.fetchall() == [row[:3] for row in CLOSES]


def test_a_file_that_cannot_serve_is_left_out_with_its_reason(tmp_path):
    reasons = {
        "a.csv": (PROJECTED, "projected distributions"),
        "b.csv": ("secid,date,rate\n5001,2021-03-05,1.4\n", "no risk-free rate"),
        "ACME.csv": ("Date,Adj Close\n2021-03-05,97\n", "only closes are adjusted"),
        "c.csv": ("SYMBOL,SERIES,CLOSE,TOTTRDQTY,TIMESTAMP\nA,N1,990,5,05-MAR-2021\n", "no row whose SERIES is EQ"),
        "d.csv": ("symbol,expiration,strike,right,timestamp,open_interest\n", "no column was found for bid, ask"),
    }
    files = {"e.csv": vendors.THETADATA, "f.csv": "act_symbol,ex_date,to_factor,for_factor\nACME,2021-03-05,2,1\n"}
    kinds, left_out = sorted_out(tmp_path, files | {name: content for name, (content, _) in reasons.items()})
    assert [(kind.source, [file.name for file in kind.files]) for kind in kinds] == [
        ("quotes", ["e.csv"]),
        ("events", ["f.csv"]),
    ]
    assert all(reason in left_out[name] for name, (_, reason) in reasons.items())
    with pytest.raises(OptretError, match="projected distributions"):
        read(tmp_path / "a.csv", PROJECTED, "dividends")


def test_an_exports_ticker_finds_its_file_of_prices(tmp_path):
    (tmp_path / "opprcd.csv").write_text(OPPRCD)
    (tmp_path / "ACME.csv").write_text(vendors.NASDAQ)
    assert "no stock prices" not in in_process(tmp_path, "init", "*.csv")
    build(tmp_path, "stocks")
    assert query(tmp_path, "select distinct underlying from stocks").values.tolist() == [["5001"]]


def test_quotes_with_no_stock_prices_are_staged_and_the_lack_is_named(tmp_path):
    (tmp_path / "a.csv").write_text(vendors.DOLTHUB)
    assert "Mend this first. No file has stock prices" in in_process(tmp_path, "init", "a.csv")
    build(tmp_path, "quotes")
    assert query(tmp_path, "select count(*), count(delta) from quotes").values.tolist() == [[2, 0]]
