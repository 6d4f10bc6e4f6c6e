"""Every characteristic from option quotes, through the real SQL, against the loops of reference.py."""

from datetime import date

import pandas as pd
import pytest

from optret_assets.characteristics.options import steps
from optret_assets.sample.steps import UNDECLARED_SPLITS
from optret_assets_tests.characteristics.options import market
from optret_assets_tests.characteristics.options.reference import Reference
from optret_assets_tests.staged import Staged

MONTHS = {"month": ["2021-02"], "week": ["2021-02", "2021-03"]}
RECENT = ("2020-12", "2021-01", "2021-02", "2021-03")


def periods(horizon):
    plan = market.plan(horizon)
    return {period.formation_date: period for month in MONTHS[horizon] for period in plan.formed_in(month)}


@pytest.fixture(scope="module")
def frames():
    frames = market.market(seed=5)
    return frames | {"positions": market.positions(frames, list(periods("week")))}


@pytest.fixture(scope="module")
def reference(frames):
    return Reference(frames)


@pytest.fixture(scope="module")
def staged(frames):
    staged = Staged(market.plan("week"), **frames)
    staged.build(UNDECLARED_SPLITS, *RECENT)
    staged.build(steps.OPTION_ACTIVITY, *RECENT)
    staged.build(steps.BUCKET_DAYS)
    return staged


@pytest.fixture(params=MONTHS)
def horizon(request, staged, frames):
    staged.plan = market.plan(request.param)
    held = frames["positions"][frames["positions"].formation_date.isin(periods(request.param))]
    staged.db.register("held", held)
    staged.db.execute("create or replace table stored.positions as select * from held")
    return request.param


def compare(staged, horizon, family, expected):
    """`expected` maps each row's key to its values."""
    found = staged.build(family.step, *MONTHS[horizon])
    found = found.assign(formation_date=found.formation_date.dt.date).set_index(list(family.step.table.key))
    expected = pd.DataFrame.from_dict(expected, orient="index").rename_axis(found.index.names).sort_index()
    names = [entry.name for entry in family.entries]
    assert set(expected.columns) - {"bucket"} == set(names)
    assert (found[names].count() >= 3).all()
    for name in names:
        # The tolerance scales with the column: some are of the order of 1e-6.
        noise = 1e-11 * found[name].abs().max()
        pd.testing.assert_series_equal(found[name], expected[name].astype(float), rtol=1e-8, atol=noise)
    return found, expected


def held(frames, horizon):
    return frames["positions"][frames["positions"].formation_date.isin(periods(horizon))]


def test_contracts(staged, horizon, frames, reference):
    due = {day: period.due_date for day, period in periods(horizon).items()}
    expected = {
        (row.formation_date, row.contract_id): reference.of_contract(row, due[row.formation_date])
        for row in held(frames, horizon).itertuples()
    }
    found, expected = compare(staged, horizon, steps.CONTRACT_FAMILY, expected)
    assert found.bucket.fillna("").tolist() == expected.bucket.fillna("").tolist()
    assert found.bucket.nunique() == 10


def test_buckets(staged, horizon, frames, reference):
    stocks = set(zip(held(frames, horizon).formation_date, held(frames, horizon).underlying, strict=True))
    keys = {(day, name, bucket) for day, name in stocks for bucket in reference.members(name, day).values() if bucket}
    found, _ = compare(staged, horizon, steps.BUCKET_FAMILY, {key: reference.of_bucket(horizon, *key) for key in keys})
    # The market must keep reaching both sides of each rule.
    assert set(found.roll.dropna() > 0) == set(found.pfht.dropna() > 0) == {True, False}
    assert found[["stdamihud", "gammaps", "oistock", "iv_rank"]].isna().any().all()


def test_underlyings(staged, horizon, frames, reference):
    stocks = set(zip(held(frames, horizon).formation_date, held(frames, horizon).underlying, strict=True))
    expected = {key: reference.of_underlying(horizon, *key) for key in stocks}
    compare(staged, horizon, steps.UNDERLYING_FAMILY, expected)


def test_an_index_is_in_no_summary(staged):
    for summary in steps.SUMMARIES:
        names = {name for (name,) in staged.db.sql(f"select underlying from stored.{summary.name}").fetchall()}
        assert names == set(market.LISTED) - {"SPX"}


def up_to(frames, horizon, day, threads):
    """The tables as of one formation date, from the last four months of data."""
    staged = Staged(market.plan(horizon, first=date(2020, 12, 1)), threads, **frames)
    staged.build(UNDECLARED_SPLITS, "2021-01", "2021-02")
    tables = {summary.name: staged.build(summary, "2021-01", "2021-02") for summary in steps.SUMMARIES}
    tables |= {family.name: staged.build(family.step, "2021-02") for family in steps.FAMILIES}
    return {name: rows[rows.iloc[:, 0] <= pd.Timestamp(day)].reset_index(drop=True) for name, rows in tables.items()}


@pytest.mark.parametrize(("period", "day"), [("week", date(2021, 2, 12)), ("month", date(2021, 2, 26))])
def test_later_data_row_order_and_threads_change_no_bit(frames, period, day):
    frames = frames | {"positions": held(frames, period)}
    cut = {}
    for name, rows in frames.items():
        dated = next(column for column in ("formation_date", "date", "known_date") if column in rows)
        cut[name] = rows[rows[dated] <= day].sample(frac=1, random_state=1)
    whole, then = up_to(frames, period, day, threads=1), up_to(cut, period, day, threads=2)
    for name, rows in whole.items():
        assert len(rows) > 0
        pd.testing.assert_frame_equal(rows, then[name], check_exact=True, obj=name)
