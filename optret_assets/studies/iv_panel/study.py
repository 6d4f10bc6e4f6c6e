"""The study's declaration."""

from optret_assets.project import ProjectFolder
from optret_assets.studies.iv_panel.model_steps import model_steps
from optret_assets.studies.iv_panel.names import NAME
from optret_assets.studies.iv_panel.panel_steps import panel_steps
from optret_assets.studies.iv_panel.report import notices, page
from optret_assets.studies.iv_panel.settings import origin
from optret_assets.studies.study import Study


def _is_simulated(project: ProjectFolder) -> bool:
    return origin(project) == "simulated" or (origin(project) == "quotes" and project.is_simulated)


STUDY = Study(
    name=NAME,
    title="Explaining implied volatility",
    subtitle="An asset's implied volatility, from the same day's option activity and realized volatility",
    source="Implied Volatility Prediction from Options Data, by Danjou, Legrand, Meric and von Siemens",
    steps=lambda project: [*panel_steps(project), *model_steps(project)],
    is_simulated=_is_simulated,
    headline=page.headline,
    sections=page.sections,
    notices=notices.notices,
)
