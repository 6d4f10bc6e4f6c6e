"""The formats that are not text, each read by its library. A sheet becomes CSV, and the others tables of Arrow."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineWorkbook, SheetTypeEnum

PARQUET = (".parquet", ".pq")
FEATHER = (".feather", ".arrow")
TYPED = (*PARQUET, *FEATHER, ".dta", ".sas7bdat", ".xpt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# A sheet is read into memory whole, and each part of a SAS file is sought from the file's beginning.
MAX_MEGABYTES = {".sas7bdat": 2000, ".xpt": 2000, **dict.fromkeys(WORKBOOKS, 50)}
CHUNK_ROWS = 10_000
SAS_CELLS = 5_000_000  # in a part
XPORT_RECORD = 80  # bytes


def tables(content: IO[bytes], suffix: str, most_rows: int = 0) -> Iterator[pa.Table]:
    """A typed file, a part at a time. `most_rows` says that no more will be looked at."""
    with _as_damage():
        if suffix in PARQUET:
            parquet = pyarrow.parquet.ParquetFile(content)
            yield parquet.schema_arrow.empty_table()
            yield from map(pa.table, parquet.iter_batches(CHUNK_ROWS if not most_rows else 1000))
        elif suffix in FEATHER:
            feather = pa.ipc.open_file(content)
            yield feather.schema.empty_table()
            yield from (pa.table(feather.get_batch(number)) for number in range(feather.num_record_batches))
        elif suffix == ".dta":
            with pd.read_stata(content, chunksize=CHUNK_ROWS) as stata:
                yield from map(_with_steady_types, stata)
        else:
            yield from _sas_tables(content, suffix, most_rows)


def sheet_names(content: IO[bytes]) -> list[str]:
    """Those of a workbook, without its charts."""
    with _as_damage(), CalamineWorkbook.from_filelike(content) as book:
        return [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def sheet_as_csv(content: IO[bytes], sheet: str) -> bytes:
    """In UTF-8, with a line for each row and dates in ISO form."""
    text = io.StringIO()
    with _as_damage(), CalamineWorkbook.from_filelike(content) as book:
        cells = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python()
    csv.writer(text).writerows(map(_as_text, row) for row in cells)
    return text.getvalue().encode()


def _sas_tables(content: IO[bytes], suffix: str, most_rows: int) -> Iterator[pa.Table]:
    """pandas reads neither the dates of a transport file nor all the names in a file that R wrote."""
    from pyreadstat import read_sas7bdat, read_xport

    if suffix == ".xpt" and content.seek(0, io.SEEK_END) % XPORT_RECORD:
        raise EOFError("it ends within a record")
    read: Callable[..., Any] = read_xport if suffix == ".xpt" else read_sas7bdat
    offset, limit = 0, 1000
    while not most_rows or offset < most_rows:
        content.seek(0)
        table = pa.table(read(content, row_offset=offset, row_limit=limit, output_format="dict")[0])
        # A column with no value yet becomes text, which later numbers and dates can be too.
        yield table.cast(pa.schema(f.with_type(pa.string()) if pa.types.is_null(f.type) else f for f in table.schema))
        if len(table) < limit:
            return
        offset, limit = offset + limit, min(SAS_CELLS // table.num_columns, most_rows or SAS_CELLS)


def _as_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).splitlines())


def _with_steady_types(rows: pd.DataFrame) -> pa.Table:
    """Whole numbers become floats in a part that lacks one, and each part has its own labels."""
    kinds = dict.fromkeys(rows.select_dtypes("integer"), "float64") | dict.fromkeys(
        rows.select_dtypes("category"), "str"
    )
    return pa.Table.from_pandas(rows.astype(kinds), preserve_index=False)


@contextmanager
def _as_damage() -> Iterator[None]:
    """The libraries raise errors of many kinds for a file that is cut short."""
    try:
        yield
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        raise OSError(str(error).strip().partition("\n")[0][:200]) from error
