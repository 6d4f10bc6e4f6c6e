"""The runner. To add a benchmark, give its function a line in BENCHMARKS."""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import builds, history, loading, month, two_years, updates
from benchmarks.measuring import Result, apart

# Each is given a scratch folder, which the benchmarks of one run share.
BENCHMARKS: dict[str, Callable[[Path], Result]] = {
    "retail": builds.retail,
    "small_months": builds.small_months,
    "wide_months": builds.wide_months,
    "demo": builds.demo,
    "two_years": two_years.two_years,
    "month_tenth": month.tenth,
    "month": month.full,
    "history": history.five_and_ten_years,
    "many_files": loading.many_files,
    "large_file": loading.large_file,
    "small_commands": updates.small_commands,
    "large_commands": updates.large_commands,
    "noop": updates.noop,
    "append": updates.append,
    "linear": apart("linear", "eighteen_years"),
    "trees": apart("trees", "against_optuna"),
    "shortcuts": apart("trees", "without_shortcuts"),
    "ffn": apart("network", "epoch"),
}


def main() -> None:
    """Run the benchmarks named on the command line, or all."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Print a line of JSON per benchmark.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)}; by default all")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the simulated data here, and use it again")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark named {min(unknown)}; choose from {', '.join(BENCHMARKS)}")
    with tempfile.TemporaryDirectory(prefix="optret-benchmarks-") as scratch:
        for name in arguments.names or BENCHMARKS:
            print(
                json.dumps({"name": name, **BENCHMARKS[name]((arguments.keep or Path(scratch)).resolve())}), flush=True
            )


if __name__ == "__main__":
    main()
