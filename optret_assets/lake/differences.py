"""How the rows of two versions of a table differ."""

from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.lake.database import read_parquet
from optret_assets.lake.table import Table, quote


def changed_rows(
    db: DuckDBPyConnection, table: Table, before: Sequence[Path], after: Sequence[Path]
) -> DuckDBPyRelation:
    """A row per key that was `added`, `removed` or `changed`. For the last, `cells` lists the values that differ.

    A column that only one version has is not compared.
    """
    sides = {
        name: read_parquet(db, paths, by_name=True) if paths else db.sql(table.empty)
        for name, paths in (("before", before), ("after", after))
    }
    for name, rows in sides.items():
        rows.select('*, true as "#"').create_view(f"rows_{name}")
    shared = [name for name in table.names if all(name in rows.columns for rows in sides.values())]
    key, values = [quote(name) for name in table.key], [name for name in shared if name not in table.key]
    pairs = [(name.replace("'", "''"), f"old.{quote(name)}", f"new.{quote(name)}") for name in values]
    differs = [f"{old} is distinct from {new}" for _, old, new in pairs]
    cells = [
        f"if({test}, {{'name': '{name}', 'before': {old}::varchar, 'after': {new}::varchar}}, null)"
        for test, (name, old, new) in zip(differs, pairs, strict=True)
    ]
    return db.sql(f"""
        select
            {", ".join(f"coalesce(new.{name}, old.{name}) as {name}" for name in key)},
            case when old."#" is null then 'added' when new."#" is null then 'removed' else 'changed' end as "#change",
            if(old."#" and new."#", [cell for cell in [{", ".join(cells)}] if cell is not null], [null])
                ::struct(name varchar, before varchar, after varchar)[] as "#cells"
        from rows_before as old
        full join rows_after as new on {" and ".join(f"old.{name} is not distinct from new.{name}" for name in key)}
        where {" or ".join(['old."#" is null', 'new."#" is null', *differs])}
    """)


def changed_cells(table: Table, rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """The same, with a row for each changed value."""
    key = ", ".join(map(quote, table.key))
    cells = rows.select(f'{key}, "#change" as change, unnest("#cells") as cell')
    return cells.select(f'{key}, change, cell.name as "column", cell.before, cell.after').order(f'{key}, "column"')
