"""Forecasts as first issued. They lie outside the lake and are never rewritten, since nothing could rebuild them."""

from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from duckdb import DuckDBPyRelation

from optret_assets.lake.code import digest
from optret_assets.lake.files import replacing
from optret_assets.plan import Plan
from optret_assets.project import Project

ISSUED = "issued_forecasts"


def issued_folder(project: Project) -> Path:
    """Another horizon, or another simulated market, has a record of its own."""
    settings = project.settings
    market = f"-simulated-{digest(settings.simulation)[:8]}" if settings.simulation else ""
    return project.folder / "issued" / f"{settings.study.horizon}{market}"


def issue(plan: Plan, forecasts: DuckDBPyRelation) -> None:
    """Keep each model's forecasts for each formation date, unless it has issued some before."""
    rows, now = forecasts.to_arrow_table(), datetime.now(UTC).replace(tzinfo=None)
    is_live = {p.formation_date: p.end_date is None and max(plan.data_days) < p.due_date for p in plan.periods}
    for day, model in forecasts.select("formation_date, model").distinct().fetchall():
        path = issued_folder(plan.project) / model / f"{day}.parquet"
        if not path.exists():
            own = rows.filter((pc.field("formation_date") == day) & (pc.field("model") == model))
            for name, value in (("issued_at", now), ("is_live", is_live[day])):
                own = own.append_column(name, pa.repeat(value, len(own)))
            with replacing(path) as scratch:
                pyarrow.parquet.write_table(own, scratch, compression="zstd")
