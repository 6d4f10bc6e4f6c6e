"""What the UI shows of a table, a materialization and a check."""

import base64
from pathlib import Path
from typing import Any

import dagster as dg
import pandas as pd

from optret_assets.lake.builder import Built
from optret_assets.lake.expectations import Verdict
from optret_assets.lake.notes import Chart, Note
from optret_assets.lake.partitions import WHOLE
from optret_assets.lake.table import Table

PREVIEW_CELL_CHARACTERS = 80


def column_schema(table: Table) -> dict[str, Any]:
    """The table's declared columns and key."""
    columns = [dg.TableColumn(column.name, column.type, column.description) for column in table.columns]
    return {"dagster/column_schema": dg.TableSchema(columns), "key": ", ".join(table.key)}


def of_partition(built: Built, path: Path) -> dict[str, Any]:
    """What is shown of a published partition."""
    record = built.record
    return {
        "dagster/row_count" if path.stem == WHOLE else "dagster/partition_row_count": record.rows,
        **({"data": "simulated"} if record.simulated else {}),
        **{name: shown(note, record.simulated) for name, note in built.notes.items()},
        **({} if built.preview is None else {"preview": _table(built.preview.column_names, built.preview.to_pylist())}),
        "path": shown(path),
        "fingerprint": record.fingerprint,
    }


def check_evaluation(key: dg.AssetKey, partition: str | None, verdict: Verdict, target: Any) -> dg.AssetCheckEvaluation:
    """A suite's outcome, rule by rule. `target` names the materialization that it follows."""
    metadata = {} if verdict.outcomes is None else {"expectations": shown(verdict.outcomes)}
    if verdict.failure:
        metadata |= {"cause": verdict.failure.cause, "where": verdict.place, "remedy": verdict.failure.remedy}
    severity = dg.AssetCheckSeverity.ERROR if verdict.is_blocking else dg.AssetCheckSeverity.WARN
    passed = verdict.failure is None
    return dg.AssetCheckEvaluation(key, verdict.suite, passed, metadata, target, severity, partition=partition)


def shown(note: Note, is_simulated: bool = False, longest: int = PREVIEW_CELL_CHARACTERS) -> Any:
    """A note as a value of Dagster's metadata. A table's cells are cut at `longest` characters."""
    if isinstance(note, Path):
        return dg.MetadataValue.path(note)
    if isinstance(note, Chart):
        from optret_assets.report.charts import png

        picture = base64.b64encode(png(note, is_simulated)).decode()
        return dg.MetadataValue.md(f"![{note.y_label}](data:image/png;base64,{picture})")
    if isinstance(note, pd.DataFrame):
        return _table([str(name) for name in note.columns], note.to_dict("records"), longest)
    return note


def _table(names: list[str], rows: list[dict[Any, Any]], longest: int = PREVIEW_CELL_CHARACTERS) -> Any:
    """A table and not Markdown, so that a ticker or a file name stays text."""
    records = [dg.TableRecord({str(name): _cell(value, longest) for name, value in row.items()}) for row in rows]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in names]))


def _cell(value: Any, longest: int) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if len(text) <= longest else f"{text[:longest]}…"
