"""CRSP's delisting rows in [sources.stocks]. The headers are CRSP's, and the numbers are invented."""

from datetime import date

import pandas as pd
import pytest

from optret_assets_tests import retail
from optret_assets_tests.harness import build, plan_of, query

DAYS = [day for day in retail.DAYS if day <= date(2021, 3, 5)]
LAST, GONE = date(2021, 2, 26), date(2021, 3, 1)
NEW = {"PERMNO": 1, "Ticker": "ACME", "DlyCalDt": None, "DlyDelFlg": "N", "DlyPrc": 100, "DlyPrcFlg": "TR", "DlyRet": 0}
NEW |= {"DlyOrdDivAmt": 0, "DlyNonOrdDivAmt": 0}
PAID = {"Ticker": None, "DlyDelFlg": "Y", "DlyPrc": 0, "DlyPrcFlg": "DA", "DlyRet": 0.25, "DlyNonOrdDivAmt": 125}
OLD = {"PERMNO": 1, "TICKER": "ACME", "date": None, "PRC": 100, "RET": 0, "DLRET": None}


def market(folder, usual, delistings, without=()):
    """A stock for each delisting row, whose last price is February's last, and ZED, which goes on."""
    day, ticker = ("DlyCalDt", "Ticker") if "DlyCalDt" in usual else ("date", "TICKER")
    rows = [usual | {"PERMNO": 99, ticker: "ZED", day: one} for one in DAYS]
    quotes = [retail.chain(pd.Series(100.0, DAYS), "ZED")]
    for permno, (name, delisting) in enumerate(delistings.items()):
        own = usual | {"PERMNO": permno, ticker: name}
        rows += [own | {day: one} for one in DAYS if one <= LAST] + [own | {day: GONE} | delisting]
        quotes.append(quotes[0][quotes[0].date <= LAST].assign(underlying=name))
    return retail.write(folder, pd.concat(quotes), stocks=pd.DataFrame(rows).drop(columns=list(without)))


def delisting_values(folder):
    build(folder, "stocks")
    return dict(query(folder, "select underlying, delisting_value from stocks where delisting_value >= 0").values)


def test_a_takeover_on_a_months_first_day_exits_at_the_payout(tmp_path):
    build(market(tmp_path, NEW, {"ACME": PAID}), "option_returns")
    [row] = query(
        tmp_path,
        f"""from option_returns join positions using (formation_date, contract_id)
        where formation_date = '{LAST}' and contract_id = 'ACME210416C00100000'""",
    ).itertuples()
    assert (row.exit_reason, row.exit_date.date()) == ("delisted", GONE)
    assert row.gain == pytest.approx(25 - row.mid - row.delta * 25)
    assert "ACME" in plan_of(tmp_path).manifest.roster.gone


@pytest.mark.parametrize("without", [(), ("DlyDelFlg",)])
def test_each_kind_of_delisting_row_in_the_new_format(tmp_path, without):
    delistings = {
        "PAID": PAID,
        "NAMED": PAID | {"Ticker": "NAMED", "DlyRet": -0.4},
        "BUST": PAID | {"DlyRet": -1},
        "OTC": PAID | {"DlyPrc": 7, "DlyPrcFlg": "DP", "DlyRet": -0.93},
        "LOST": PAID | {"DlyPrcFlg": "DM", "DlyRet": None},
    }
    found = delisting_values(market(tmp_path, NEW, delistings, without))
    assert found == pytest.approx({"PAID": 125, "NAMED": 60, "BUST": 0, "OTC": 7})


def test_the_old_format_has_the_return_beside_the_last_price_or_after_it(tmp_path):
    delistings = {
        "BESIDE": {"PRC": -80, "DLRET": 0.1},
        "AFTER": {"PRC": None, "RET": None, "DLRET": 0.3},
        "LOST": {"PRC": None, "RET": None, "DLRET": -55},
    }
    assert delisting_values(market(tmp_path, OLD, delistings)) == pytest.approx({"BESIDE": 88, "AFTER": 130})


def test_a_ticker_that_passes_to_a_successor_goes_on(tmp_path):
    market(tmp_path, NEW, {"ACME": PAID})
    with (tmp_path / "ACME.csv").open("a") as file:
        file.write(f"2,ACME,{GONE},N,101,TR,,0,0\n")
    assert "ACME" not in delisting_values(tmp_path)
    assert "ACME" not in plan_of(tmp_path).manifest.roster.gone
