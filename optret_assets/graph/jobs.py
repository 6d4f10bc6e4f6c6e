"""Whole-project jobs. They find their partitions as they run, so a new month needs no reload of the definitions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import dagster as dg

from optret_assets.graph.failures import errors_as_failures
from optret_assets.graph.naming import Names
from optret_assets.graph.orphans import claim, process_tag
from optret_assets.graph.own import materialize_stale
from optret_assets.graph.runs import LAUNCHED_BY, build_everything, launcher_of, progress_log, recording
from optret_assets.graph.staleness import in_short, listing
from optret_assets.interface.updating import Update, exclusive_plan
from optret_assets.lake.pipeline import Pipeline
from optret_assets.lake.repairs import Repair
from optret_assets.project import ProjectFolder
from optret_assets.sources.revisions import with_files_named
from optret_assets.steps import configured, selected
from optret_assets.studies.study import Study


class Jobs(NamedTuple):
    """Each does what the one before does, and more."""

    find_stale: dg.JobDefinition
    repair: dg.JobDefinition
    update: dg.JobDefinition


@contextmanager
def _working(context: dg.OpExecutionContext, folder: Path, names: Names) -> Iterator[ProjectFolder]:
    claim(context)
    with errors_as_failures(names):
        yield ProjectFolder.open(folder)


def _rebuild(context: dg.OpExecutionContext, project: ProjectFolder, steps: Pipeline, names: Names) -> Update:
    with exclusive_plan(project, steps, progress_log(context), context.log.warning) as plan:
        update = Update(plan, steps)
        with update.start_workers(context.log.warning) as workers:
            build_everything(context, update, workers, names, progress_log(context))
    update.raise_failures()
    context.add_output_metadata({"partitions built": update.built, "incomplete month": plan.incomplete_month or "none"})
    return update


def study_job(folder: Path, names: Names, study: Study) -> dg.JobDefinition:
    """What `optret study` does."""

    @dg.op(name=names.name(f"rebuild_{study.group}"), out=dg.Out(dg.Nothing))
    def rebuild(context: dg.OpExecutionContext) -> None:
        with _working(context, folder, names) as project:
            _rebuild(context, project, selected(project, [study.report]), names)

    @dg.job(
        name=names.name(f"study_{study.group}"),
        description=f"Build what is missing or stale of the study: {study.title}.",
    )
    def studying() -> None:
        rebuild()

    return studying


def project_jobs(folder: Path, names: Names, *, with_own_assets: bool) -> Jobs:
    """The jobs of the project in that folder."""

    @dg.op(name=names.name("pull"), out=dg.Out(dg.Nothing))
    def pull(context: dg.OpExecutionContext) -> None:
        """Bring the files from WRDS or ThetaData up to date, if the project has any."""
        with _working(context, folder, names) as project:
            if project.settings.feed:
                from optret_assets.sources import pulling

                pulling.pull(project, [], context.log.warning, progress_log(context))

    @dg.op(name=names.name("rescan"), out=dg.Out(dg.Nothing))
    def rescan(context: dg.OpExecutionContext) -> None:
        """Read the source files that changed, and list what is stale and why."""
        with _working(context, folder, names) as project:
            steps = configured(project)
            with (
                exclusive_plan(project, steps, progress_log(context), context.log.warning) as plan,
                recording(context, Update(plan, steps, asked=[]), names) as recorder,
            ):
                stale = with_files_named(plan, recorder.freshness.stale())
        context.add_output_metadata({"result": in_short(stale), **listing(stale)})

    @dg.op(name=names.name("rebuild"), ins={"start": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing))
    def rebuild(context: dg.OpExecutionContext) -> None:
        """Read the source files that changed, and build every missing or stale partition."""
        with _working(context, folder, names) as project:
            plan = _rebuild(context, project, configured(project), names).plan
            Repair(plan.lake).finish()
            if with_own_assets and project.own_asset_files:
                materialize_stale(plan, context.instance, {LAUNCHED_BY: launcher_of(context.run), **process_tag()})

    @dg.job(name=names.name("find_stale"), description="Scan the sources, and list what is stale.")
    def finding() -> None:
        rescan()

    @dg.job(name=names.name("repair"), description="Scan the sources, and build what is missing or stale.")
    def repairing() -> None:
        rebuild()

    @dg.job(name=names.name("update"), description="Pull if the project has a feed, and then repair.")
    def updating() -> None:
        rebuild(pull())

    return Jobs(finding, repairing, updating)
