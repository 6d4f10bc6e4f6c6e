"""One month of scanned rows, made into a staged table."""

from datetime import date

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.code import digest
from optret_assets.lake.database import count_rows, read_parquet
from optret_assets.lake.table import quote
from optret_assets.lake.task import Task
from optret_assets.months import first_day, last_day, shift
from optret_assets.plan import Axis, Plan
from optret_assets.sample.calendar import last_trading_day, third_friday, trading_days, trading_days_between
from optret_assets.sources import fields
from optret_assets.sources.implied import implied_greeks_in_sql
from optret_assets.sources.reader import raw_columns


def scanned_files(task: Task) -> DuckDBPyRelation:
    """The manifest as a table."""
    open_days = {day.isoformat() for day in trading_days()}
    rows = pd.DataFrame(
        {
            "source": entry.source,
            "file": entry.file,
            "layout": entry.layout,
            "month": month,
            "row_count": part.rows,
            "closed_day_rows": sum(
                count for day, count in part.rows_by_day.items() if entry.source != "dividends" and day not in open_days
            ),
            "row_hash": digest(part.row_hashes),
        }
        for entry in task.plan.manifest.entries
        for month, part in entry.months.items()
    )
    task.notes["files"] = len(task.plan.manifest.entries)
    task.notes["months"] = " to ".join(task.plan.span)
    return task.db.from_df(rows)


def stage_quotes(task: Task) -> DuckDBPyRelation:
    """Drop closed days and repeats, name each contract, and compute the Greeks that are not the vendor's."""
    _provide_raw(task, fields.QUOTES, [task.partition])
    _provide_trading_days(task)
    _provide_expiries(task)
    task.define("sources/incoming_quotes")
    task.sql("sources/distinct_quotes").to_table("distinct_quotes")
    incoming = count_rows(task.db, "incoming_quotes")
    task.notes["rows dropped: exchange closed"] = count_rows(task.db, "raw_quotes") - incoming
    task.notes["rows dropped: repeated"] = incoming - count_rows(task.db, "distinct_quotes")
    if task.db.sql("select 1 from distinct_quotes where not vendor_greeks limit 1").fetchall():
        with implied_greeks_in_sql(task.db):
            task.sql("sources/computed_greeks").to_table("solved_quotes")
        return task.db.table("solved_quotes")
    return task.db.table("distinct_quotes").select("* exclude (vendor_greeks)")


def stage_stocks(task: Task) -> DuckDBPyRelation:
    """Prices from the stock source if there is one, else from the quotes."""
    has_source = task.plan.stock_source == "stocks"
    _provide_raw(task, fields.STOCKS if has_source else fields.QUOTES, [task.partition])
    _provide_trading_days(task)
    task.sql("sources/stock_files" if has_source else "sources/stock_spots").create_view("incoming_stocks")
    return task.sql("sources/stocks")


def stage_dividends(task: Task) -> DuckDBPyRelation:
    """The distributions that were paid: no projections, cancellations or splits."""
    _provide_raw(task, fields.DIVIDENDS, dividend_months(task.plan, task.partition))
    task.define("sources/incoming_dividends")
    return task.sql("sources/dividends")


def stage_rates(task: Task) -> DuckDBPyRelation:
    """The constant rate, on every trading day."""
    _provide_trading_days(task)
    return task.sql("sources/rates", rate=task.plan.settings.sources.rates.constant)


def dividend_months(plan: Plan, month: str) -> list[str]:
    """The first partition also takes what was declared before it, since that may go ex after it."""
    back = fields.NOTICE_MONTHS if month == plan.partitions(Axis.MONTHS)[0] else 0
    return [shift(month, -months) for months in range(back + 1)]


def _provide_raw(task: Task, source: fields.Source, months: list[str]) -> None:
    """Make `raw_<source>` a view. A batch may still hold the old rows of a file that has since changed."""
    lake = task.plan.project.lake
    entries = [(entry, month) for month in months for entry in task.plan.manifest.holding(source.name, month)]
    columns = raw_columns(source) | {"file": "varchar", "known_date": "date"}
    nothing = ", ".join(f"cast(null as {kind}) as {quote(name)}" for name, kind in columns.items())
    rows = task.db.sql(f"select {nothing} limit 0")
    current: dict[tuple[str, str], list[str]] = {}
    for entry, month in entries:
        current.setdefault((entry.batch, month), []).append(entry.file)
    parts = {key: sorted((lake / "raw" / key[0] / f"month={key[1]}").glob("*.parquet")) for key in current}
    if not all(parts.values()):
        raise OptretError(f"Scanned rows are missing from {lake / 'raw'}.", "Delete that folder and run again.")
    if entries:
        live = [(str(path), file) for key, files in current.items() for path in parts[key] for file in files]
        task.provide("live", pa.table(list(zip(*live, strict=True)), names=["filename", "file"]))
        paths = [path for paths in parts.values() for path in paths]
        scanned = read_parquet(task.db, paths, filename=True)
        rows = scanned.join(task.db.table("live"), "filename, file", how="semi").select(*map(quote, columns))
    rows.create_view(f"raw_{source.name}")


def _provide_trading_days(task: Task) -> None:
    days = trading_days_between(first_day(task.partition), last_day(task.partition))
    task.provide("trading_days", pa.table({"date": pa.array(days, pa.date32())}))


def _provide_expiries(task: Task) -> None:
    """Map each listed expiry, which may be a Saturday or a holiday, to its last trading day."""
    listed: list[date] = [day for (day,) in task.db.sql("select distinct expiry from raw_quotes").fetchall()]
    last = [last_trading_day(day) for day in listed]
    is_monthly = [day == last_trading_day(third_friday(day.year, day.month)) for day in last]
    schema = pa.schema({"listed": pa.date32(), "expiry": pa.date32(), "is_monthly": pa.bool_()})
    task.provide("expiries", pa.table([listed, last, is_monthly], schema=schema))
