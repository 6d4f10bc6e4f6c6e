"""Whether a month costs more when more history lies before it.

`ratio` is the month's time after ten years over its time after five, so 1 means that it does not. The two markets
are separate draws of one size. The counts of files and rows that the steps are given are free of timing noise.
The tables that are not by month, such as the accounts, are no part of it: they are rebuilt when their source changes.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.markets import build_whole_month, prepare
from benchmarks.measuring import Result, in_fresh_process, report_progress

STOCKS = 40
STRIKES = 3
SHOWN = ("seconds", "cpu_seconds", "peak_memory_mb", "quotes", "input_files", "input_rows")


def five_and_ten_years(scratch: Path) -> Result:
    """The baseline is the month after five years."""
    report_progress(f"Simulating 5 and 10 years of {STOCKS} stocks, and building what the month after them reads")
    with ThreadPoolExecutor() as both:
        folders = list(both.map(lambda years: _market(scratch, years), (5, 10)))
    five, ten = (in_fresh_process(_warm_month, folder) for folder in folders)
    return {
        "ratio": round(ten["seconds"] / five["seconds"], 2),
        **{name: ten[name] for name in SHOWN},
        **{f"baseline_{name}": five[name] for name in SHOWN},
    }


def _market(scratch: Path, years: int) -> Path:
    folder = scratch / f"history-{years}"
    in_fresh_process(prepare, folder, STOCKS, 12 * years + 1, STRIKES)
    return folder


def _warm_month(folder: Path) -> Result:
    """The second build, since at this size the first one's imports would hide a difference."""
    build_whole_month(folder)
    return build_whole_month(folder)
