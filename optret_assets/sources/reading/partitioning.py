"""Writing a query's rows to a folder of Parquet for each month, in one pass and in bounded memory.

DuckDB's `copy ... partition_by` writes the same, but it copies every row several times and takes twice as long.
"""

import tempfile
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation
from pyarrow.fs import LocalFileSystem
from pyarrow.parquet import ParquetWriter

from optret_assets.lake.checksums import BLANK_CHECKSUM, CHECKSUM_KEY
from optret_assets.lake.database import GROUP_ROWS

HELD_ROWS = 2 * GROUP_ROWS  # in memory, while their months wait for a full group
OPEN_FILES = 64  # macOS allows a process 256
MOST_RUNS = 200  # in a chunk; with more, sorting the chunk by month is quicker than copying each
SAMPLE_ROWS = 4096

Piece = tuple[str, pa.RecordBatch]  # a month, and some of its rows
Group = tuple[str, pa.Table]  # a month, and the rows of one of its row groups


def write_months(rows: DuckDBPyRelation, dated_by: str, folder: Path, threads: int) -> None:
    """Write `folder/month=YYYY-MM/*.parquet`, by the date in the column `dated_by`. Raises DuckDB's errors."""
    try:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            pieces = (piece for chunk in _chunks(rows) for piece in _split(chunk, dated_by))
            _write(_row_groups(pieces, Path(scratch)), folder, threads)
    except OSError as error:
        raise duckdb.IOException(f"Could not write to {folder}: {error}") from error


def _chunks(rows: DuckDBPyRelation) -> Iterator[pa.RecordBatch]:
    try:
        with rows.to_arrow_reader(GROUP_ROWS) as reader:
            yield from reader
    except OSError as error:  # Arrow passes on only the text of DuckDB's error
        kind = duckdb.OutOfMemoryException if str(error).startswith("Out of Memory") else duckdb.Error
        raise kind(str(error)) from error


def _split(chunk: pa.RecordBatch, dated_by: str) -> Iterator[Piece]:
    """Into runs of one month. Each is a copy, since a slice would keep the whole chunk in memory."""
    months = chunk[dated_by].to_numpy(zero_copy_only=False).astype("datetime64[M]")
    if np.count_nonzero(np.diff(months)) > MOST_RUNS:
        order = months.argsort(kind="stable")
        chunk, months = chunk.take(order), months[order]
    changes = (np.flatnonzero(np.diff(months)) + 1).tolist()
    for start, end in pairwise([0, *changes, len(chunk)]):
        yield str(months[start]), pa.concat_batches([chunk[start:end]]) if changes else chunk


def _row_groups(pieces: Iterable[Piece], scratch: Path) -> Iterator[Group]:
    """Join each month's pieces into full groups, and a last one. Rows beyond HELD_ROWS wait under `scratch`."""
    held: dict[str, list[pa.RecordBatch]] = {}
    in_memory, waiting = Counter[str](), Counter[str]()

    def group(month: str) -> Group:
        del in_memory[month], waiting[month]
        return month, pa.Table.from_batches([*_take_back(scratch / month), *held.pop(month, [])])

    for month, rows in pieces:
        held.setdefault(month, []).append(rows)
        in_memory[month] += len(rows)
        waiting[month] += len(rows)
        if waiting[month] >= GROUP_ROWS:
            yield group(month)
        while in_memory.total() > HELD_ROWS:
            [(largest, _)] = in_memory.most_common(1)
            _set_aside(pa.Table.from_batches(held.pop(largest)), scratch / largest)
            del in_memory[largest]
    yield from map(group, list(waiting))


def _set_aside(rows: pa.Table, path: Path) -> None:
    with pa.OSFile(str(path), "ab") as file, pa.ipc.new_stream(file, rows.schema) as stream:
        stream.write_table(rows)


def _take_back(path: Path) -> Iterator[pa.RecordBatch]:
    if path.exists():
        with pa.OSFile(str(path)) as file:
            while file.tell() < file.size():
                yield from pa.ipc.open_stream(file)
        path.unlink()


def _write(groups: Iterable[Group], folder: Path, threads: int) -> None:
    """Each of the threads has a file of its own for a month. They take the groups in turn."""
    files: dict[tuple[str, int], ParquetWriter] = {}  # in the order of their last use
    writing: deque[Future[None]] = deque()
    with ExitStack() as closing, ThreadPoolExecutor(threads) as pool:
        for number, (month, rows) in enumerate(groups):
            if len(writing) == threads:
                writing.popleft().result()
            key, path = (month, number % threads), folder / f"month={month}" / f"data_{number}.parquet"
            files[key] = files.pop(key, None) or closing.enter_context(_open(path, rows))
            writing.append(pool.submit(files[key].write_table, rows))
            if len(files) > OPEN_FILES:
                files.pop(next(iter(files))).close()
        for write in writing:
            write.result()


def _open(path: Path, rows: pa.Table) -> ParquetWriter:
    path.parent.mkdir(exist_ok=True)
    file = ParquetWriter(
        path,
        rows.schema,
        LocalFileSystem(),
        compression="zstd",
        compression_level=2 if len(rows) >= GROUP_ROWS else 3,  # a full group is as small at the quicker level
        use_dictionary=[name for name in rows.column_names if _is_repetitive(rows[name])],
        # No query skips rows by a float, and Arrow would give a least value of 0 as -0.
        write_statistics=[field.name for field in rows.schema if field.type != pa.float64()],
        data_page_size=2**23,
        max_rows_per_page=2 * GROUP_ROWS,
        store_schema=False,
    )
    file.add_key_value_metadata({CHECKSUM_KEY: BLANK_CHECKSUM})
    return file


def _is_repetitive(column: pa.ChunkedArray) -> bool:
    """Whether a dictionary pays. An identifier may not repeat until the next day, so all of a text is looked at."""
    samples = [column[:SAMPLE_ROWS], *([column] if column.type == pa.string() else [])]
    return any(2 * len(sample.unique()) <= len(sample) for sample in samples)
