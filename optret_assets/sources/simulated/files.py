"""Streams tables to CSV and Parquet files, a batch at a time."""

from pathlib import Path

import pyarrow as pa
from pyarrow import csv, parquet

# Dictionaries only slow the writing of columns whose values hardly repeat.
REPEATING_COLUMNS = [
    *("secid", "date", "exdate", "strike_price", "optionid", "cfadj", "contract_size"),
    *("best_bid", "best_offer", "volume", "open_interest", "formation_date", "am_settlement", "days"),
]


class TableFiles:
    """Files under one folder, each opened by its first batch. Close it to complete them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writers: dict[str, csv.CSVWriter | parquet.ParquetWriter] = {}

    def append(self, name: str, table: pa.Table) -> None:
        """Add rows to the file `name`, whose suffix gives its format."""
        if name not in self._writers:
            self._writers[name] = _open(self._folder / name, table.schema)
        if table.num_rows:
            self._writers[name].write_table(table)

    def close(self) -> None:
        for writer in self._writers.values():
            writer.close()


def _open(path: Path, schema: pa.Schema) -> csv.CSVWriter | parquet.ParquetWriter:
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".csv":
        return csv.CSVWriter(str(path), schema, write_options=csv.WriteOptions(quoting_header="none"))
    codes = [field.name for field in schema if field.type == pa.string() and field.name != "contract_id"]
    return parquet.ParquetWriter(path, schema, compression="zstd", use_dictionary=[*REPEATING_COLUMNS, *codes])
