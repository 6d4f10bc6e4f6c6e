"""Building a project, and saying what there is to build."""

from collections.abc import Iterator
from typing import Protocol

import pandas as pd

from optret_assets.catalog import open_catalog
from optret_assets.errors import OptretError
from optret_assets.interface import Notify, Progress
from optret_assets.interface.updating import Update, exclusive_plan, plan_for
from optret_assets.lake.partitions import WHOLE
from optret_assets.lake.repairs import Repair
from optret_assets.lake.scheduling import Workers
from optret_assets.lake.store import Lake
from optret_assets.models.issued import issued_damage
from optret_assets.plan import Plan
from optret_assets.project import ProjectFolder
from optret_assets.report import faults
from optret_assets.report.notices import about_arrival
from optret_assets.sample.shortfall import no_positions
from optret_assets.sources.revisions import stale_and_why
from optret_assets.steps import everything, pipeline, selected
from optret_assets.studies.registry import study_named


class History(Protocol):
    """Where a build is recorded, and what knows the project's own Dagster assets."""

    def build(self, update: Update, workers: Workers, on_progress: Progress) -> None: ...

    def own_assets(self, project: ProjectFolder) -> dict[str, set[str]]:
        """Each with the tables and the own assets that it rests on."""
        ...

    def build_own_assets(self, plan: Plan, names: list[str]) -> int:
        """Those that are stale. Gives the number of partitions."""
        ...


def run(project: ProjectFolder, select: list[str], on_progress: Progress, notify: Notify, history: History) -> int:
    """Scan, then build what is stale: optret's tables, and then the project's own assets."""
    own = history.own_assets(project)
    upstream = {name for asset in select for name in own.get(asset, ())}
    tables = [name for name in select if name not in own]
    if upstream:
        tables += [step.name for step in everything(project) if step.name in upstream]
    update = _build_tables(project, tables, on_progress, notify, history)
    chosen = [name for name in own if not select or name in (*select, *upstream)]
    return update.built + (history.build_own_assets(update.plan, chosen) if chosen else 0)


def _build_tables(
    project: ProjectFolder, select: list[str], on_progress: Progress, notify: Notify, history: History
) -> Update:
    """Of several failures the earliest is explained and the rest are counted."""
    steps = selected(project, select)
    *_, last = steps
    for notice in _oversights(project):
        notify(notice)
    with exclusive_plan(project, steps, on_progress, notify) as plan:
        update = Update(plan, steps)
        if update.waits_for:
            with update.start_workers(notify) as workers:
                history.build(update, workers, on_progress)
        elif not select:
            update.freshness.note_fresh_tables()
        if not update.failures and not all(step.study for step in steps):
            Repair(plan.lake).finish(plan.state if select else "")
    for warning in update.warnings.values():
        notify(warning)
    if not last.study and (shortfall := no_positions(plan)):
        notify(str(shortfall))
    if update.failures:
        if update.built:
            notify(f"Built {update.built:,} of the partitions.")
        first, *others = update.failures
        listing = f"optret status --study {last.study}" if last.study else "optret status"
        rest = f"{len(others)} more failed; `{listing}` lists what is left, and `optret ui` shows each failure."
        raise OptretError(first, rest if others else "")
    if not last.study:
        with open_catalog(plan, steps, faults.TABLES) as catalog:
            found = faults.about_tickers(plan) + faults.about_faults(catalog.db, catalog.built)
        for notice in (*about_arrival(plan), *found):
            notify(notice)
    return update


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
