"""A study's steps as the pipeline has them: under its name, on its own years, and with its report last."""

from dataclasses import replace
from datetime import date
from functools import cache, partial

import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.code import code_version, digest
from optret_assets.lake.files import write_text
from optret_assets.lake.step import Input, Step, Uses
from optret_assets.lake.task import Task
from optret_assets.plan import Axis, OwnYears, Plan
from optret_assets.project import ProjectFolder
from optret_assets.report import steps as main_report
from optret_assets.report.evidence import Evidence
from optret_assets.report.notices import SIMULATED
from optret_assets.report.page import render_page
from optret_assets.sources import direct
from optret_assets.studies.files import remembered
from optret_assets.studies.study import Study, Years


def study_steps(study: Study, project: ProjectFolder) -> list[Step]:
    """Declaring them opens no file. The years are found when they are first asked for."""
    steps = list(study.steps(project))
    if study.years:
        found = cache(partial(_years, study, study.years, project))
        axis = OwnYears(lambda: found()[0])

        def guarded(uses: Uses, plan: Plan, year: str) -> dict[str, object]:
            if obstacle := found()[1]:
                raise obstacle
            return dict(uses(plan, year))

        steps = [
            replace(step, axis=axis, uses=partial(guarded, step.uses)) if step.axis is Axis.TEST_YEARS else step
            for step in steps
        ]
    own = partial(replace, group=study.group, study=study.name, simulated=study.is_simulated(project))
    return [own(step) for step in (*steps, _report_step(study, steps))]


def _years(study: Study, years: Years, project: ProjectFolder) -> tuple[list[str], OptretError | None]:
    """If the data gives none, those that were built stay in view, and each says why it cannot be built."""
    name, obstacle = f"years of {study.name}", None
    try:
        basis = [years.depend_on(project), code_version((f"studies/{study.group}", *direct.CODE))]
        found = remembered(project, name, basis, lambda: [int(year) for year in years.find(project)])
    except OptretError as error:
        built = project.lake.glob(f"{study.group}_*/[0-9][0-9][0-9][0-9].parquet")
        found, obstacle = [int(path.stem) for path in built] or [date.today().year], error
    return [str(year) for year in range(min(found), max(found) + 1)], obstacle


def notices(study: Study, evidence: Evidence) -> list[str]:
    """What a reader must know. The page and the command say the same."""
    return [*([SIMULATED] if evidence.is_simulated else []), *study.notices(evidence)]


def _report_step(study: Study, steps: list[Step]) -> Step:
    def write(task: Task) -> DuckDBPyRelation:
        project = task.plan.project
        evidence, path = Evidence(task.db, task.plan, study.is_simulated(project)), project.study_report(study.name)
        shown = notices(study, evidence), study.sections(evidence)
        page = render_page(study.title, study.subtitle, *shown, evidence.is_simulated, study.source)
        write_text(path, page)
        task.notes["report"] = path
        task.notes["headline"] = study.headline(evidence).shown
        return task.db.from_arrow(pa.table({"file": [path.name], "hash": [digest(page)]}))

    def uses(plan: Plan, partition: str) -> dict[str, object]:
        own = plan.settings.studies.get(study.name) or study.settings()
        shared = plan.settings.models.model_dump(include={"effort", "seed"})
        return {f"[studies.{study.name}]": own.model_dump(), "[models]": shared}

    description = f"The study's page, report-{study.name}.html in the project's folder."
    return Step(
        replace(main_report.TABLE, name=study.report, description=description),
        study.group,
        Axis.OVERALL,
        write,
        code=("report", "studies", f"studies/{study.group}", f"studies/{study.group}/report"),
        inputs=tuple(Input(step.name) for step in steps),
        uses=uses,
        file=lambda project: project.study_report(study.name),
    )
