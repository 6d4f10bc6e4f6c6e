"""The downloaded files: one Parquet file per source and part, and a receipt for each finished month."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection
from pyarrow import compute, csv, parquet

from optret_assets.errors import OptretError
from optret_assets.lake.database import read_parquet
from optret_assets.lake.files import replacing, write_text
from optret_assets.lake.table import quote
from optret_assets.sources.wrds.tables import Kind, WrdsTable

WHOLE, PLACEHOLDER = "all", "empty"  # the parts that are not months
TYPES: dict[Kind, pa.DataType] = {
    "whole": pa.int64(),
    "number": pa.float64(),
    "date": pa.date32(),
    "text": pa.string(),
    "code": pa.string(),
}
BATCH_ROWS = 2**18

# The securities that a file covers. None stands for all.
Securities = frozenset[int] | None


class _KeepOldFileError(Exception):
    """Leaves `replacing` without replacing."""


@dataclass(frozen=True)
class Parts:
    """One source's folder."""

    table: WrdsTable
    folder: Path

    @property
    def schema(self) -> pa.Schema:
        return pa.schema({name: TYPES[kind] for name, kind in self.table.columns.items()})

    @property
    def has_downloads(self) -> bool:
        return any(path.stem != PLACEHOLDER for path in self.folder.glob("*.parquet"))

    def path(self, part: str) -> Path:
        return self.folder / f"{part}.parquet"

    def covered(self, month: str) -> Securities:
        """The securities whose rows of the month are all here. A lost or altered file covers none."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            receipt = json.loads(self._receipt(month).read_text(encoding="utf-8"))
            if receipt["columns"] == list(self.table.columns) and receipt["bytes"] == self.path(month).stat().st_size:
                return None if receipt["securities"] is None else frozenset(receipt["securities"])
        return frozenset()

    def finish(self, month: str, securities: Securities) -> None:
        """Record that the month need not be fetched again for those securities."""
        receipt = {
            "columns": list(self.table.columns),
            "bytes": self.path(month).stat().st_size,
            "securities": None if securities is None else sorted(securities),
        }
        write_text(self._receipt(month), json.dumps(receipt, separators=(",", ":")))

    def reopen(self, month: str) -> None:
        """Have the month fetched again. Its file stays until then."""
        self._receipt(month).unlink(missing_ok=True)

    def parse(self, chunk: bytearray) -> pa.Table:
        """Type a chunk of the server's CSV. Whole numbers may come as `1.0000`, so they are read as floats."""
        types = {name: TYPES["number" if kind == "whole" else kind] for name, kind in self.table.columns.items()}
        try:
            rows = csv.read_csv(
                pa.BufferReader(chunk),
                csv.ReadOptions(column_names=list(types)),
                csv.ParseOptions(newlines_in_values=b'"' in chunk),
                csv.ConvertOptions(column_types=types, null_values=["", "NaN"], strings_can_be_null=True),
            )
            return rows.cast(self.schema)
        except pa.ArrowInvalid as error:
            raise OptretError(
                f"{self.table} has a value that does not fit its column: {error}.",
                f"Export the table, mend the value, and name the files under [sources.{self.table.source}].",
            ) from None

    def rows_of(self, month: str, securities: Collection[int]) -> Iterator[pa.Table]:
        """The rows that the month's file has of those securities."""
        wanted = compute.field(self.table.identifier).isin(list(securities))
        with parquet.ParquetFile(self.path(month)) as file:
            for batch in file.iter_batches(BATCH_ROWS):
                yield pa.Table.from_batches([batch]).filter(wanted)

    def publish(self, db: DuckDBPyConnection, part: str, batches: Iterable[pa.Table]) -> bool:
        """Write the part, unless its file already has the same rows in any order. Returns whether it changed."""
        path = self.path(part)
        try:
            with replacing(path) as scratch:
                with parquet.ParquetWriter(scratch, self.schema, compression="zstd") as writer:
                    for batch in batches:
                        writer.write_table(batch)
                if self._has_schema(path) and self._has_same_rows(db, path, scratch):
                    raise _KeepOldFileError
        except _KeepOldFileError:
            return False
        return True

    def tidy(self) -> None:
        """Remove what a killed pull left, and keep an empty file only while the source's pattern needs one."""
        for scratch in self.folder.rglob(".*.tmp"):
            scratch.unlink()
        if self.has_downloads:
            self.path(PLACEHOLDER).unlink(missing_ok=True)
        elif not self._has_schema(self.path(PLACEHOLDER)):
            with replacing(self.path(PLACEHOLDER)) as scratch:
                parquet.write_table(self.schema.empty_table(), scratch)

    def _has_same_rows(self, db: DuckDBPyConnection, old: Path, new: Path) -> bool:
        content = f"count(*), sum(hash(hash({', '.join(map(quote, self.table.columns))})))"
        try:
            before = read_parquet(db, [old]).aggregate(content).fetchall()
        except duckdb.Error:
            return False
        return before == read_parquet(db, [new]).aggregate(content).fetchall()

    def _has_schema(self, path: Path) -> bool:
        try:
            return bool(parquet.read_schema(path).equals(self.schema))
        except (FileNotFoundError, pa.ArrowInvalid):
            return False

    def _receipt(self, month: str) -> Path:
        return self.folder / ".finished" / f"{month}.json"
