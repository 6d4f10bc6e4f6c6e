"""The commands that build: simulate, run, status, demo and ui."""

import json
import time
from functools import partial
from itertools import groupby
from pathlib import Path

from optret_assets.cli.console import progress, say, warn
from optret_assets.cli.reading import show_headline
from optret_assets.config import Premium, Simulation, Size
from optret_assets.errors import OptretError
from optret_assets.graph.backfill import build_stale
from optret_assets.lake.freshness import Freshness
from optret_assets.plan import WHOLE, Plan
from optret_assets.project import SETTINGS_FILE, Project
from optret_assets.report.notices import SIMULATED
from optret_assets.sources.scan import scan
from optret_assets.steps import pipeline


def simulate(folder: Path, size: Size, seed: int, premium: Premium, noise: float) -> None:
    """Write a simulated market and its settings."""
    from optret_assets.sources import simulated

    with progress() as report:
        on_progress = partial(report, "simulating")
        simulated.simulate(folder, size=size, seed=seed, premium=premium, noise=noise, on_progress=on_progress)
    say(f"Wrote a simulated market ({size}, seed {seed}, premium {premium}, noise {noise:g}) to {folder}.")


def run(folder: Path, select: list[str]) -> Plan:
    """Scan, then build what is stale. Of several failures the earliest is explained and the rest are counted."""
    started = time.monotonic()
    project = Project.open(folder)
    steps = pipeline(project)
    steps = steps.leading_to(select) if select else steps
    plan = _scan(project)
    with progress() as report:
        summary = build_stale(plan, steps, report)
    built = f"Built {summary.built:,} partition{'s' * (summary.built != 1)} in {time.monotonic() - started:.0f} s"
    source = " from simulated data" * project.is_simulated
    if summary.failures:
        if summary.built:
            warn(f"{built}{source}.", style="none")
        first, *others = summary.failures
        rest = f"{len(others)} more failed; `optret status` lists what is left, and `optret ui` shows each run."
        raise OptretError(first, rest * bool(others))
    say(f"{built}{source}." if summary.built else "Everything is up to date.")
    if any(step.file for step in steps):
        say(f"Report: {project.report}")
    return plan


def status(folder: Path, as_json: bool) -> None:
    """Scan, then list what is stale and why."""
    plan = _scan(Project.open(folder))
    stale = Freshness(plan, pipeline(plan.project)).stale()
    if as_json:
        rows = [
            {"asset": node.table, "partition": None if node.partition == WHOLE else node.partition, "reason": reason}
            for node, reason in stale.items()
        ]
        print(json.dumps(rows, indent=1))
        return
    if not stale:
        say("Everything is up to date.")
        return
    for _, group in groupby(stale, key=lambda node: node.table):
        first, *others = group
        span = f" and {len(others)} more, to {others[-1].partition}" if others else ""
        say(f"{first}{span}: {stale[first]}")
    say(f"{len(stale):,} to build with `optret run`. `optret status --json` gives the reason for each.")


def demo(folder: Path, size: Size, seed: int) -> None:
    """Simulate, unless the folder already holds this market, then build everything."""
    wanted = Simulation(size=size, seed=seed, premium="strong", noise=1.0)
    if not (folder / SETTINGS_FILE).is_file() or Project.open(folder).settings.simulation != wanted:
        simulate(folder, size, seed, wanted.premium, wanted.noise)
    plan = run(folder, select=[])
    show_headline(plan)


def ui(folder: Path, port: int) -> None:
    """Scan, so that the graph has the data's partitions, then serve."""
    from optret_assets.graph.webserver import HOST, require_free, serve

    require_free(port)
    plan = _scan(Project.open(folder))
    if plan.project.is_simulated:
        say(SIMULATED)
    say(f"Starting the Dagster UI at http://{HOST}:{port}. Stop it with Ctrl-C.")
    serve(plan.project, port)


def _scan(project: Project) -> Plan:
    with progress() as report:
        return scan(project, partial(report, "reading source files"))
