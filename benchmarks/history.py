"""Whether a month costs more when more history lies before it.

`ratio` is the month's time after ten years over its time after five, so 1 means that it does not. The two markets
are separate draws of one size. The counts of files and rows that the steps are given are free of timing noise.
"""

from pathlib import Path

from benchmarks.markets import build_whole_month, prepare
from benchmarks.measuring import Result, in_fresh_process, report_progress

STOCKS = 40
STRIKES = 3
SHOWN = ("seconds", "cpu_seconds", "peak_memory_mb", "quotes", "input_files", "input_rows")


def five_and_ten_years(scratch: Path) -> Result:
    """The baseline is the month after five years."""
    five, ten = _month_after(scratch, years=5), _month_after(scratch, years=10)
    return {
        "ratio": round(ten["seconds"] / five["seconds"], 2),
        **{name: ten[name] for name in SHOWN},
        **{f"baseline_{name}": five[name] for name in SHOWN},
    }


def _month_after(scratch: Path, years: int) -> Result:
    folder = scratch / f"history-{years}"
    report_progress(f"Simulating {years} years of {STOCKS} stocks and building what the month after them reads")
    in_fresh_process(prepare, folder, STOCKS, 12 * years + 1, STRIKES)
    return in_fresh_process(build_whole_month, folder)
