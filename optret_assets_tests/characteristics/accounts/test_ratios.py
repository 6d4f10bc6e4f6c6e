"""Worked cases of one company's records."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from optret_assets.characteristics.accounts.summaries import ANNUAL_RATIOS, QUARTERLY_RATIOS
from optret_assets_tests.plans import plan_for
from optret_assets_tests.staged import Staged

NAN = np.nan


def ratios(step, ends, **items):
    rows = pd.DataFrame({"company": "c", "datadate": pd.to_datetime(ends), **items})
    return Staged(plan_for(date(2018, 1, 2), date(2018, 1, 31)), **{step.inputs[0].table: rows}).build(step)


def annual(ends, **items):
    return ratios(ANNUAL_RATIOS, ends, **{"at": 100.0, "prcc_f": 10.0, "ni": 1.0, **items})


def near(*values):
    return pytest.approx(list(values), nan_ok=True)


def test_the_year_before_is_found_by_date():
    # A year of 53 weeks, a gap, a change of fiscal year, and a record too incomplete to count.
    ends = ["2009-12-26", "2011-01-01", "2012-12-31", "2013-06-30", "2013-12-31", "2014-12-31", "2015-12-31"]
    rows = annual(ends, at=[100, 110, 200, 300, 260, 400, 500], ni=[1, 1, 1, 1, 1, None, 1])
    assert rows.agr.tolist() == near(NAN, 0.1, NAN, NAN, 0.3, NAN)
    assert rows.age.tolist() == [1, 2, 3, 4, 5, 6]
    assert rows[["divi", "divo", "hire", "ps", "rd"]].isna().eq(rows.agr.isna(), axis=0).all(axis=None)


def test_the_slips_of_the_original_program_are_mended():
    balances = dict.fromkeys(("che", "lct", "dlc", "txp"), 5.0)
    rows = annual(
        ["2015-12-31", "2016-12-31", "2017-12-31"],
        **{"at": [50, 100, 100], "xrd": [1, 10, 11], "act": [20, 20, 27], "dp": 3.0, **balances},
        **{"revt": 90.0, "cogs": 40.0, "xsga": 20.0, "ceq": 60.0},
    ).iloc[-1]
    assert (rows.rd, rows.operprof, rows.acc) == (1, 0.5, 0.04)


@pytest.mark.parametrize(
    ("end", "cpi"), [("2017-06-30", 240.0), ("2017-07-31", 245.1), ("2022-12-31", 292.7), ("2040-12-31", 321.9)]
)
def test_organization_capital_uses_the_last_price_index_published(end, cpi):
    # The record before has no SG&A, so the stock starts afresh.
    rows = annual([pd.Timestamp(end) - pd.DateOffset(years=1), end], xsga=[None, 50])
    assert rows.orgcap.tolist() == near(NAN, 50 / cpi / 0.25 / 100)


def test_the_tax_rate_is_that_of_the_fiscal_year():
    rows = annual(["1992-12-31", "1993-12-31", "2018-05-31", "2018-12-31"], txt=12.0, txdi=2.0, ib=20.0)
    assert rows.tax_to_book.tolist() == near(0.5 / 0.34, 0.5 / 0.35, 0.5 / 0.35, 0.5 / 0.21)


def test_zero_earnings_divide_by_a_cent():
    assert annual(["2017-12-31"], ib=0.0, oancf=2.0).pctacc.item() == -200


def test_a_quarter_published_late_does_not_enter_the_next():
    ends = ["2017-03-31", "2017-06-30", "2017-09-30", "2017-12-31"]
    rdq = pd.to_datetime([None, "2018-01-15", "2017-10-20", "2018-01-25"])
    rows = ratios(QUARTERLY_RATIOS, ends, rdq=rdq, ibq=[1, 2, 3, 4], atq=[10, 40, 50, 60])
    assert rows.roaq.tolist() == near(0.2, NAN, 0.08)
    assert rows.nincr.tolist() == near(1, NAN, 1)


def test_the_run_of_increases_stops_at_eight_and_volatility_needs_17_quarters():
    ends = pd.date_range("2012-03-31", periods=18, freq="QE")
    rows = ratios(QUARTERLY_RATIOS, ends, rdq=ends + pd.Timedelta(days=30), ibq=[*range(17), 16], atq=10.0)
    assert rows.nincr.tolist() == near(NAN, *range(1, 8), *[8] * 9, 0)
    assert rows.roavol[:17].tolist() == near(*[NAN] * 16, np.std(np.arange(16) / 10, ddof=1))
