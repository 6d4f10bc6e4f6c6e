"""The Dagster entry point, for the project that `OPTRET_PROJECT` names or else the current folder."""

import dagster as dg

from optret_assets.graph.build import definitions_for
from optret_assets.project import default_folder

defs = dg.Definitions.merge(definitions_for(default_folder()), dg.Definitions(executor=dg.in_process_executor))
