"""What a project's settings ask of the study."""

from optret_assets.project import ProjectFolder
from optret_assets.settings.studies.iv_panel import IvPanelSettings, Origin
from optret_assets.studies.iv_panel.names import NAME
from optret_assets.studies.study import settings_of


def settings(project: ProjectFolder) -> IvPanelSettings:
    """The project's, or the defaults."""
    return settings_of(project, NAME, IvPanelSettings)


def origin(project: ProjectFolder) -> Origin:
    """Where the panel comes from: the study's files, or else the project's quotes, or else a simulation."""
    own = settings(project)
    if own.files:
        return "files"
    return "quotes" if project.settings.has_quotes and not own.simulated else "simulated"
