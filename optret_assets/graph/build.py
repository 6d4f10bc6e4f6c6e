"""Assembling the definitions."""

import warnings
from pathlib import Path

import dagster as dg

from optret_assets.graph.assets import stage_assets
from optret_assets.graph.automation import change_sensor, monthly_schedule
from optret_assets.graph.executors import Executor, LiveExecutor
from optret_assets.graph.jobs import project_jobs, study_job
from optret_assets.graph.naming import Names
from optret_assets.graph.staleness import up_to_date_check
from optret_assets.graph.tables import TABLES_RESOURCE, TableReader
from optret_assets.interface.reading import last_scanned
from optret_assets.plan import Plan
from optret_assets.project import SETTINGS_FILE, ProjectFolder
from optret_assets.settings.file import NO_PROJECT
from optret_assets.settings.studies import STUDY_SECTIONS
from optret_assets.steps import everything
from optret_assets.studies.registry import study_named


def asset_definitions(plan: Plan, executor: Executor, names: Names) -> dg.Definitions:
    """The asset graph for a plan."""
    steps = everything(plan.project)
    with warnings.catch_warnings():
        # For partitioned checks and the mapping's nonexistent partitions. Tests pin how both behave.
        warnings.simplefilter("ignore", dg.PreviewWarning)
        warnings.simplefilter("ignore", dg.BetaWarning)
        assets = [stage_assets(plan, steps, stage, executor, names) for stage in steps.stages()]
    return dg.Definitions(
        assets=assets,
        asset_checks=[up_to_date_check(executor, names)] if plan.settings.has_quotes else [],
        resources={names.name(TABLES_RESOURCE): TableReader(plan.project.folder)},
    )


def build_definitions(plan: Plan, prefix: str | None = None) -> dg.Definitions:
    """The same as the UI has it: with each study's job, and the main graph's jobs, schedule and sensor."""
    folder, names = plan.project.folder, Names(prefix)
    studies = dg.Definitions(jobs=[study_job(folder, names, study_named(name)) for name in STUDY_SECTIONS])
    assets = dg.Definitions.merge(asset_definitions(plan, LiveExecutor(folder), names), studies)
    if not plan.settings.has_quotes:
        return assets
    jobs = project_jobs(folder, names)
    automation = dg.Definitions(
        jobs=jobs,
        schedules=[monthly_schedule(folder, plan.settings.updates, jobs, names)],
        sensors=[change_sensor(folder, jobs, names)],
    )
    return dg.Definitions.merge(assets, automation)


def definitions_for(folder: Path, prefix: str | None = None) -> dg.Definitions:
    """The definitions for a folder, from its settings and manifest alone; either may be absent."""
    project = ProjectFolder.open(folder) if (folder / SETTINGS_FILE).is_file() else ProjectFolder(folder, NO_PROJECT)
    return build_definitions(last_scanned(project), prefix)
