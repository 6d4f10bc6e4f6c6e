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
from optret_assets.graph.backfill import plan_for, update
from optret_assets.lake.catalog import open_catalog
from optret_assets.lake.issued import issued_damage
from optret_assets.lake.pipeline import Pipeline
from optret_assets.lake.store import Lake
from optret_assets.plan import WHOLE, Plan
from optret_assets.project import SETTINGS_FILE, Project
from optret_assets.report import faults
from optret_assets.report.notices import SIMULATED, about_arrival
from optret_assets.sample.shortfall import no_positions
from optret_assets.sources.revisions import stale_and_why
from optret_assets.steps import pipeline, selected
from optret_assets.studies.registry import study_named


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
    _mention_oversights(project)
    with progress() as report:
        summary = update(project, select, report, warn)
    built = f"Built {summary.built:,} partition{'s' * (summary.built != 1)} in {time.monotonic() - started:.0f} s"
    *_, last = selected(project, select)
    source = " from simulated data" * last.is_simulated(project)
    shortfall = None if last.study else no_positions(summary.plan)
    if shortfall:
        warn(str(shortfall))
    if summary.failures:
        if summary.built:
            warn(f"{built}{source}.", style="none")
        first, *others = summary.failures
        listing = f"optret status --study {last.study}" if last.study else "optret status"
        rest = f"{len(others)} more failed; `{listing}` lists what is left, and `optret ui` shows each run."
        raise OptretError(first, rest * bool(others))
    say(f"{built}{source}." if summary.built else "Everything is up to date.")
    if not last.study:
        _tell_of_data(summary.plan, select)
    if not select or "report" in select:
        say(f"Report: {project.report}")
    return summary.plan


def _tell_of_data(plan: Plan, select: list[str]) -> None:
    for notice in about_arrival(plan):
        say(notice)
    with open_catalog(plan, selected(plan.project, select), faults.TABLES) as catalog:
        for notice in (*faults.about_tickers(plan), *faults.about_faults(catalog.db, catalog.built)):
            warn(notice)


def status(folder: Path, as_json: bool, study: str | None = None) -> None:
    """Scan, then list what is stale and why: of the main graph, or of one study and what it reads."""
    project = Project.open(folder)
    _mention_oversights(project)
    steps = selected(project, [study_named(study).report]) if study else pipeline(project)
    plan = _scan(project, steps)
    stale = stale_and_why(plan, steps)
    if as_json:
        rows = [
            {"asset": node.table, "partition": None if node.partition == WHOLE else node.partition, "reason": reason}
            for node, reason in stale.items()
        ]
        print(json.dumps(rows, indent=1))
        return
    if not study and not project.settings.has_quotes:
        commands = " or ".join(f"`optret status --study {name}`" for name in project.settings.studies or ["NAME"])
        say(f"This project has no [sources], and so no main graph. For its study, see {commands}.")
        return
    for _, group in groupby(stale, key=lambda node: node.table):
        first, *others = group
        span = f" and {len(others)} more, to {others[-1].partition}" if others else ""
        say(f"{first}{span}: {stale[first]}")
    command, option = (f"study {study}", f" --study {study}") if study else ("run", "")
    reasons = f"`optret status{option} --json` gives the reason for each."
    to_build = f"{len(stale):,} to build with `optret {command}`. {reasons}"
    for line in (to_build if stale else "Everything is up to date.", *about_arrival(plan)):
        say(line)


def demo(folder: Path, size: Size, seed: int) -> None:
    """Simulate, unless the folder already holds this market, then build everything."""
    wanted = Simulation(size=size, seed=seed, premium="strong", noise=1.0)
    if not (folder / SETTINGS_FILE).is_file() or Project.open(folder).settings.simulation != wanted:
        simulate(folder, size, seed, wanted.premium, wanted.noise)
    plan = run(folder, select=[])
    show_headline(plan)


def ui(folder: Path, port: int) -> None:
    """Scan, so that the graph has the data's partitions, then serve."""
    from optret_assets.graph.build import build_definitions
    from optret_assets.graph.webserver import HOST, require_free, serve

    require_free(port)
    project = Project.open(folder)
    plan = _scan(project, pipeline(project))
    build_definitions(plan)  # a mistake is clearer here than in the server's log
    if plan.project.is_simulated:
        say(SIMULATED)
    say(f"Starting the Dagster UI at http://{HOST}:{port}. Stop it with Ctrl-C.")
    serve(plan.project, port)


def _mention_oversights(project: Project) -> None:
    """What stops no build, and what no build mends."""
    models = project.settings.models
    for name in models.estimators:
        if name not in models.names:
            warn(f"The estimator {name} is registered but not fitted. To fit it, add it to `names` under [models].")
    if damage := issued_damage(project, Lake(project.lake)):
        warn(str(damage))


def _scan(project: Project, steps: Pipeline) -> Plan:
    with progress() as report:
        return plan_for(project, steps, report)
