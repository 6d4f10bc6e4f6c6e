"""The lake's tables as DuckDB views."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from optret_assets.lake.database import read_parquet
from optret_assets.lake.pipeline import Pipeline
from optret_assets.lake.store import Lake
from optret_assets.lake.table import quote


def attach(
    db: DuckDBPyConnection,
    lake: Lake,
    pipeline: Pipeline,
    table: str,
    partitions: Sequence[str],
    *,
    may_be_stale: bool = False,
) -> None:
    """Make those partitions a view under the table's name; an empty one if there are none.

    A stale partition may have other columns than the table has now. Those that it lacks are null.
    """
    step = pipeline[table]
    if step.view:
        attached = {name for (name,) in db.sql("show tables").fetchall()}
        for source in step.inputs:
            if source.table not in attached:
                attach(db, lake, pipeline, source.table, partitions, may_be_stale=may_be_stale)
        rows = db.sql(step.view)
    elif partitions:
        rows = read_parquet(db, [lake.path(table, partition) for partition in partitions], by_name=may_be_stale)
        if may_be_stale and (lacking := [c for c in step.table.columns if c.name not in rows.columns]):
            rows = rows.select(", ".join(["*", *(f"null::{c.type} as {quote(c.name)}" for c in lacking)]))
    else:
        rows = db.sql(step.table.empty)
    rows.create_view(table)
