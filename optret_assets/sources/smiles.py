"""The volatility surface from quotes alone."""

from duckdb import DuckDBPyRelation

from optret_assets.lake.task import Task
from optret_assets.sources.tables import SURFACE


def computed_surface(task: Task) -> DuckDBPyRelation:
    """No points."""
    return task.db.sql(SURFACE.empty)
