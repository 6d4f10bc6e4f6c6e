"""The feed's files: one for each source, month and ticker, with a receipt that lists the days that are done."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection
from pyarrow import parquet

from optret_assets.sources.downloading.folder import SourceFolder
from optret_assets.sources.thetadata.endpoints import as_frame, schema_of


@dataclass(frozen=True)
class Part:
    """One ticker's month."""

    files: SourceFolder
    month: str
    ticker: str

    @property
    def name(self) -> str:
        """The month comes first, since Windows allows no file named CON.parquet, and CON is a ticker."""
        return f"{self.month}_{self.ticker}"

    def rows(self) -> pd.DataFrame | None:
        """None if the file is absent or damaged."""
        if not self.files.path(self.name).exists():
            return None
        try:
            with parquet.ParquetFile(self.files.path(self.name)) as file:
                return as_frame(file.read())
        except PermissionError:
            raise
        except (OSError, pa.ArrowException):
            return None

    def done(self) -> set[date]:
        """The days that need not be fetched. Without a receipt, they are those that the file has."""
        if "days" in (receipt := self.files.receipt(self.name)):
            return set(map(date.fromisoformat, receipt["days"]))
        rows = self.rows()
        return set() if rows is None else set(rows["date"].unique())

    def mark_done(self, days: Iterable[date]) -> None:
        """Those days and no others."""
        self.files.write_receipt(self.name, days=sorted(map(str, days)))

    def publish(self, db: DuckDBPyConnection, rows: pd.DataFrame) -> bool:
        """Returns whether the file changed."""
        schema = schema_of(list(rows.columns))
        table = pa.Table.from_pandas(rows.sort_values(list(rows.columns)), schema, preserve_index=False)
        return self.files.publish(db, self.name, schema, [table.replace_schema_metadata()])


def stored_parts(files: SourceFolder) -> list[Part]:
    """Those that have a file, oldest first."""
    names = sorted(path.stem for path in files.folder.glob("????-??_*.parquet"))
    return [Part(files, *name.split("_", maxsplit=1)) for name in names]


def newest_day(files: SourceFolder) -> date | None:
    """The last day on which any ticker has a row."""
    parts = stored_parts(files)
    found = (part.rows() for part in parts if part.month == parts[-1].month)
    return max((rows["date"].max() for rows in found if rows is not None), default=None)
