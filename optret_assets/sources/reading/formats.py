"""The formats that are not text, each read by its library. A sheet becomes CSV, and the others tables of Arrow."""

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineWorkbook, SheetTypeEnum

PARQUET = (".parquet", ".pq")
FEATHER = (".feather", ".arrow")
TYPED = (*PARQUET, *FEATHER, ".dta", ".sas7bdat", ".xpt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# These are read into memory whole.
MAX_MEGABYTES = {".xpt": 250, **dict.fromkeys(WORKBOOKS, 50)}
CHUNK_ROWS = 10_000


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
        elif suffix == ".sas7bdat":
            with pd.read_sas(content, format="sas7bdat", encoding="infer", chunksize=CHUNK_ROWS) as sas:
                yield from map(_with_steady_types, sas)
        else:
            # pandas reads neither the dates of a transport file nor its version 8.
            from pyreadstat import read_xport

            yield _with_steady_types(read_xport(content, row_limit=most_rows)[0])


def sheet_names(content: IO[bytes]) -> list[str]:
    """Those of a workbook, without its charts."""
    with _as_damage(), CalamineWorkbook.from_filelike(content) as book:
        return [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def sheet_as_csv(content: IO[bytes], sheet: str) -> bytes:
    """In UTF-8, with a line for each row and dates in ISO form."""
    text = io.StringIO()
    with _as_damage(), CalamineWorkbook.from_filelike(content) as book:
        csv.writer(text).writerows(map(_as_text, row) for row in book.get_sheet_by_name(sheet).to_python())
    return text.getvalue().encode()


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
