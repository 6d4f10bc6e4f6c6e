"""The dividends that the Greeks allow for before they are declared."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from optret_assets.lake.code import read_sql
from optret_assets.lake.database import connect
from optret_assets.settings.operations import Compute
from optret_assets_tests import retail
from optret_assets_tests.harness import build, edit, query
from optret_assets_tests.retail import DAYS, EVENT, VOLATILITY, after_split, chain, closes

TODAY = date(2021, 3, 1)


@pytest.fixture(scope="module")
def db():
    return connect(Compute().machine)


def coming(db, *payments, splits=(), known_for=9999):
    """Each payment is the days from today to its ex-date, its amount, and perhaps the days to its declaration."""
    rows = [(days, amount, notice[0] if notice else days) for days, amount, *notice in payments]
    db.register("given", pd.DataFrame(rows, columns=["ex", "amount", "known"]))
    db.register("ratios", pd.DataFrame([*splits, (9999, 1.0)], columns=["day", "ratio"]))
    db.execute(f"""
        create or replace view valued_days as select 'A' as underlying, date '{TODAY}' as date, 100 as close;
        create or replace view dividend_reach as
        select date_trunc('month', date) as month, date - {known_for} as known_since from valued_days;
        create or replace view splits as select underlying, date + day::int as date, ratio from valued_days, ratios;
        create or replace view dividends as
        select underlying, date + ex::int as ex_date, date + known::int as known_date, amount, 'regular' as kind
        from valued_days, given
    """)
    rows = db.sql(read_sql("sources/coming_dividends"))
    return rows.filter("days <= 365").select("days, amount").order("days").fetchall()


QUARTERLY = [(-350, 0.4), (-245, 0.4), (-154, 0.4), (-63, 0.5)]


def test_a_payment_that_was_declared_before_the_months_reach_is_not_read(db):
    assert coming(db, *QUARTERLY, known_for=300) == coming(db, *QUARTERLY[1:]) != coming(db, *QUARTERLY)


@pytest.mark.parametrize(
    ("payments", "expected"),
    [
        pytest.param(QUARTERLY, [(14, 0.5), (119, 0.5), (210, 0.5), (301, 0.5)], id="on last year's days"),
        pytest.param(QUARTERLY[2:], [(28, 0.5), (119, 0.5), (210, 0.5), (301, 0.5)], id="evenly, under a year"),
        pytest.param([*QUARTERLY, (20, 0.6, -5)], [(20, 0.6), (119, 0.6), (210, 0.6), (301, 0.6)], id="declared"),
        pytest.param([*QUARTERLY, (20, 0.6, 1)], [(14, 0.5), (119, 0.5), (210, 0.5), (301, 0.5)], id="declared later"),
        pytest.param([*QUARTERLY, (-30, 9)], [(14, 0.5), (119, 0.5), (210, 0.5), (301, 0.5)], id="an unmarked special"),
        pytest.param([(-300, 1), (-120, 2)], [(64, 1), (244, 2)], id="interim and final"),
        pytest.param([(-179, 1), (-60, 2)], [(185, 1), (304, 2)], id="April and August"),
        pytest.param([(-100, 2)], [(264, 2)], id="a lone payment"),
        pytest.param([(-191, 1), (-100, 1)], [(1, 1), (82, 1), (173, 1), (264, 1), (355, 1)], id="nine days late"),
        pytest.param([(-211, 1), (-120, 1)], [], id="stopped"),
        pytest.param([(-100, 40)], [], id="a liquidation"),
        pytest.param([(-70, 0.1), (-40, 0.1), (-10, 0.1)], [(round(364 * n / 12) - 10, 0.1) for n in range(1, 13)]),
    ],
)
def test_the_schedule(db, payments, expected):
    assert coming(db, *payments) == expected


def test_only_a_split_that_has_happened_divides_the_amount(db):
    assert coming(db, (-100, 2), splits=[(-200, 3.0), (-50, 4.0), (5, 10.0)]) == [(264, 0.5)]


@pytest.mark.parametrize("is_cumulative", [False, True])
def test_an_undeclared_payers_puts_have_their_true_volatility_across_a_split(tmp_path, is_cumulative):
    """The puts are priced on the stock less the 1.20 that will go ex on 14 April, two days before they expire."""
    quotes = after_split(
        chain(closes(), "BRK.B", lambda spot: [95, 110]).query("not is_call").eval("spot = spot + 1.2")
    )
    paid = [date(2021, 4, 14) - timedelta(days=91 * n) for n in (1, 2, 3)]
    sources = {"dividends": pd.DataFrame({"underlying": "BRKB", "ex_date": paid, "amount": 1.2})}
    if is_cumulative:
        stocks = quotes[["date", "spot"]].drop_duplicates().rename(columns={"spot": "close"})
        sources["stocks"] = stocks.assign(ticker="brk-b", split_factor=1 + (np.array(DAYS) >= EVENT))
    else:
        sources["events"] = f"date,underlying,split\n{EVENT},BRK/B,2\n"
    edit(retail.write(tmp_path, quotes, **sources) / "optret.toml", '"vendor"', '"computed"')
    build(tmp_path, "quotes")
    assert list(query(tmp_path, "from quotes").iv) == pytest.approx([VOLATILITY] * 2 * len(DAYS), abs=0.004)
