"""The IO manager that hands optret's tables to a team's own assets."""

from pathlib import Path

import dagster as dg
import pandas as pd

from optret_assets.graph.failures import errors_as_failures, for_the_ui
from optret_assets.graph.naming import Names
from optret_assets.interface import reading
from optret_assets.project import ProjectFolder

TABLES_RESOURCE = "optret_tables"


class TableReader(dg.IOManager):
    """An input gets the rows of its table, or those of the mapped partitions."""

    def __init__(self, folder: Path, names: Names) -> None:
        self._folder, self._names = folder, names

    def load_input(self, context: dg.InputContext) -> pd.DataFrame:
        partitions = list(context.asset_partition_keys) if context.has_asset_partitions else None
        with errors_as_failures(self._names):
            project, table = ProjectFolder.open(self._folder), context.asset_key.path[-1]
            return reading.table(
                project, table, partitions, lambda notice: context.log.warning(for_the_ui(notice, self._names))
            )

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        """A step has published its partition itself by now."""
