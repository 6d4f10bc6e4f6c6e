"""Keeping a built project up to date, and asking it questions, beside release 0.4.0.

The large project has 20 stocks over 25 years, and the small one 40 stocks over two. Both fit two of the ten models.
"""

from dataclasses import replace
from datetime import date
from operator import methodcaller
from pathlib import Path

import duckdb

from benchmarks.measuring import Cost, Result
from benchmarks.releases import Side, compared, sides
from optret_assets.sources.simulated import MarketShape, simulate_market

LARGE = MarketShape(20, date(1996, 1, 1), 298, date(2003, 1, 1), min_train_periods=59, validation_periods=24)
SMALL = MarketShape(40, date(2011, 1, 1), 23, date(2012, 7, 1), min_train_periods=10, validation_periods=4)
RUNS = 3
# Release 0.4.0 has no Python interface.
PYTHON = {"table": "table('forecast_scores')", "panel": "panel()", "forecast": "forecast()", "status": "status()"}


def noop(scratch: Path) -> Result:
    """`optret run` with nothing to do, on the large project."""
    return compared(_built(scratch, "years", LARGE), methodcaller("optret", "run"), RUNS)


def append(scratch: Path) -> Result:
    """`optret run` after the large project's files have gained a month."""
    both = _built(scratch, "years", LARGE)
    _deliver(scratch, both, replace(LARGE, months=LARGE.months + 1))
    return compared(both, methodcaller("optret", "run"))


def small_commands(scratch: Path) -> Result:
    """Each command on the small project."""
    return _commands(_built(scratch, "commands", SMALL))


def large_commands(scratch: Path) -> Result:
    """Each command on the large project."""
    return _commands(_built(scratch, "years", LARGE))


def _commands(both: tuple[Side, Side]) -> Result:
    """`ratio` is the lowest. Python's calls are timed in a new process, imports included."""
    returns = str(both[0].project / "lake/option_returns/*.parquet")
    query = "select contract_id, formation_date::varchar from read_parquet(?) order by 2 desc, 1 limit 1"
    [position] = duckdb.execute(query, [returns]).fetchall()
    commands = [("status",), ("forecast",), ("sql", "from forecast_scores"), ("explain", *position), ("diff",)]
    found = {arguments[0]: compared(both, methodcaller("optret", *arguments), 2) for arguments in commands}
    found["smallest_build"] = compared(both, _smallest_build, 2)
    calls = {name: both[0].python(f"import optret_assets; optret_assets.open().{PYTHON[name]}") for name in PYTHON}
    return {
        "ratio": min(each["ratio"] for each in found.values()),
        **{name: {key: each[key] for key in ("seconds", "release_seconds")} for name, each in found.items()},
        "python_seconds": {name: round(cost.seconds, 2) for name, cost in calls.items()},
    }


def _smallest_build(side: Side) -> Cost:
    """One month of interest rates."""
    max(side.project.glob("lake/rates/*.parquet")).unlink()
    return side.optret("run", "--select", "rates")


def _built(scratch: Path, name: str, shape: MarketShape) -> tuple[Side, Side]:
    both = sides(scratch, name)
    _deliver(scratch, both, shape)
    for side in both:
        side.optret("run")
    return both


def _deliver(scratch: Path, both: tuple[Side, Side], shape: MarketShape) -> None:
    vendor = scratch / "vendors" / f"{shape.stocks}-{shape.months}"
    if not vendor.exists():
        simulate_market(vendor, shape, seed=1, premium="paper", noise=1.0)
        with (vendor / "optret.toml").open("a", encoding="utf-8") as settings:
            settings.write('names = ["ridge", "gbr"]\n')
    for side in both:
        side.deliver(vendor)
