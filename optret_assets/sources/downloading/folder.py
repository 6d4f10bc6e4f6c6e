"""A source's downloads: one Parquet file per part, and a receipt that says what need not be fetched again."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection
from pyarrow import parquet

from optret_assets.lake.database import read_parquet
from optret_assets.lake.files import replacing, write_text
from optret_assets.lake.table import quote


class _KeepOldFileError(Exception):
    """Leaves `replacing` without replacing."""


@dataclass(frozen=True)
class SourceFolder:
    """A file is replaced whole or not at all, and is left untouched if its rows are the same."""

    folder: Path

    def path(self, part: str) -> Path:
        return self.folder / f"{part}.parquet"

    def publish(self, db: DuckDBPyConnection, part: str, schema: pa.Schema, batches: Iterable[pa.Table]) -> bool:
        """Write the part, unless its file already has the same rows in any order. Returns whether it changed."""
        path = self.path(part)
        try:
            with replacing(path) as scratch:
                with parquet.ParquetWriter(scratch, schema, compression="zstd") as writer:
                    for batch in batches:
                        writer.write_table(batch)
                if self.has_schema(part, schema) and _has_same_rows(db, path, scratch, schema):
                    raise _KeepOldFileError
        except _KeepOldFileError:
            return False
        return True

    def has_schema(self, part: str, schema: pa.Schema) -> bool:
        try:
            return bool(parquet.read_schema(self.path(part)).equals(schema))
        except (FileNotFoundError, pa.ArrowInvalid):
            return False

    def receipt(self, part: str) -> dict[str, Any]:
        """Empty if there is none, or if the file has been lost or altered since."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            receipt: dict[str, Any] = json.loads(self._receipt_path(part).read_text(encoding="utf-8"))
            if receipt["bytes"] == self._size(part):
                return receipt
        return {}

    def write_receipt(self, part: str, **facts: object) -> None:
        write_text(self._receipt_path(part), json.dumps({**facts, "bytes": self._size(part)}, separators=(",", ":")))

    def remove_receipt(self, part: str) -> None:
        self._receipt_path(part).unlink(missing_ok=True)

    def remove_scraps(self) -> None:
        """What a killed pull left."""
        for scratch in self.folder.rglob(".*.tmp"):
            scratch.unlink()

    def _size(self, part: str) -> int | None:
        return self.path(part).stat().st_size if self.path(part).exists() else None

    def _receipt_path(self, part: str) -> Path:
        return self.folder / ".finished" / f"{part}.json"


def _has_same_rows(db: DuckDBPyConnection, old: Path, new: Path, schema: pa.Schema) -> bool:
    content = f"count(*), sum(hash(hash({', '.join(map(quote, schema.names))})))"
    try:
        before = read_parquet(db, [old]).aggregate(content).fetchall()
    except duckdb.Error:
        return False
    return before == read_parquet(db, [new]).aggregate(content).fetchall()
