"""Finding the files that the settings name. A member of a zip archive counts as a file."""

import glob
import gzip
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, cast

import pyarrow

from optret_assets.errors import OptretError

DAMAGED = "Fetch or export it again, or leave it out of `files`."
PARQUET = (".parquet", ".pq")
TABLES = (".csv", ".tsv", ".txt", ".gz", *PARQUET)  # what is taken from a folder or an archive
UNREAD = dict.fromkeys((".xlsx", ".xls", ".ods"), "a workbook") | dict.fromkeys((".7z", ".rar", ".tar"), "an archive")


@dataclass(frozen=True)
class DataFile:
    """`name` is its path as the user knows it. `size` is in bytes, once it is out of any archive."""

    path: Path
    name: str
    size: int
    member: str | None = None

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.member or self.path.name).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its content, uncompressed."""
        with _explained(self.name), ExitStack() as stack:
            if self.member:
                file = stack.enter_context(stack.enter_context(zipfile.ZipFile(self.path)).open(self.member))
            else:
                file = stack.enter_context(self.path.open("rb"))
            yield cast(IO[bytes], stack.enter_context(gzip.open(file))) if self.suffix == ".gz" else file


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
    """The file itself or, of a zip archive, the tables in it."""
    suffix = path.suffix.lower()
    if suffix in UNREAD:
        raise OptretError(f"{name} is {UNREAD[suffix]} of a kind that optret does not open.", "Save its rows as CSV.")
    if suffix != ".zip":
        return [DataFile(path, name, path.stat().st_size)]
    with _explained(name), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if _is_table(member.filename)]
    if not members:
        raise OptretError(f"{name} holds no file that ends in {', '.join(TABLES)}.", "Unpack it, and name its files.")
    if len({member.filename for member in members}) < len(members):
        raise OptretError(f"{name} holds two files of one name.", "Unpack it, and give them different names.")
    return [DataFile(path, f"{name}/{member.filename}", member.file_size, member.filename) for member in members]


@contextmanager
def on_disk(files: Sequence[DataFile], scratch: Path) -> Iterator[list[Path]]:
    """A path to each, for DuckDB. Members of archives are unpacked under `scratch` meanwhile."""
    members = [file for file in files if file.member]
    if (needed := sum(file.size for file in members)) > shutil.disk_usage(scratch).free:
        raise OptretError(
            f"Unpacking {members[0].name} takes {needed / 2**30:,.1f} GB, which the disk lacks.", "Free space."
        )
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        paths = [Path(folder, str(number)) if file.member else file.path for number, file in enumerate(files)]
        for file, path in zip(files, paths, strict=True):
            if file.member:
                with path.open("wb") as copy, _explained(file.name), zipfile.ZipFile(file.path) as archive:
                    shutil.copyfileobj(archive.open(file.member), copy)
        yield paths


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
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, pyarrow.ArrowInvalid) as error:
        raise OptretError(f"{name} is truncated or damaged ({str(error).rstrip('.')}).", DAMAGED) from None
