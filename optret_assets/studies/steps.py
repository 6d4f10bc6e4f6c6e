"""A study's steps as the pipeline has them: under its name, on its own years, and with its report last."""

from dataclasses import replace
from datetime import date
from functools import cache, partial
from pathlib import Path

from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.basis import Answers, recording
from optret_assets.lake.code import CODE, version_of_objects
from optret_assets.lake.partitions import WHOLE, Axis, OwnYears
from optret_assets.lake.step import Input, Step
from optret_assets.plan import Plan
from optret_assets.plan.manifest import Manifest
from optret_assets.plan.task import Task, recorded_project
from optret_assets.project import ProjectFolder
from optret_assets.report import steps as main_report
from optret_assets.report.evidence import Evidence
from optret_assets.report.notices import SIMULATED
from optret_assets.report.page import render_page
from optret_assets.studies.files import recall, remember
from optret_assets.studies.study import Study


def study_steps(study: Study, project: ProjectFolder) -> list[Step]:
    """Declaring them opens no file. The years are found when they are first asked for."""
    steps = list(study.steps(project))
    if study.years:
        found = cache(partial(_years, study, project))
        axis = OwnYears(lambda: found()[0], lambda: found()[1])
        steps = [replace(step, axis=axis) if step.axis is Axis.TEST_YEARS else step for step in steps]
    own = partial(replace, group=study.group, study=study.name, is_simulated=study.is_simulated(project))
    return [own(step) for step in (*steps, _report_step(study, steps, project.study_report(study.name)))]


def _years(study: Study, project: ProjectFolder) -> tuple[list[str], OptretError | None]:
    """If the data gives none, those that were built stay in view, and each says why it cannot be built."""
    obstacle = None
    try:
        found = _found_years(study, project)
    except OptretError as error:
        built = project.lake.glob(f"{study.group}_*/[0-9][0-9][0-9][0-9].parquet")
        found, obstacle = [int(path.stem) for path in built] or [date.today().year], error
    return [str(year) for year in range(min(found), max(found) + 1)], obstacle


def _found_years(study: Study, project: ProjectFolder) -> list[int]:
    """The last answer is kept until something that it was found from changes."""
    assert study.years
    plan, name, code = Plan(project, Manifest()), f"years of {study.name}", version_of_objects(study.years)[0].hash
    basis, years = recall(project, name)
    if not isinstance(basis, dict) or basis.get(CODE) != code or Answers(plan).changes(basis):
        with recording(plan, [WHOLE]) as bases:
            years = study.years(recorded_project(plan))
        remember(project, name, bases[WHOLE] | {CODE: code}, list(map(int, years)))
    return list(map(int, years))


def notices(study: Study, evidence: Evidence) -> list[str]:
    """What a reader must know. The page and the command say the same."""
    return [*([SIMULATED] if evidence.is_simulated else []), *study.notices(evidence)]


def _write_report(study: Study, task: Task) -> DuckDBPyRelation:
    evidence, path = Evidence(task, study.is_simulated(task.project)), task.project.study_report(study.name)
    shown = notices(study, evidence), study.sections(evidence)
    page = render_page(study.title, study.subtitle, *shown, evidence.is_simulated, study.source)
    return main_report.write_page(task, path, page, study.headline(evidence))


def _report_step(study: Study, steps: list[Step], file: Path) -> Step:
    description = f"The study's page, report-{study.name}.html in the project's folder."
    return Step(
        replace(main_report.TABLE, name=study.report, description=description),
        study.group,
        Axis.OVERALL,
        partial(_write_report, study),
        inputs=tuple(Input(step.name) for step in steps),
        file=file,
    )
