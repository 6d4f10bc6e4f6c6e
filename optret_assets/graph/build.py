"""Assembling the definitions."""

import warnings
from pathlib import Path

import dagster as dg

from optret_assets.config import NO_PROJECT
from optret_assets.graph.assets import stage_assets
from optret_assets.graph.automation import change_sensor, monthly_schedule
from optret_assets.graph.jobs import project_jobs, study_job
from optret_assets.graph.resources import LiveProject, Workshop
from optret_assets.graph.staleness import up_to_date
from optret_assets.plan import Plan
from optret_assets.project import SETTINGS_FILE, Project
from optret_assets.sources.manifest import Manifest
from optret_assets.steps import everything
from optret_assets.studies.registry import STUDY_NAMES, study_named


def asset_definitions(plan: Plan, workshop: Workshop) -> dg.Definitions:
    """The asset graph for a plan."""
    steps = everything(plan.project)
    with warnings.catch_warnings():
        # For partitioned checks and the mapping's nonexistent partitions. Tests pin how both behave.
        warnings.simplefilter("ignore", dg.PreviewWarning)
        warnings.simplefilter("ignore", dg.BetaWarning)
        assets = [stage_assets(plan, steps, stage) for stage in steps.stages()]
    return dg.Definitions(
        assets=assets,
        asset_checks=[up_to_date] * plan.settings.has_quotes,
        resources={"workshop": dg.ResourceDefinition.hardcoded_resource(workshop)},
        executor=dg.in_process_executor,
    )


def build_definitions(plan: Plan) -> dg.Definitions:
    """The same as the UI has it: with each study's job, and the main graph's jobs, schedule and sensor."""
    folder = plan.project.folder
    studies = dg.Definitions(jobs=[study_job(folder, study_named(name)) for name in STUDY_NAMES])
    assets = dg.Definitions.merge(asset_definitions(plan, LiveProject(folder)), studies)
    if not plan.settings.has_quotes:
        return assets
    jobs = project_jobs(folder)
    automation = dg.Definitions(
        jobs=jobs,
        schedules=[monthly_schedule(folder, plan.settings.updates, jobs)],
        sensors=[change_sensor(folder, jobs)],
    )
    return dg.Definitions.merge(assets, automation)


def definitions_for(folder: Path) -> dg.Definitions:
    """The definitions for a folder, from its settings and manifest alone; either may be absent."""
    project = Project.open(folder) if (folder / SETTINGS_FILE).is_file() else Project(folder, NO_PROJECT)
    return build_definitions(Plan(project, Manifest.read(project.lake)))
