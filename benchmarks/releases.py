"""Running the same command under release 0.4.0 and under this checkout, each in a project of its own."""

import filecmp
import io
import os
import resource
import shutil
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import tomlkit

from benchmarks.measuring import MB, Cost, Result, report_progress

RELEASE = "9ada924"
CHECKOUT = Path(__file__).parents[1]
COMMAND_LINE = "from optret_assets.cli.main import main; main()"
SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Side:
    """A version of the code, and the project that it builds."""

    code: Path
    project: Path

    def optret(self, *arguments: str) -> Cost:
        return self.python(COMMAND_LINE, *arguments, "--project", str(self.project))

    def python(self, script: str, *arguments: str) -> Cost:
        """The processor time and the memory are those of the process and its workers together."""
        report_progress(f"{self.project}: {' '.join(arguments) or script}")
        cost, started, cpu_started = Cost(), time.perf_counter(), _seconds_of_children()
        environment = os.environ | {"PYTHONPATH": str(self.code), "OPTRET_PROJECT": str(self.project)}
        command = [sys.executable, "-c", script, *arguments]
        with psutil.Popen(command, cwd=self.code, env=environment, stdout=subprocess.DEVNULL) as process:
            while process.returncode is None:
                with suppress(psutil.Error):
                    memory = sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
                    cost.peak_memory_mb = max(cost.peak_memory_mb, memory // MB)
                    process.wait(SAMPLE_SECONDS)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        cost.seconds, cost.cpu_seconds = time.perf_counter() - started, _seconds_of_children() - cpu_started
        return cost

    def deliver(self, vendor: Path) -> None:
        """Bring the settings and source files into the project. Only those that differ are replaced."""
        keep_to_release(vendor)
        for file in [vendor / "optret.toml", *vendor.glob("source/*")]:
            copy = self.project / file.relative_to(vendor)
            if not copy.exists() or not filecmp.cmp(file, copy, shallow=False):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)

    def start_from(self, vendor: Path) -> None:
        """With nothing built."""
        shutil.rmtree(self.project, ignore_errors=True)
        self.deliver(vendor)


def keep_to_release(project: Path) -> None:
    """Leave in a project's settings only what the release has too, and by default its models."""
    path = project / "optret.toml"
    settings = tomlkit.parse(path.read_text(encoding="utf-8"))
    for table, key in (("simulation", "prices"), ("simulation", "rate"), ("sources", "borrow_fees")):
        settings.get(table, {}).pop(key, None)
    settings.setdefault("models", {}).setdefault("names", ["l_en", "n_en", "xgb"])
    path.write_text(settings.as_string(), encoding="utf-8")


def sides(scratch: Path, name: str) -> tuple[Side, Side]:
    """This checkout's, and the release's. The release comes from the repository's history."""
    release = scratch / "release"
    if not release.exists():
        archive = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, stdout=subprocess.PIPE, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(release, filter="data")
    for code in (CHECKOUT, release):
        subprocess.run([sys.executable, "-m", "compileall", "-q", str(code / "optret_assets")], check=True)
    return Side(CHECKOUT, scratch / name / "now"), Side(release, scratch / name / "release")


def compared(both: tuple[Side, Side], work: Callable[[Side], Cost], runs: int = 1) -> Result:
    """The quickest of so many runs on each side. `ratio` is the release's time over this checkout's."""
    now, release = (min((work(side) for _ in range(runs)), key=lambda cost: cost.seconds) for side in both)
    return {"ratio": round(release.seconds / now.seconds, 2), **now.fields(), **release.fields("release_")}


def megabytes(folder: Path) -> int:
    """Of all the files under it."""
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) // MB


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
