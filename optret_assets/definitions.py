"""The Dagster entry point, for the project that `OPTRET_PROJECT` names or else the current folder."""

from optret_assets.graph.build import project_definitions
from optret_assets.project import default_folder

defs = project_definitions(default_folder())
