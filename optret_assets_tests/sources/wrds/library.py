"""The simulated market, with the stocks that test the universe, as exported files and as WRDS's database."""

import io
from datetime import date

import duckdb
from pyarrow import csv

from optret_assets.sources.simulated import MarketShape, simulate_market

SHAPE = MarketShape(
    stocks=9,
    first_month=date(2014, 11, 1),
    months=5,
    first_test_month=date(2015, 3, 1),
    min_train_periods=2,
    validation_periods=1,
)
MONTHS = ["2014-11", "2014-12", "2015-01", "2015-02", "2015-03"]
FUND, UNLINKED, LEAVER, ENTRANT, DELISTED, ORDINARY = range(100001, 100007)
WITHOUT_OPTIONS = 77777
SP500, VIX = 108105, 117801

LIBRARIES = {
    **dict.fromkeys(["opprcd", "secprd", "vsurfd", "distrd", "zerocd"], "optionm"),
    **{"dsf_v2": "crsp", "ccmxpf_lnkhist": "crsp", "opcrsphist": "wrdsapps_link_crsp_optionm"},
    **{"funda": "comp", "fundq": "comp", "factors_daily": "ff", "s34": "tfn", "statsum_epsus": "ibes"},
}
YEARLY = ("opprcd", "secprd", "vsurfd")
INTEGERS = {"permno", "siccd", "fyear", "fyearq", "fqtr", "sich"}
CODES = {"distr_type", "cancel_flag", "naicsh"}


def permno(secid):
    return secid - 90000


EDITS = f"""
update dsf_v2 set securitytype = 'FUND' where permno = {permno(FUND)};
update opcrsphist set permno = null, score = 6 where secid = {UNLINKED};
update dsf_v2 set usincflg = 'N' where permno = {permno(LEAVER)} and dlycaldt > '2014-12-31';
update dsf_v2 set sharetype = 'AD' where permno = {permno(ENTRANT)} and dlycaldt < '2015-02-10';
insert into dsf_v2 select * replace ({WITHOUT_OPTIONS} as permno) from dsf_v2 where permno = {permno(ORDINARY)};

delete from opprcd where secid = {DELISTED} and date > '2015-01-14';
delete from secprd where secid = {DELISTED} and date > '2015-01-14';
delete from vsurfd where secid = {DELISTED} and date > '2015-01-14';
delete from dsf_v2 where permno = {permno(DELISTED)} and dlycaldt > '2015-01-15';
update dsf_v2 set dlydelflg = 'Y', tradingstatusflg = 'D', primaryexch = 'X', dlyret = -0.3, dlyprc = null
    where permno = {permno(DELISTED)} and dlycaldt = '2015-01-15';
update opcrsphist set edate = '2015-01-14' where secid = {DELISTED};

insert into opprcd select * replace ('C' as cp_flag, -delta as delta, optionid + 10^9 as optionid)
    from opprcd where secid = {SP500};
insert into opprcd select * replace (exdate + 364 as exdate, optionid + 2 * 10^9 as optionid)
    from opprcd where secid = {SP500};
insert into vsurfd select * replace (75 as delta) from vsurfd where delta = 25;
insert into funda select * replace ('SUMM_STD' as datafmt, 1 as "at") from funda;
insert into s34 select * replace (rdate + 90 as fdate) from s34;
insert into statsum_epsus select * replace ('2' as fpi, 99 as numest) from statsum_epsus;
"""


def export(folder):
    """Write the tables to `folder/export`, and return a database of them."""
    simulate_market(folder, SHAPE, seed=5, premium="strong", noise=1.0)
    db = duckdb.connect()
    for name in LIBRARIES:
        files = sorted((folder / "source").glob(f"{name}*"))
        rows = db.read_csv(files) if files[0].suffix == ".csv" else db.read_parquet(list(map(str, files)))
        numbered = [column for column in rows.columns if column.endswith("date") and files[0].suffix == ".csv"]
        dated = ", ".join(f"strptime({column}::varchar, '%Y%m%d')::date as {column}" for column in numbered)
        rows.select(f"* replace ({dated})" if dated else "*").to_table(name)
    db.execute(EDITS)
    (folder / "export").mkdir()
    for name in LIBRARIES:
        db.table(name).to_parquet(str(folder / "export" / f"{name}.parquet"))
    return db


def load(connection, db):
    """As at WRDS, a library holds views of a product's tables, and a licence is the use of the product's schema."""
    for library in set(LIBRARIES.values()):
        connection.execute(f"create schema {library}; create schema {library}_all")
    for name, library in LIBRARIES.items():
        rows = db.table(name)
        columns = ", ".join(
            f'"{c}" {_server_type(name, c, str(t))}' for c, t in zip(rows.columns, rows.types, strict=True)
        )
        years = {f"{name}{year}": rows.filter(f"year(date) = {year}") for year in (2014, 2015, 2016) if name in YEARLY}
        for table, part in (years or {name: rows}).items():
            connection.execute(f"create table {library}_all.{table} ({columns})")
            connection.execute(f"create view {library}.{table} with (security_invoker) as table {library}_all.{table}")
            text = io.BytesIO()
            csv.write_csv(part.to_arrow_table(), text)
            with connection.cursor().copy(f"copy {library}_all.{table} from stdin (format csv, header)") as copy:
                copy.write(text.getvalue())
    for library in set(LIBRARIES.values()):
        connection.execute(f"grant usage on schema {library}, {library}_all to public")
        connection.execute(f"grant select on all tables in schema {library}, {library}_all to public")


def _server_type(table, column, kind):
    if kind == "DATE":
        return "date"
    if kind == "VARCHAR" or column in CODES:
        return "varchar"
    if column in INTEGERS or (table, column) == ("dsf_v2", "shrout"):
        return "integer"
    return "numeric" if table in ("dsf_v2", "funda", "fundq", "factors_daily") else "double precision"
