"""The commands that build: simulate, run, status, demo and ui."""

import json
import time
from functools import partial
from pathlib import Path

import optret_assets as optret
from optret_assets.cli.console import progress, say, warn
from optret_assets.cli.reading import show_headline
from optret_assets.interface.updating import plan_for
from optret_assets.project import SETTINGS_FILE, ProjectFolder
from optret_assets.report.notices import SIMULATED
from optret_assets.settings.simulation import Premium, Prices, Simulation, Size
from optret_assets.steps import everything, pipeline


def simulate(
    folder: Path, size: Size, seed: int, premium: Premium, noise: float, prices: Prices = "quotes", rate: float = 0.0
) -> None:
    """Write a simulated market and its settings."""
    from optret_assets.sources import simulated

    with progress() as report:
        on_progress = partial(report, "simulating")
        simulated.simulate(
            folder,
            size=size,
            seed=seed,
            premium=premium,
            noise=noise,
            prices=prices,
            rate=rate,
            on_progress=on_progress,
        )
    interest = f", rate {rate:g}" if rate else ""
    say(f"Wrote a simulated market ({size}, seed {seed}, premium {premium}, noise {noise:g}{interest}) to {folder}.")


def run(folder: Path, select: list[str]) -> None:
    """Scan, then build what is stale."""
    started, project = time.monotonic(), ProjectFolder.open(folder)
    with progress() as report:
        built = optret.open(folder, on_notice=warn, on_progress=report).run(select)
    if built:
        chosen = [step for step in everything(project) if step.name in select]
        is_simulated = chosen[-1].is_simulated if chosen else project.is_simulated
        partitions = "1 partition" if built == 1 else f"{built:,} partitions"
        source = " from simulated data" if is_simulated else ""
        say(f"Built {partitions} in {time.monotonic() - started:.0f} s{source}.")
    else:
        say("Everything is up to date.")
    if not select or "report" in select:
        say(f"Report: {project.report}")


def status(folder: Path, as_json: bool, study: str | None = None) -> None:
    """Scan, then list what is stale and why: of the main graph, or of one study and what it reads."""
    settings, notices = ProjectFolder.open(folder).settings, list[str]()
    with progress() as report:
        stale = optret.open(folder, on_notice=warn if as_json else notices.append, on_progress=report).status(study)
    if as_json:
        print(json.dumps(stale.astype(object).where(stale.notna(), None).to_dict("records"), indent=1))
        return
    if not study and not settings.has_quotes:
        commands = " or ".join(f"`optret status --study {name}`" for name in settings.studies or ["NAME"])
        say(f"This project has no [sources], and so no main graph. For its study, see {commands}.")
        return
    for asset, rows in stale.fillna("").groupby("asset", sort=False):
        first, *others = rows["partition"]
        span = f" and {len(others)} more, to {others[-1]}" if others else ""
        say(f"{asset} {first}".strip() + f"{span}: {rows['reason'].iloc[0]}")
    command, option = (f"study {study}", f" --study {study}") if study else ("run", "")
    reasons = f"`optret status{option} --json` gives the reason for each."
    to_build = f"{len(stale):,} to build with `optret {command}`. {reasons}"
    for line in ("Everything is up to date." if stale.empty else to_build, *notices):
        say(line)


def demo(folder: Path, size: Size, seed: int) -> None:
    """Simulate, unless the folder already holds this market, then build everything."""
    wanted = Simulation(size=size, seed=seed, premium="strong", noise=1.0)
    if not (folder / SETTINGS_FILE).is_file() or ProjectFolder.open(folder).settings.simulation != wanted:
        simulate(folder, size, seed, wanted.premium, wanted.noise)
    run(folder, select=[])
    show_headline(ProjectFolder.open(folder))


def ui(folder: Path, port: int) -> None:
    """Scan, so that the graph has the data's partitions, then serve."""
    from optret_assets.graph.build import project_definitions
    from optret_assets.graph.reports import HOST
    from optret_assets.graph.webserver import require_free, serve

    require_free(port)
    project = ProjectFolder.open(folder)
    with progress() as report:
        plan = plan_for(project, pipeline(project), report)
    project_definitions(folder)  # a mistake is clearer here than in the server's log
    if plan.project.is_simulated:
        say(SIMULATED)
    say(f"Starting the Dagster UI at http://{HOST}:{port}. Stop it with Ctrl-C.")
    serve(plan.project, port)
