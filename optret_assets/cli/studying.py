"""`optret study`."""

from pathlib import Path

from optret_assets.catalog import open_catalog
from optret_assets.cli.building import run
from optret_assets.cli.console import say, show, warn
from optret_assets.interface.reading import last_scanned
from optret_assets.project import SETTINGS_FILE, ProjectFolder
from optret_assets.report.evidence import Evidence
from optret_assets.steps import selected
from optret_assets.studies.registry import study_named
from optret_assets.studies.steps import notices

NEW_PROJECT = """\
# Written by `optret study {name}`. A study whose section names no data runs on simulated data.
# docs/studies/{name}.md lists its settings.
[studies.{name}]

[models]
effort = "quick"
"""


def study(folder: Path, name: str) -> None:
    """Build what is stale of one study and of what it reads, and print its headline."""
    chosen = study_named(name)
    if not (folder / SETTINGS_FILE).exists():
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / SETTINGS_FILE).open("x", encoding="utf-8") as file:
            file.write(NEW_PROJECT.format(name=name))
        warn(f"There was no project in {folder.resolve()}, so {SETTINGS_FILE} was written there.", style="none")
    project = ProjectFolder.open(folder)
    if is_simulated := chosen.is_simulated(project):
        warn(f"The study runs on simulated data. docs/studies/{name}.md has the settings of [studies.{name}].", "none")
    run(folder, [chosen.report])
    plan, steps = last_scanned(project), selected(project, [chosen.report])
    with open_catalog(plan, steps, [step.name for step in steps if step.study]) as catalog:
        evidence = Evidence(catalog.overall, is_simulated)
        sheet = chosen.headline(evidence)
        show(sheet)
        for text in (sheet.note, *notices(chosen, evidence), f"Report: {project.study_report(name)}"):
            say(text)
