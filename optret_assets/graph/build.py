"""Assembling the definitions."""

import warnings
from pathlib import Path

import dagster as dg

from optret_assets.config import NO_PROJECT
from optret_assets.graph.assets import stage_assets
from optret_assets.graph.resources import LiveProject, Workshop
from optret_assets.plan import Plan
from optret_assets.project import SETTINGS_FILE, Project
from optret_assets.sources.manifest import Manifest
from optret_assets.steps import pipeline


def build_definitions(plan: Plan, workshop: Workshop | None = None) -> dg.Definitions:
    """The asset graph for a plan."""
    steps = pipeline(plan.project)
    with warnings.catch_warnings():
        # For partitioned checks and the mapping's nonexistent partitions. Tests pin how both behave.
        warnings.simplefilter("ignore", dg.PreviewWarning)
        warnings.simplefilter("ignore", dg.BetaWarning)
        assets = [stage_assets(plan, steps, stage) for stage in steps.stages()]
    return dg.Definitions(
        assets=assets,
        resources={"workshop": dg.ResourceDefinition.hardcoded_resource(workshop or LiveProject(plan.project.folder))},
        executor=dg.in_process_executor,
    )


def definitions_for(folder: Path) -> dg.Definitions:
    """The asset graph for a folder, from its settings and manifest alone; either may be absent."""
    project = Project.open(folder) if (folder / SETTINGS_FILE).is_file() else Project(folder, NO_PROJECT)
    return build_definitions(Plan(project, Manifest.read(project.lake)))
