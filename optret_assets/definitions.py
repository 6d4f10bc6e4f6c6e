"""The Dagster entry point, for the project that `OPTRET_PROJECT` names or else the current folder."""

from optret_assets.graph.build import definitions_for
from optret_assets.project import default_folder

defs = definitions_for(default_folder())
