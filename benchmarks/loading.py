"""Scanning retail CSV within half a gigabyte: 10,000 small files, and one file of twice that size.

The baseline is what a user would write: pandas reads the files, parses the dates and writes a folder per month.
"""

import shutil
from datetime import date
from pathlib import Path

import duckdb
import pandas as pd

from benchmarks.measuring import Cost, Result, in_fresh_process, measured, report_progress
from optret_assets.market.calendar import NYSE
from optret_assets.project import ProjectFolder
from optret_assets.sources.scan import scan

DAYS = NYSE.between(date(2019, 1, 2), date(2020, 12, 31))[:500]
SETTINGS = '[sources.quotes]\nfiles = "chains"\n[sources.rates]\nconstant = 0.02\n[compute]\nmemory_gb = 0.5\n'
# In the layout of historicaloptiondata.com, with 200 contracts for each stock and day.
CHAINS = """
    select
        'S' || chr((65 + stock % 26)::int) || chr((65 + stock // 26)::int) as underlying,
        100.25 as underlying_last, '*' as exchange,
        underlying || '210115' || upper(type[1]) || printf('%08d', strike * 1000) as optionroot, '' as optionext,
        type, '01/15/2021' as expiration, strftime(day, '%m/%d/%Y') as quotedate, strike, 0 as last,
        round(greatest(if(type = 'call', 100 - strike, strike - 100), 0) + 2 + hash(day, strike) % 99 / 100, 2) as bid,
        round(bid + 0.5, 2) as ask, hash(day, strike) % 50 as volume, 1000 as openinterest,
        0.3 as impliedvol, 0.5 as delta, 0.02 as gamma, -5.5 as theta, 12.5 as vega, '' as optionalias,
        day as file_day, stock as file_stock
    from (select unnest($days) as day), range($stocks) as s(stock), range(50, 150) as k(strike),
        (values ('call'), ('put')) as t(type)
"""


def many_files(scratch: Path) -> Result:
    """Two million quotes."""
    return _compare(scratch / "many_files", stocks=20, layout=", partition_by (file_stock, file_day)")


def large_file(scratch: Path) -> Result:
    """Ten million quotes."""
    return _compare(scratch / "large_file", stocks=100, layout=", file_size_bytes '1TB'")


def _compare(folder: Path, stocks: int, layout: str) -> Result:
    if not (folder / "optret.toml").exists():
        report_progress(f"Writing {folder.name}")
        folder.mkdir(parents=True, exist_ok=True)
        query = f"copy ({CHAINS} order by stock, day) to $folder (format csv, overwrite{layout})"
        duckdb.execute(query, {"days": DAYS, "stocks": stocks, "folder": str(folder / "chains")})
        (folder / "optret.toml").write_text(SETTINGS, encoding="utf-8")
    for built in ("lake", "baseline"):
        shutil.rmtree(folder / built, ignore_errors=True)
    (ours, rows), (theirs, baseline_rows) = in_fresh_process(_scan, folder), in_fresh_process(_with_pandas, folder)
    if rows != baseline_rows:
        raise AssertionError(f"{rows} rows against {baseline_rows}")
    files = list(folder.glob("chains/**/*.csv"))
    size = {"files": len(files), "megabytes": sum(file.stat().st_size for file in files) // 2**20}
    return {"ratio": round(theirs.seconds / ours.seconds, 2), **size, **ours.fields(), **theirs.fields("baseline_")}


def _scan(folder: Path) -> tuple[Cost, int]:
    with measured() as cost:
        entries = scan(ProjectFolder.open(folder)).manifest.entries
    return cost, sum(month.rows for entry in entries for month in entry.months.values())


def _with_pandas(folder: Path) -> tuple[Cost, int]:
    with measured() as cost:
        rows = pd.concat(map(pd.read_csv, folder.glob("chains/**/*.csv")))
        for column in ("expiration", "quotedate"):
            rows[column] = pd.to_datetime(rows[column], format="%m/%d/%Y")
        rows["month"] = rows["quotedate"].dt.year * 100 + rows["quotedate"].dt.month
        rows.to_parquet(folder / "baseline", partition_cols=["month"], index=False)
    return cost, len(rows)
