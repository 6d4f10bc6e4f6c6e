"""`optret run` on 25 years: with nothing to do, and with one new month. The baseline of both is the first build.

The market is narrow and has two of the ten models, so that it builds in minutes. That lowers both ratios.
"""

import filecmp
import shutil
import subprocess
import sys
import time
from datetime import date
from functools import cache
from pathlib import Path

from benchmarks.measuring import Result, report_progress
from optret_assets.sources.simulated import MarketShape, simulate_market

STOCKS, MONTHS = 20, 300
NOOP_RUNS = 3


def noop(scratch: Path) -> Result:
    """On the fresh lake of 300 months; the quickest of three runs."""
    times = _times(scratch)
    return _beside(times["noop"], times["first"])


def append(scratch: Path) -> Result:
    """November 2020. December also fits the next year's models, and is given beside it."""
    times = _times(scratch)
    return _beside(times["month"], times["first"]) | {"new_year_seconds": round(times["new_year"], 1)}


def _beside(seconds: float, baseline: float) -> Result:
    return {"ratio": round(baseline / seconds, 1), "seconds": round(seconds, 1), "baseline_seconds": round(baseline, 1)}


@cache
def _times(scratch: Path) -> dict[str, float]:
    folder, times = scratch / "updates", {}
    shutil.rmtree(folder, ignore_errors=True)
    for name, months in (("first", MONTHS - 2), ("month", MONTHS - 1), ("new_year", MONTHS)):
        report_progress(f"Bringing a market of {STOCKS} stocks to {months} months")
        _deliver(scratch / "vendor", folder, months)
        times[name] = _run(folder, "Built ")
    return times | {"noop": min(_run(folder, "Everything is up to date") for _ in range(NOOP_RUNS))}


def _deliver(vendor: Path, folder: Path, months: int) -> None:
    """Replace the files that differ, as a vendor's monthly delivery does."""
    shape = MarketShape(STOCKS, date(1996, 1, 1), months, date(2003, 1, 1), min_train_periods=59, validation_periods=24)
    simulate_market(vendor, shape, seed=1, premium="paper", noise=1.0)
    (folder / "source").mkdir(parents=True, exist_ok=True)
    for file in vendor.glob("source/*"):
        if not (copy := folder / "source" / file.name).exists() or not filecmp.cmp(file, copy, shallow=False):
            shutil.copyfile(file, copy)
    settings = (vendor / "optret.toml").read_text(encoding="utf-8")
    (folder / "optret.toml").write_text(f'{settings}names = ["ridge", "gbr"]\n', encoding="utf-8")


def _run(folder: Path, expected: str) -> float:
    started = time.perf_counter()
    command = [str(Path(sys.executable).with_name("optret")), "run", "--project", str(folder)]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    seconds = time.perf_counter() - started
    if not output.startswith(expected):
        raise AssertionError(output)
    report_progress(output.splitlines()[0])
    return seconds
