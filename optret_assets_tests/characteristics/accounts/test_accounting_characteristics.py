from dataclasses import replace
from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import pytest

from optret_assets.characteristics.accounts.steps import FAMILY, SUMMARIES
from optret_assets.characteristics.stocks import steps as stocks
from optret_assets.lake.partitions import Axis
from optret_assets.settings.sample import Characteristics
from optret_assets_tests.characteristics.accounts import account_reference, random_accounts
from optret_assets_tests.characteristics.stocks import random_stocks
from optret_assets_tests.characteristics.stocks.random_stocks import LAST, MONTH, assert_same, by_stock, trading_days
from optret_assets_tests.plans import plan_for
from optret_assets_tests.staged import Staged

FIRST = date(2016, 10, 12)
REPORTING_MONTHS = {
    "month": {"2018-06-29": "2018-06"},
    "week": {**{f"2018-06-{day:02}": "2018-05" for day in (1, 8, 15, 22)}, "2018-06-29": "2018-06"},
}


def plan_with(horizon, lag=5, last=LAST):
    plan = plan_for(FIRST, last, horizon=horizon)
    settings = plan.settings.model_copy(update={"characteristics": Characteristics(quarterly_lag_months=lag)})
    return replace(plan, project=replace(plan.project, settings=settings))


@cache
def random_tables():
    """Of 60 companies, 48 have a stock, and two of those no options. One stock has no accounts."""
    rng, days = np.random.default_rng(8), trading_days(FIRST)
    history = random_stocks.stock_history(rng, days, rng.normal(0, 0.02, len(days)), 48)
    history["shares"] /= 20
    prices, positions = random_stocks.with_options(history, plan_with("week"), ("s12", "s13"))
    return {
        "stock_history": history,
        "stocks": prices,
        "positions": positions,
        "annual_accounts": random_accounts.annual_accounts(rng, 60).query("company != 'c20'"),
        "quarterly_accounts": random_accounts.quarterly_accounts(rng, 60).query("company != 'c20'"),
    }


def build(plan, tables, threads=1):
    dates = [pd.Timestamp(period.formation_date) for period in plan.periods]
    positions = tables["positions"][tables["positions"].formation_date.isin(dates)]
    staged = Staged(plan, threads, **{**tables, "positions": positions})
    for step in (*SUMMARIES, *stocks.SUMMARIES, stocks.FAMILY.step):
        staged.build(step, *([] if step.axis is Axis.OVERALL else [MONTH]))
    return by_stock(staged.build(FAMILY.step, MONTH))


@cache
def found(horizon, lag=5):
    return build(plan_with(horizon, lag), random_tables())


@cache
def records():
    annual, quarterly = random_tables()["annual_accounts"], random_tables()["quarterly_accounts"]
    return account_reference.annual_records(annual), account_reference.quarterly_records(quarterly)


@cache
def expected(horizon, lag=5):
    days, months = trading_days(FIRST), REPORTING_MONTHS[horizon]
    return by_stock(account_reference.characteristics(random_tables(), *records(), days, months, horizon, lag))


def test_the_family_has_the_75_of_the_specification():
    assert len({entry.name for entry in FAMILY.entries}) == 75


@pytest.mark.parametrize("horizon", REPORTING_MONTHS)
@pytest.mark.parametrize("name", [entry.name for entry in FAMILY.entries])
def test_agrees_with_a_plain_calculation(name, horizon):
    assert_same(found(horizon), expected(horizon), name)


@pytest.mark.parametrize("lag", [1, 12])
def test_the_quarterly_lag_is_a_setting(lag):
    for name in ("cash", "ear", "aeavol", "ms"):
        assert_same(found("month", lag), expected("month", lag), name)
    [prices] = (source for source in FAMILY.inputs if source.table == "stock_history")
    assert len(prices.only(plan_with("week", lag), MONTH)) <= 1 - prices.span[0]


@pytest.mark.parametrize(
    ("horizon", "t", "annual_end", "fate"),
    [("month", "2018-06-29", "2017-12-31", "changed"), ("week", "2018-06-15", "2017-11-30", "deleted")],
)
def test_what_is_not_yet_public_changes_nothing(horizon, t, annual_end, fate):
    tables = dict(random_tables())
    quarters = tables["quarterly_accounts"]
    unknown = {
        "stock_history": tables["stock_history"].date > t,
        "annual_accounts": tables["annual_accounts"].datadate > annual_end,
        "quarterly_accounts": (quarters.rdq >= t) | (quarters.datadate > t),
    }
    assert (quarters.datadate[unknown["quarterly_accounts"]] < "2017-12-31").any()
    for name, is_unknown in unknown.items():
        early, late = tables[name][~is_unknown], tables[name][is_unknown]
        late = late.assign(**{column: late[column] * 1.5 for column in late.select_dtypes(float)})
        tables[name] = early if fate == "deleted" else pd.concat([early, late])
    again = build(plan_with(horizon), tables)
    pd.testing.assert_frame_equal(again.loc[:t], found(horizon).loc[:t], check_exact=True)


def test_threads_and_the_order_of_rows_change_nothing():
    tables = {name: rows.sample(frac=1, random_state=1) for name, rows in random_tables().items()}
    pd.testing.assert_frame_equal(build(plan_with("week"), tables, threads=2), found("week"), check_exact=True)


def test_without_accounts_every_value_is_missing():
    rows = build(plan_with("month"), {name: rows for name, rows in random_tables().items() if "accounts" not in name})
    assert rows.index.equals(found("month").index)
    assert rows.isna().all(axis=None)


def test_a_month_without_a_formation_date_has_no_rows():
    assert build(plan_with("month", last=date(2018, 6, 12)), random_tables()).empty


def test_a_quarter_is_usable_from_the_weekday_after_its_announcement():
    announced = {"c0": "2018-06-14", "c8": "2018-06-15", "c9": "2018-06-16", "c10": None, "c11": "2017-12-01"}
    quarters = pd.DataFrame({"company": list(announced), "rdq": pd.to_datetime(list(announced.values()))})
    quarters = quarters.assign(datadate=pd.Timestamp("2017-12-31"), ibq=1.0, cheq=1.0, atq=4.0)
    rows = build(plan_with("week"), {**random_tables(), "quarterly_accounts": quarters})
    first_used = rows.cash.dropna().reset_index().groupby("underlying").formation_date.min()
    assert first_used.dt.day.to_dict() == {"u0": 15, "u8": 22, "u9": 22}
    returns = random_tables()["stock_history"].query("security == 's9'").set_index("date").ret
    assert rows.ear["2018-06-22", "u9"] == pytest.approx(returns["2018-06-14":"2018-06-18"].sum())
