"""The positions, their characteristics and their returns as one frame."""

from datetime import date

import pandas as pd

from optret_assets.errors import OptretError, did_you_mean
from optret_assets.interface import Notify
from optret_assets.interface.dates import span_of
from optret_assets.interface.reading import main_tables, tell_of_tables
from optret_assets.lake.machine import GB
from optret_assets.lake.table import quote
from optret_assets.project import ProjectFolder

TABLES = ("positions", "characteristics", "option_returns")
KEY = ("formation_date", "underlying", "contract_id")
BYTES_PER_CELL = 16  # a double, in DuckDB's result and again in the frame


def panel(
    project: ProjectFolder, columns: list[str] | None, start: str | date | None, end: str | date | None, notify: Notify
) -> pd.DataFrame:
    """In the order of formation date and contract. A name that both have is the characteristic's."""
    first, last = span_of(start)[0] if start else date.min, span_of(end)[1] if end else date.max
    with main_tables(project, TABLES) as catalog:
        catalog.require(*TABLES)
        db, in_span = catalog.db, f"formation_date between '{first}' and '{last}'"
        owners = {name: table for table in TABLES[:2] for name in db.view(table).columns}
        chosen = list(dict.fromkeys([*KEY, *(owners if columns is None else columns)]))
        owners["ret"] = "option_returns"
        for name in chosen:
            if name not in owners:
                hint = did_you_mean(name, owners)
                raise OptretError(f"The panel has no column {name}.", f"{hint}docs/characteristics.md lists them.")
        _require_room(project, len(db.view("positions").filter(in_span)), len(chosen))
        selected = ", ".join(f"{owners[name]}.{quote(name)}" for name in dict.fromkeys([*chosen, "ret"]))
        rows = db.sql(
            f"""
            select {selected}
            from characteristics
            inner join positions using (formation_date, contract_id)
            left join option_returns using (formation_date, contract_id)
            where {in_span}
            order by formation_date, contract_id
            """
        )
        tell_of_tables(catalog, TABLES, notify)
        frame: pd.DataFrame = rows.df()
        return frame


def _require_room(project: ProjectFolder, rows: int, columns: int) -> None:
    needed, memory = rows * columns * BYTES_PER_CELL, project.settings.compute.machine.memory
    if needed > memory:
        raise OptretError(
            f"A panel of {rows:,} rows and {columns} columns needs about {needed / GB:.1f} GB of memory, and may use "
            f"{memory / GB:.1f} GB.",
            "Choose some `columns`, or a shorter span with `start` and `end`.",
        )
