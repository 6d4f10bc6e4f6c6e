"""Daily option quotes to forecasts of delta-hedged returns, portfolios and evidence.

    import optret_assets as optret

    project = optret.open("study")
    project.run()
    panel = project.panel()

docs/python.md is the manual. Importing this loads nothing heavy: each method imports what it needs.
"""

from optret_assets.errors import OptretError
from optret_assets.interface.project import Project, open

__all__ = ["OptretError", "Project", "open"]
