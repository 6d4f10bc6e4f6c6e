"""Volume that a file repeats from the last day on which a contract traded."""

from datetime import date

import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets.market.calendar import NYSE
from optret_assets.sources.fields import QUOTES as SOURCE
from optret_assets.sources.raw import scanned_rows
from optret_assets_tests import retail
from optret_assets_tests.harness import build, plan_of, query
from optret_assets_tests.sources import vendors
from optret_assets_tests.sources.vendors import DB, read

QUOTES = retail.chain(retail.closes()[-11:])
LAST = retail.DAYS[-1]
DAY_BEFORE = QUOTES.date.map(lambda day: NYSE.last_trading_day(day, 1))


def test_a_last_trade_counts_for_its_day_in_new_york(tmp_path):
    thursday = date(2021, 3, 4)
    days = {
        "2021-03-04 20:59:00+00:00": thursday,
        "2021-03-05T01:10:00Z": thursday,
        "2021-03-05 05:30:00+09:00": thursday,
        "2021-03-04T15:30:00": thursday,
        "2021-03-04 3:30PM EST": thursday,
        "1614906600": thursday,
        "1614906600000": thursday,
        "20210304": thursday,
        "4.05": None,
        "15:59 ET": None,
        "": None,
    }
    lines = [f"2021-03-05,A,2021-04-16,C,{strike},1,2,{cell}" for strike, cell in enumerate(days)]
    rows = read(tmp_path / "a.csv", "\n".join(["date,underlying,expiry,is_call,strike,bid,ask,Last Trade", *lines]))
    assert [day for (day,) in rows.order("strike").select("last_trade_date").fetchall()] == list(days.values())


def test_yahoos_layout_has_the_last_trade(tmp_path):
    rows = read(tmp_path / "2021-03-05/ACME.csv", vendors.YFINANCE).filter("is_call")
    assert rows.select("last_trade_date").fetchall() == [(date(2021, 3, 3),)]


def test_volume_counts_only_on_the_day_of_the_last_trade(tmp_path):
    """The 90s last traded a week before the last day, the 95s a day later, and of the 100s nothing is known."""
    last_trades = {90: date(2021, 3, 12), 95: date(2021, 3, 15), 100: None}
    traded = [
        day if strike not in last_trades else last_trades[strike] and min(day, last_trades[strike])
        for day, strike in zip(QUOTES.date, QUOTES.strike, strict=True)
    ]
    build(retail.write(tmp_path, QUOTES.assign(last_trade_time=traded)), "filter_verdicts")
    found = query(tmp_path, f"from filter_verdicts where formation_date = '{LAST}' and is_call order by strike")
    assert found.volume.tolist() == [0, 0, 5, 5, 5]
    assert found.week_volume.tolist() == [0, 5, 25, 25, 25]
    assert found.dropped_by.eq("volume").tolist() == [True, False, False, False, False]


def test_snapshots_that_were_saved_before_the_open_are_refused(tmp_path):
    retail.write(tmp_path, QUOTES.assign(lastTradeDate=DAY_BEFORE))
    with pytest.raises(OptretError, match=r"before the day's open.*ACME on 11 days, first on 2021-03-05 in quotes.csv"):
        build(tmp_path, "quotes")


def test_a_quiet_stock_or_a_quiet_day_is_not_taken_for_an_early_snapshot(tmp_path):
    busy = QUOTES.assign(lastTradeDate=QUOTES.date.where(QUOTES.date != LAST, DAY_BEFORE))
    build(
        retail.write(tmp_path, pd.concat([busy, QUOTES.assign(underlying="ZZZ", lastTradeDate=DAY_BEFORE)])), "quotes"
    )
    found = query(tmp_path, "select underlying, count(distinct date) from quotes where volume > 0 group by all")
    assert found.values.tolist() == [["ACME", 10]]


def test_rows_that_were_scanned_without_a_field_still_open(tmp_path):
    plan = plan_of(retail.write(tmp_path, QUOTES))
    for path in (tmp_path / "lake/raw").glob("*/*/*.parquet"):
        pd.read_parquet(path, partitioning=None).drop(columns="last_trade_date").to_parquet(path)
    rows = scanned_rows(DB, plan.project.lake, SOURCE, [(entry, "2021-03") for entry in plan.manifest.of("quotes")])
    assert rows.aggregate("count(*), count(last_trade_date)").fetchall() == [(len(QUOTES), 0)]
