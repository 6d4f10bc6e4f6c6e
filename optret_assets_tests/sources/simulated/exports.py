"""A simulated market's files as tables."""

from dataclasses import replace
from datetime import date

import duckdb

from optret_assets.sources.simulated import MarketShape, simulate_market

# Spans the last Saturday expiry and a Good Friday, with enough stocks for splits and delistings.
SHAPE = MarketShape(
    stocks=50,
    first_month=date(2014, 1, 1),
    months=14,
    first_test_month=date(2015, 1, 1),
    min_train_periods=8,
    validation_periods=3,
)
SMALL = replace(SHAPE, stocks=3, months=3)
SP500, VIX = 108105, 117801
PLAIN = ("dsf_v2", "opcrsphist", "ccmxpf_lnkhist", "funda", "fundq", "factors_daily", "s34", "statsum_epsus", "zerocd")


def write(folder, shape=SHAPE, seed=5, premium="strong", noise=0.0, borrow_fees=True, **options):
    """Simulate, and return a connection that reads the files. `quotes` and `stocks` leave out the indices."""
    simulate_market(folder, shape, seed=seed, premium=premium, noise=noise, borrow_fees=borrow_fees, **options)
    db = duckdb.connect(config={"threads": 1})
    db.sql(f"""
        create view opprcd as
        select *, (best_bid + best_offer) / 2 as mid, strike_price / 1000 as strike
        from '{folder}/source/opprcd*.parquet';
        create table secprd as
        select * replace (strptime(date::varchar, '%Y%m%d')::date as date) from '{folder}/source/secprd.csv';
        create table quotes as from opprcd where secid != {SP500};
        create view stocks as from secprd where secid not in ({SP500}, {VIX});
        create table distributions as
        select *, strptime(ex_date::varchar, '%Y%m%d')::date as date from '{folder}/source/distrd.csv';
        create view vsurfd as from '{folder}/source/vsurfd*.parquet';
        create view truth as from '{folder}/truth.parquet';
    """)
    for name in (*PLAIN, "borrow_fees"):
        db.sql(f"create view {name} as from '{folder}/source/{name}.parquet'")
    return db


def row(db, query):
    (only,) = rows(db, query)
    return only


def rows(db, query):
    return db.sql(query).fetchall()
