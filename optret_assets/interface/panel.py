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
        by_contract, *families = (catalog.pipeline[source.table].table for source in catalog.pipeline[TABLES[1]].inputs)
        owners = dict.fromkeys(db.view("positions").columns, "positions")
        owners |= dict.fromkeys(by_contract.names, by_contract.name)
        owners |= {name: table.name for table in families for name in table.names if name not in table.key}
        chosen = list(dict.fromkeys([*KEY, *(owners if columns is None else columns), "ret"]))
        owners["ret"] = "option_returns"
        for name in chosen:
            if name not in owners:
                hint = did_you_mean(name, owners)
                raise OptretError(f"The panel has no column {name}.", f"{hint}docs/characteristics.md lists them.")
        _require_room(project, len(db.view("positions").filter(in_span)), len(chosen))
        narrow = [name for name in (*chosen, "bucket") if owners[name] in (*TABLES, by_contract.name)]
        rows = db.sql(
            f"""
            select {", ".join(f"{owners[name]}.{quote(name)}" for name in dict.fromkeys(narrow))}
            from {by_contract.name}
            inner join positions using (formation_date, contract_id)
            left join option_returns using (formation_date, contract_id)
            where {in_span}
            order by formation_date, contract_id
            """
        ).df()
        # Most columns are a stock's. Spreading them over its contracts here spares DuckDB the sort of wide rows.
        parts = [rows]
        for table in families:
            if names := [name for name in chosen if owners[name] == table.name]:
                values = db.view(table.name).filter(in_span).select(*map(quote, (*table.key, *names))).df()
                wanted = pd.MultiIndex.from_frame(rows[list(table.key)])
                parts.append(values.set_index(list(table.key)).reindex(wanted).reset_index(drop=True))
        tell_of_tables(catalog, TABLES, notify)
        frame: pd.DataFrame = pd.concat(parts, axis="columns")[chosen]
        return frame


def _require_room(project: ProjectFolder, rows: int, columns: int) -> None:
    needed, memory = rows * columns * BYTES_PER_CELL, project.settings.compute.machine.memory
    if needed > memory:
        raise OptretError(
            f"A panel of {rows:,} rows and {columns} columns needs about {needed / GB:.1f} GB of memory, and may use "
            f"{memory / GB:.1f} GB.",
            "Choose some `columns`, or a shorter span with `start` and `end`.",
        )
