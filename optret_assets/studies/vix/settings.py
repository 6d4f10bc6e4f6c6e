"""What a project's settings ask of the study."""

from optret_assets.project import ProjectFolder
from optret_assets.settings.studies.vix import NAME, VixSettings
from optret_assets.studies.study import settings_of


def settings(project: ProjectFolder) -> VixSettings:
    """The project's, or the defaults."""
    return settings_of(project, NAME, VixSettings)
