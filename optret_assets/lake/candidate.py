"""What the builder must know of `candidate`, the table of rows that are about to be published."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
from duckdb import DuckDBPyConnection

from optret_assets.lake.database import GROUP_ROWS
from optret_assets.lake.partitions import BasePlan
from optret_assets.lake.pipeline import Node
from optret_assets.lake.step import Step
from optret_assets.lake.table import Column, Table, quote
from optret_assets.lake.task import RangeError

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 24
# A sum of row hashes does not depend on the order in which threads reach the rows.
COUNT_AND_HASH = "count(*), sum(hash(hash(*columns(*))))"


@dataclass(frozen=True)
class Part:
    """The rows of one partition: the query for them, their number, the sum of their hashes, and the first few."""

    query: str
    rows: int
    hash: int | None
    preview: pa.Table


def stored_columns(step: Step) -> tuple[Column, ...]:
    """Of a view, `candidate` needs only those of the preview."""
    return step.table.columns[:PREVIEW_COLUMNS] if step.view else step.table.columns


def parts_of_candidate(db: DuckDBPyConnection, plan: BasePlan, step: Step, nodes: Sequence[Node]) -> list[Part]:
    """One for each of the partitions that it holds."""
    names = [quote(column.name) for column in stored_columns(step) if not column.type.endswith(("blob", "[]"))]
    shown = ", ".join(names[:PREVIEW_COLUMNS])
    if len(nodes) == 1:
        [(rows, row_hashes)] = db.execute(f"select {COUNT_AND_HASH} from candidate").fetchall()
        preview = db.sql(f"select {shown} from candidate limit {PREVIEW_ROWS}").to_arrow_table()
        return [Part("from candidate", rows, row_hashes, preview)]

    assert step.dating
    column = step.dating.column
    found = db.execute(f"select {column}, {COUNT_AND_HASH} from candidate group by {column}").fetchall()
    by_day = {day: (rows, row_hashes) for day, rows, row_hashes in found}
    first_rows = db.sql(
        f"select {shown} from candidate "
        f"qualify row_number() over (partition by {column} order by rowid) <= {PREVIEW_ROWS} order by rowid"
    ).to_arrow_table()
    parts = []
    for node in nodes:
        days = step.dating.days(plan, node.partition)
        own = [by_day.pop(day) for day in days if day in by_day]
        query = f"from candidate where {column} between '{days[0]}' and '{days[-1]}'"
        preview = first_rows.filter([day in days for day in first_rows[column].to_pylist()]) if own else first_rows[:0]
        rows, row_hashes = map(sum, zip(*own, strict=True)) if own else (0, None)
        parts.append(Part(query, rows or 0, row_hashes, preview.slice(0, PREVIEW_ROWS).combine_chunks()))
    # Above one row group, the bytes that DuckDB writes depend on where the rows lay in their table.
    if by_day or max(part.rows for part in parts) > GROUP_ROWS:
        raise RangeError
    return parts


def timeline_of_candidate(db: DuckDBPyConnection, table: Table) -> dict[str, int] | None:
    """As a `Record` has it."""
    if not table.dated_by:
        return None
    timeline: Counter[str] = Counter()
    rows, values = db.table("candidate"), [quote(name) for name in table.names if name not in table.dated_by[1:]]
    for column in table.dated_by:
        hashes = f"strftime({column}, '%Y-%m') as month, sum(hash(hash({column}, {', '.join(values)})))"
        timeline.update(dict(rows.filter(f"{column} is not null").aggregate(hashes, "month").fetchall()))
    return dict(sorted(timeline.items()))
