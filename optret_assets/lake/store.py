"""The lake: one Parquet file per table and partition, with its record in the file's own footer.

Rows, record and checksum are published by one rename, so they cannot disagree.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import pyarrow
import pyarrow.parquet
from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout

from optret_assets.errors import OptretError
from optret_assets.lake.basis import digest
from optret_assets.lake.checksums import BLANK_CHECKSUM, CHECKSUM_KEY, passes_checksum, seal
from optret_assets.lake.files import replacing

FORMAT = 2
RECORD_KEY = "optret"


@dataclass(frozen=True)
class Record:
    """What a partition holds (`fingerprint`, a hash of its rows) and what it was built from (`basis`).

    `timeline` is for an overall table with `dated_by`: by month, a hash of what its rows say of that month.
    `file_hash` is that of the file which the step wrote outside the lake. `warnings` names the broken rule of each
    suite that failed and stops nothing.
    """

    fingerprint: str
    rows: int
    basis: dict[str, str]
    simulated: bool
    timeline: dict[str, int] | None = None
    file_hash: str | None = None
    warnings: dict[str, str] = field(default_factory=dict)
    format: int = FORMAT

    def as_of(self, month: str | None) -> str:
        """The fingerprint for a reader in that month. Nothing dated later can affect it, so nor does a new filing."""
        if month is None or self.timeline is None:
            return self.fingerprint
        return digest(sum(row_hashes for key, row_hashes in self.timeline.items() if key <= month))


def check_format(found: int, path: Path) -> None:
    """Refuse what a later release wrote, rather than misread or overwrite it."""
    if found > FORMAT:
        raise OptretError(f"{path} has lake format {found}, and this optret reads format {FORMAT}.", "Upgrade optret.")


@dataclass(frozen=True)
class Lake:
    """The published partitions under one folder. If `read_only`, checking a file leaves no note of it."""

    folder: Path
    read_only: bool = False

    def path(self, table: str, partition: str) -> Path:
        return self.folder / f"{table}/{partition}.parquet"

    @property
    def work(self) -> Path:
        """For what is not published: locks, and the checkpoints of unfinished builds."""
        return self.folder / ".work"

    @cached_property
    def verified(self) -> Path:
        """For the notes of which files have passed their checksums."""
        return self.work / "verified"

    @cached_property
    def _update_lock(self) -> FileLock:
        return FileLock(self.work / "update.lock", is_singleton=True)

    @contextmanager
    def updating(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """Be the one process that builds the whole project. A lock ends with its process, so a kill frees it."""
        if self.is_updating():
            on_wait()
        with self._update_lock:
            yield

    def is_updating(self) -> bool:
        """Whether another process is."""
        return _is_held(self._update_lock)

    def scanning(self) -> FileLock:
        """The lock on the manifest and the scanned rows."""
        return FileLock(self.folder / "scan.lock")

    def building(self, table: str, partition: str) -> FileLock:
        """The lock on one partition."""
        return FileLock(self.work / "locks" / f"{table}-{partition}")

    def is_building(self) -> bool:
        return any(_is_held(FileLock(path)) for path in (self.work / "locks").glob("*"))

    @contextmanager
    def scratch(self, table: str, partition: str, version: str) -> Iterator[Path]:
        """A folder that only a build of the same `version` finds again. A finished build removes every version."""
        versions = self.work / table / partition
        yield versions / version
        shutil.rmtree(versions, ignore_errors=True)

    def record(self, table: str, partition: str) -> Record | None:
        """The partition's record; None if its file is absent or damaged, so that it is built again."""
        try:
            stat = os.stat(f"{self.folder}/{table}/{partition}.parquet")  # noqa: PTH116 - a Path takes longer than this
            return _read_record(self, table, partition, (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
        except (OSError, KeyError, TypeError, ValueError, pyarrow.ArrowException):
            return None

    def is_damaged(self, table: str, partition: str) -> bool:
        return self.record(table, partition) is None and self.path(table, partition).exists()

    def publish(self, db: DuckDBPyConnection, query: str, table: str, partition: str, record: Record) -> None:
        footer = f"{{{RECORD_KEY}: $record, {CHECKSUM_KEY}: '{BLANK_CHECKSUM}'}}"
        with replacing(self.path(table, partition)) as scratch, _without_statistics(db):
            db.execute(
                f"copy ({query}) to $path (format parquet, compression zstd, kv_metadata {footer})",
                {"path": str(scratch), "record": json.dumps(vars(record))},
            )
            seal(scratch)
        self.record(table, partition)  # while the file is in memory, so that no later command has to read it


@contextmanager
def _without_statistics(db: DuckDBPyConnection) -> Iterator[None]:
    """DuckDB would declare a column `not null` if its whole table has no null, which depends on the range."""
    db.execute("set disabled_optimizers = 'statistics_propagation'")
    try:
        yield
    finally:
        db.execute("reset disabled_optimizers")


@lru_cache(maxsize=2**16)
def _read_record(lake: Lake, table: str, partition: str, version: tuple[int, ...]) -> Record | None:
    """A note keeps the record of a file that has passed its checksum, until the file's `version` changes."""
    note, stamp = f"{lake.verified}/{table}/{partition}", f"{version} ".encode()
    with suppress(OSError, KeyError, TypeError, ValueError), open(note, "rb") as file:  # noqa: PTH123
        if file.read(len(stamp)) == stamp:
            return _parsed(file.read(), lake, table, partition)
    path = lake.path(table, partition)
    if not passes_checksum(path):
        return None
    with pyarrow.OSFile(str(path)) as file:  # given a path, pyarrow would first work out its file system
        text = (pyarrow.parquet.read_metadata(file).metadata or {})[RECORD_KEY.encode()]
    if not lake.read_only:
        with suppress(OSError):  # without the note, the file is only checked again
            Path(note).parent.mkdir(parents=True, exist_ok=True)
            Path(note).write_bytes(stamp + text)
    return _parsed(text, lake, table, partition)


def _parsed(text: bytes, lake: Lake, table: str, partition: str) -> Record:
    fields = json.loads(text)
    if fields["format"] != FORMAT:
        check_format(fields["format"], lake.path(table, partition))
    return Record(**fields)


def _is_held(lock: FileLock) -> bool:
    try:
        with lock.acquire(blocking=False):
            return False
    except Timeout:
        return True
