"""Finding the files that the settings name. A member of a zip archive counts as a file, and so does a sheet."""

import glob
import gzip
import io
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, cast

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from optret_assets.errors import OptretError
from optret_assets.sources.reading import formats
from optret_assets.sources.reading.formats import MAX_MEGABYTES, PARQUET, TYPED, WORKBOOKS

DAMAGED = "Fetch or export it again, or leave it out of `files`."
TABLES = (".csv", ".tsv", ".txt", ".gz", *TYPED, *WORKBOOKS)  # what is taken from a folder or an archive
UNREAD = (".7z", ".rar", ".tar")


@dataclass(frozen=True)
class DataFile:
    """`name` is its path as the user knows it. `size` is in bytes, once it is out of any archive."""

    path: Path
    name: str
    size: int
    member: str | None = None
    sheet: str | None = None

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.member or self.path.name).suffix.lower()

    @property
    def format(self) -> str:
        """The suffix that it has once it is uncompressed."""
        return PurePosixPath((self.member or self.path.name).lower().removesuffix(".gz")).suffix

    @property
    def is_converted(self) -> bool:
        """Whether it must become CSV or Parquet before DuckDB can read it."""
        return self.format in (*TYPED, *WORKBOOKS) and self.suffix not in PARQUET

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its content, uncompressed. That of a sheet is CSV."""
        with _explained(self.name), ExitStack() as stack:
            if self.sheet:
                yield io.BytesIO(_sheet_as_csv(replace(self, sheet=None), self.sheet, self.path.stat().st_ctime_ns))
                return
            if self.member:
                file = stack.enter_context(stack.enter_context(zipfile.ZipFile(self.path)).open(self.member))
            else:
                file = stack.enter_context(self.path.open("rb"))
            yield cast(IO[bytes], stack.enter_context(gzip.open(file))) if self.suffix == ".gz" else file

    def tables(self, most_rows: int = 0) -> Generator[pa.Table, None, None]:
        """The rows of a typed file, a part at a time. `most_rows` says that no more will be looked at."""
        with self.open() as content:
            yield from formats.tables(content, self.format, most_rows)


def matching(folder: Path, written: str) -> list[str]:
    """The files that a path, a pattern or a folder's name stands for, relative to `folder` unless it is absolute."""
    pattern = str(Path(written).expanduser())
    if (folder / pattern).is_file():
        return [pattern]
    is_folder = (folder / pattern).is_dir()
    pattern = str(Path(glob.escape(pattern), "**", "*")) if is_folder else pattern
    found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    wanted = [name for name in found if not is_folder or _is_table(name) or name.lower().endswith(".zip")]
    return [name for name in wanted if (folder / name).is_file()]


def contents(path: Path, name: str) -> list[DataFile]:
    """The file itself or, of a zip archive or a workbook, the tables in it."""
    suffix = path.suffix.lower()
    if suffix in UNREAD:
        raise OptretError(
            f"{name} is an archive of a kind that optret does not open.", "Unpack it, and name its files."
        )
    files = _members(path, name) if suffix == ".zip" else [DataFile(path, name, path.stat().st_size)]
    for file in files:
        if file.format in MAX_MEGABYTES and file.size > MAX_MEGABYTES[file.format] * 10**6:
            raise OptretError(
                f"{file.name} has {file.size / 10**6:,.1f} MB, and the limit for a file that ends in {file.format} is "
                f"{MAX_MEGABYTES[file.format]:,} MB.",
                "Save its rows as CSV or Parquet, which may have any size.",
            )
    return [table for file in files for table in (_sheets(file) if file.format in WORKBOOKS else [file])]


@contextmanager
def on_disk(files: Sequence[DataFile], scratch: Path) -> Iterator[list[Path]]:
    """A path to each, for DuckDB. Meanwhile those that must be unpacked or converted lie under `scratch`."""
    copied = [file for file in files if file.member or file.is_converted]
    if (needed := sum(file.size for file in copied)) > shutil.disk_usage(scratch).free:
        raise OptretError(
            f"Unpacking {copied[0].name} takes {needed / 2**30:,.1f} GB, which the disk lacks.", "Free space."
        )
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        copies = {file: Path(folder, str(number)) for number, file in enumerate(copied)}
        for file, path in copies.items():
            with _explained(file.name), path.open("wb") as copy:
                _copy(file, copy)
        yield [copies.get(file, file.path) for file in files]


def _members(path: Path, name: str) -> list[DataFile]:
    with _explained(name), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if _is_table(member.filename)]
    if not members:
        raise OptretError(f"{name} holds no file that ends in {', '.join(TABLES)}.", "Unpack it, and name its files.")
    if len({member.filename for member in members}) < len(members):
        raise OptretError(f"{name} holds two files of one name.", "Unpack it, and give them different names.")
    return [DataFile(path, f"{name}/{member.filename}", member.file_size, member.filename) for member in members]


def _sheets(book: DataFile) -> list[DataFile]:
    with book.open() as content:
        return [replace(book, name=f"{book.name}/{sheet}", sheet=sheet) for sheet in formats.sheet_names(content)]


@lru_cache(maxsize=1)
def _sheet_as_csv(book: DataFile, sheet: str, change_time: int) -> bytes:
    """The reader looks at a file several times in a row. `change_time` tells a workbook from its earlier self."""
    with book.open() as content:
        return formats.sheet_as_csv(content, sheet)


def _copy(file: DataFile, copy: IO[bytes]) -> None:
    if file.sheet:
        with file.open() as content:
            shutil.copyfileobj(content, copy)
    elif file.is_converted:
        parts = file.tables()
        first = next(parts)
        with ParquetWriter(copy, first.schema) as writer:
            for part in chain([first], parts):
                writer.write_table(part.cast(first.schema))
    else:
        with zipfile.ZipFile(file.path) as archive:
            shutil.copyfileobj(archive.open(str(file.member)), copy)


def _is_table(name: str) -> bool:
    """macOS and Excel leave companions that begin with ._ and ~$."""
    path = PurePosixPath(name)
    return path.suffix.lower() in TABLES and not path.name.startswith((".", "~$"))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise OptretError(f"{name} may not be read.", "Change its permissions.") from None
    except RuntimeError as error:  # a password, or a compression that Python lacks
        raise OptretError(f"{name} cannot be unpacked ({error}).", "Unpack it, and name its files.") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowInvalid) as error:
        raise OptretError(f"{name} is truncated or damaged ({str(error).rstrip('.')}).", DAMAGED) from None
