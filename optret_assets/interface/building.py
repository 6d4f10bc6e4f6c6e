"""Building a project, and saying what there is to build."""

from collections.abc import Iterator

import pandas as pd

from optret_assets.catalog import open_catalog
from optret_assets.errors import OptretError
from optret_assets.interface import Notify, Progress
from optret_assets.interface.updating import StartWorkers, plan_for, update
from optret_assets.lake.partitions import WHOLE
from optret_assets.lake.store import Lake
from optret_assets.models.issued import issued_damage
from optret_assets.project import ProjectFolder
from optret_assets.report import faults
from optret_assets.report.notices import about_arrival
from optret_assets.sample.shortfall import no_positions
from optret_assets.sources.revisions import stale_and_why
from optret_assets.steps import pipeline, selected
from optret_assets.studies.registry import study_named


def run(
    project: ProjectFolder, select: list[str], on_progress: Progress, notify: Notify, start_workers: StartWorkers
) -> int:
    """Scan, then build what is stale. Of several failures the earliest is explained and the rest are counted."""
    steps = selected(project, select)
    *_, last = steps
    for notice in _oversights(project):
        notify(notice)
    summary = update(project, select, on_progress, notify, start_workers)
    if not last.study and (shortfall := no_positions(summary.plan)):
        notify(str(shortfall))
    if summary.failures:
        if summary.built:
            notify(f"Built {summary.built:,} of the partitions.")
        first, *others = summary.failures
        listing = f"optret status --study {last.study}" if last.study else "optret status"
        rest = f"{len(others)} more failed; `{listing}` lists what is left, and `optret ui` shows each run."
        raise OptretError(first, rest if others else "")
    if not last.study:
        with open_catalog(summary.plan, steps, faults.TABLES) as catalog:
            found = faults.about_tickers(summary.plan) + faults.about_faults(catalog.db, catalog.built)
        for notice in (*about_arrival(summary.plan), *found):
            notify(notice)
    return summary.built


def status(project: ProjectFolder, study: str | None, on_progress: Progress, notify: Notify) -> pd.DataFrame:
    """Scan, then list what is stale and why: of the main graph, or of one study and what it reads."""
    steps = selected(project, [study_named(study).report]) if study else pipeline(project)
    plan = plan_for(project, steps, on_progress)
    for notice in (*_oversights(project), *about_arrival(plan)):
        notify(notice)
    rows = [
        (node.table, None if node.partition == WHOLE else node.partition, reason)
        for node, reason in stale_and_why(plan, steps).items()
    ]
    return pd.DataFrame(rows, columns=["asset", "partition", "reason"], dtype="str")


def _oversights(project: ProjectFolder) -> Iterator[str]:
    """What stops no build, and what no build mends."""
    models = project.settings.models
    for name in models.estimators:
        if name not in models.names:
            yield f"The estimator {name} is registered but not fitted. To fit it, add it to `names` under [models]."
    if damage := issued_damage(project, Lake(project.lake)):
        yield str(damage)
