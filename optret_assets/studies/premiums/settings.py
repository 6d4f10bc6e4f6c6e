"""What a project's settings ask of the study."""

from dataclasses import asdict, replace

from optret_assets.project import ProjectFolder
from optret_assets.settings.studies.premiums import MODES, NAME, SCHEDULES, Mode, PremiumsSettings, Schedule
from optret_assets.studies.study import settings_of


def settings(project: ProjectFolder) -> PremiumsSettings:
    """The project's, or the defaults."""
    return settings_of(project, NAME, PremiumsSettings)


def schedule(project: ProjectFolder) -> Schedule:
    """That of the effort, with what the settings override."""
    own = settings(project)
    usual = SCHEDULES[own.effort or project.settings.models.effort]
    given = {name: getattr(own, name) for name in asdict(usual) if name in PremiumsSettings.model_fields}
    return replace(usual, **{name: value for name, value in given.items() if value is not None})


def modes(project: ProjectFolder) -> list[Mode]:
    """Those that the settings ask for, each once."""
    return [mode for mode in MODES if mode in settings(project).modes]
