"""Assembling the definitions."""

from pathlib import Path

import dagster as dg

from optret_assets.graph.assets import asset_definitions
from optret_assets.graph.automation import change_sensor, update_schedule
from optret_assets.graph.jobs import project_jobs, study_job
from optret_assets.graph.naming import Names
from optret_assets.graph.own import with_own
from optret_assets.graph.partitions import partitions_def
from optret_assets.interface.reading import last_scanned
from optret_assets.plan import Plan
from optret_assets.project import SETTINGS_FILE, ProjectFolder
from optret_assets.settings.file import NO_PROJECT
from optret_assets.settings.studies import STUDY_SECTIONS
from optret_assets.steps import selected
from optret_assets.studies.registry import study_named


def build_definitions(plan: Plan, prefix: str | None = None, *, with_own_assets: bool = False) -> dg.Definitions:
    """The assets, each study's job, and the main graph's jobs, schedule and sensor."""
    folder, names = plan.project.folder, Names(prefix)
    studies = dg.Definitions(jobs=[study_job(folder, names, study_named(name)) for name in STUDY_SECTIONS])
    definitions = dg.Definitions.merge(asset_definitions(plan, names), studies)
    if plan.settings.has_quotes:
        jobs = project_jobs(folder, names, with_own_assets=with_own_assets)
        schedule = update_schedule(folder, plan.settings, jobs, names)
        automation = dg.Definitions(jobs=jobs, schedules=[schedule], sensors=[change_sensor(folder, jobs, names)])
        definitions = dg.Definitions.merge(definitions, automation)
    return with_own(plan.project, definitions) if with_own_assets else definitions


def definitions_for(folder: Path, prefix: str | None = None, *, with_own_assets: bool = False) -> dg.Definitions:
    """The definitions for a folder, from its settings and manifest alone; either may be absent."""
    project = ProjectFolder.open(folder) if (folder / SETTINGS_FILE).is_file() else ProjectFolder(folder, NO_PROJECT)
    return build_definitions(last_scanned(project), prefix, with_own_assets=with_own_assets)


def project_definitions(folder: Path) -> dg.Definitions:
    """Those of `optret ui`: with the project's own assets, and an executor that starts no process for each op."""
    definitions = definitions_for(folder, with_own_assets=True)
    if definitions.executor:
        return definitions
    return dg.Definitions.merge(definitions, dg.Definitions(executor=dg.in_process_executor))


def partitions_of_table(project: ProjectFolder, table: str) -> dg.PartitionsDefinition | None:
    """As of the last scan."""
    return partitions_def(last_scanned(project), selected(project, [table])[table].axis)
