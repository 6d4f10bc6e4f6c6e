"""Whole builds from the source files, by the command line, beside release 0.4.0."""

import shutil
from datetime import date
from operator import methodcaller
from pathlib import Path

import duckdb

from benchmarks.markets import GOALS, simulate
from benchmarks.measuring import Cost, Result
from benchmarks.month import PAPER_STOCKS, STRIKES
from benchmarks.releases import CHECKOUT, Side, compared, keep_to_release, megabytes, sides
from optret_assets.sources.simulated import MarketShape, simulate_market

TO_FEATURES = ("run", *(word for goal in GOALS for word in ("--select", goal)))
RETAIL_SETTINGS = """
[sources.quotes]
files = "source/chains*.csv"
[sources.stocks]
files = "source/secprd.csv"
[sources.dividends]
files = "source/distrd.csv"
[sources.rates]
constant = 0.02
"""
RETAIL_QUOTES = """
    select
        date, secid as underlying, exdate as expiry, cp_flag as is_call, strike_price / 1000 as strike,
        best_bid as bid, best_offer as ask, volume, open_interest
    from read_parquet($files) where ss_flag = '0' and date = $day
"""


def small_months(scratch: Path) -> Result:
    """25 stocks over five years, to their returns and features."""
    vendor = scratch / "small_months" / "vendor"
    shape = MarketShape(25, date(2005, 1, 1), 60, date(2009, 1, 1), min_train_periods=24, validation_periods=12)
    simulate_market(vendor, shape, seed=21, premium="paper", noise=1.0)
    return _to_features(sides(scratch, "small_months"), vendor)


def wide_months(scratch: Path) -> Result:
    """Two months of 1,700 stocks in 4 GB, to their returns and features, and the disk that they then take."""
    vendor, both = scratch / "wide_months" / "vendor", sides(scratch, "wide_months")
    if not vendor.exists():
        simulate(vendor, PAPER_STOCKS, 2, STRIKES + 1)
    [(quotes,)] = duckdb.execute("select count(*) from read_parquet(?)", [_quote_files(vendor)]).fetchall()
    return _to_features(both, vendor) | {"quotes": quotes} | _disk(both)


def retail(scratch: Path) -> Result:
    """Three months of 150 stocks from daily CSV files without Greeks. `greeks` is staging them, with the surface."""
    both = sides(scratch, "retail")
    _to_features(both, _retail_files(scratch, stocks=3))  # so that Numba has compiled its functions
    for side in both:
        side.start_from(_retail_files(scratch, stocks=150))
    stages = {"scan": ("run", "--select", "stocks"), "greeks": ("run", "--select", "surface"), "features": TO_FEATURES}
    found = {name: compared(both, methodcaller("optret", *arguments)) for name, arguments in stages.items()}
    now, release = (sum(stage[key] for stage in found.values()) for key in ("seconds", "release_seconds"))
    return {"ratio": round(release / now, 2), "seconds": round(now, 1), "release_seconds": round(release, 1), **found}


def demo(scratch: Path) -> Result:
    """What `make demo` runs, but with another seed and the release's models."""

    def build(side: Side) -> Cost:
        shutil.rmtree(side.project, ignore_errors=True)
        if side.code == CHECKOUT:  # its demo keeps the settings that it finds
            side.optret("simulate")
            keep_to_release(side.project)
        return side.optret("demo", "--seed", "22")

    both = sides(scratch, "demo")
    return compared(both, build) | _disk(both)


def _to_features(both: tuple[Side, Side], vendor: Path) -> Result:
    for side in both:
        side.start_from(vendor)
    return compared(both, methodcaller("optret", *TO_FEATURES))


def _disk(both: tuple[Side, Side]) -> Result:
    now, release = (megabytes(side.project / "lake") for side in both)
    return {"source_mb": megabytes(both[0].project / "source"), "lake_mb": now, "release_lake_mb": release}


def _quote_files(vendor: Path) -> list[str]:
    return [str(file) for file in vendor.glob("source/opprcd*.parquet")]


def _retail_files(scratch: Path, stocks: int) -> Path:
    """The simulated market pays no interest. The settings have a rate all the same, so that puts are American."""
    vendor = scratch / "retail" / f"vendor-{stocks}"
    if vendor.exists():
        return vendor
    simulate(vendor, stocks, months=3, strikes=13)
    files = _quote_files(vendor)
    for (day,) in duckdb.execute("select distinct date from read_parquet(?)", [files]).fetchall():
        path = str(vendor / f"source/chains_{day}.csv")
        duckdb.execute(f"copy ({RETAIL_QUOTES}) to $path", {"files": files, "day": day, "path": path})
    for file in vendor.glob("source/*.parquet"):
        file.unlink()
    (vendor / "optret.toml").write_text(RETAIL_SETTINGS, encoding="utf-8")
    return vendor
