"""Whole-project jobs. They start the same runs as `optret run`, so new months need no reload of the definitions."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import dagster as dg

from optret_assets.graph.executors import LiveExecutor
from optret_assets.graph.failures import errors_as_failures
from optret_assets.graph.naming import Names
from optret_assets.graph.orphans import claim
from optret_assets.graph.staleness import in_short, listing
from optret_assets.graph.workers import usual_workers
from optret_assets.interface.updating import Summary, update
from optret_assets.project import ProjectFolder
from optret_assets.studies.study import Study

AFTER = {"start": dg.In(dg.Nothing)}


class Jobs(NamedTuple):
    """Each does what the one before does, and more."""

    find_stale: dg.JobDefinition
    repair: dg.JobDefinition
    update: dg.JobDefinition


@contextmanager
def _working(context: dg.OpExecutionContext, folder: Path) -> Iterator[ProjectFolder]:
    claim(context)
    with errors_as_failures():
        yield ProjectFolder.open(folder)


def _rebuilt(context: dg.OpExecutionContext, folder: Path, names: Names, assets: list[str]) -> Summary:
    def report(stage: str, done: int, total: int) -> None:
        context.log.info(f"{done}/{total} {stage}")

    launcher = context.instance.get_ref() if context.instance.is_persistent else None
    workers = partial(usual_workers, notify=context.log.warning, launcher=launcher, prefix=names.prefix)
    with _working(context, folder) as project:
        summary = update(project, assets, report, context.log.warning, workers)
    if summary.failures:
        raise dg.Failure("\n\n".join(summary.failures), {"partitions built": summary.built}, allow_retries=False)
    return summary


def study_job(folder: Path, names: Names, study: Study) -> dg.JobDefinition:
    """What `optret study` does."""

    @dg.op(name=names.name(f"rebuild_{study.group}"), out=dg.Out(dg.Nothing))
    def rebuild(context: dg.OpExecutionContext) -> None:
        context.add_output_metadata({"partitions built": _rebuilt(context, folder, names, [study.report]).built})

    @dg.job(
        name=names.name(f"study_{study.group}"),
        description=f"Build what is missing or stale of the study: {study.title}.",
    )
    def studying() -> None:
        rebuild()

    return studying


def project_jobs(folder: Path, names: Names) -> Jobs:
    """The jobs of the project in that folder."""

    @dg.op(name=names.name("pull"), out=dg.Out(dg.Nothing))
    def pull(context: dg.OpExecutionContext) -> None:
        """Bring the files from WRDS up to date, if the project has any."""
        with _working(context, folder) as project:
            if project.settings.wrds:
                from optret_assets.sources.wrds import download

                download.pull(project, [], context.log.warning, lambda name, done, total: None)

    @dg.op(name=names.name("rescan"), ins=AFTER, out=dg.Out(dg.Nothing))
    def rescan(context: dg.OpExecutionContext) -> None:
        """Read the source files that changed, and list what is stale and why."""
        with _working(context, folder):
            stale = LiveExecutor(folder).stale()
        context.add_output_metadata({"result": in_short(stale), **listing(stale)})

    @dg.op(name=names.name("rebuild"), ins=AFTER, out=dg.Out(dg.Nothing))
    def rebuild(context: dg.OpExecutionContext) -> None:
        """Build every missing or stale partition, each in a run of its own."""
        summary = _rebuilt(context, folder, names, [])
        incomplete = summary.plan.incomplete_month or "none"
        context.add_output_metadata({"partitions built": summary.built, "incomplete month": incomplete})

    @dg.job(name=names.name("find_stale"), description="Scan the sources, and list what is stale.")
    def finding() -> None:
        rescan()

    @dg.job(name=names.name("repair"), description="Scan the sources, and build what is missing or stale.")
    def repairing() -> None:
        rebuild(rescan())

    @dg.job(name=names.name("update"), description="Pull from WRDS if the project uses it, and then repair.")
    def updating() -> None:
        rebuild(rescan(pull()))

    return Jobs(finding, repairing, updating)
