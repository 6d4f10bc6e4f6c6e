"""The downloaded files: one Parquet file per source and part, and a receipt for each finished month."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import pyarrow as pa
from pyarrow import compute, csv, parquet

from optret_assets.errors import OptretError
from optret_assets.lake.files import replacing
from optret_assets.sources.downloading.folder import SourceFolder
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


@dataclass(frozen=True)
class Parts(SourceFolder):
    """One source's folder."""

    table: WrdsTable

    @property
    def schema(self) -> pa.Schema:
        return pa.schema({name: TYPES[kind] for name, kind in self.table.columns.items()})

    @property
    def has_downloads(self) -> bool:
        return any(path.stem != PLACEHOLDER for path in self.folder.glob("*.parquet"))

    def covered(self, month: str) -> Securities:
        """The securities whose rows of the month are all here. A lost or altered file covers none."""
        receipt = self.receipt(month)
        if receipt.get("columns") != list(self.table.columns):
            return frozenset()
        securities = receipt.get("securities", ())
        return None if securities is None else frozenset(securities)

    def finish(self, month: str, securities: Securities) -> None:
        """Record that the month need not be fetched again for those securities."""
        listed = None if securities is None else sorted(securities)
        self.write_receipt(month, columns=list(self.table.columns), securities=listed)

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

    def tidy(self) -> None:
        """Remove what a killed pull left, and keep an empty file only while the source's pattern needs one."""
        self.remove_scraps()
        if self.has_downloads:
            self.path(PLACEHOLDER).unlink(missing_ok=True)
        elif not self.has_schema(PLACEHOLDER, self.schema):
            with replacing(self.path(PLACEHOLDER)) as scratch:
                parquet.write_table(self.schema.empty_table(), scratch)
