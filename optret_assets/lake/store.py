"""The lake: one Parquet file per table and partition, with its record in the file's own footer.

Rows and record are published by one rename, so they cannot disagree.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow
import pyarrow.parquet
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.code import digest
from optret_assets.lake.files import replacing

FORMAT = 1
RECORD_KEY = "optret"


@dataclass(frozen=True)
class Record:
    """What a partition holds (`fingerprint`, a hash of its rows) and what it was built from (`basis`).

    `timeline` is for an overall table with `dated_by`: by month, a hash of what its rows say of that month.
    """

    fingerprint: str
    rows: int
    basis: dict[str, str]
    simulated: bool
    timeline: dict[str, int] | None = None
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
    """The published partitions under one folder."""

    folder: Path

    def path(self, table: str, partition: str) -> Path:
        return self.folder / table / f"{partition}.parquet"

    @property
    def work(self) -> Path:
        """For what is not published: locks, and the checkpoints of unfinished builds."""
        return self.folder / ".work"

    @contextmanager
    def scratch(self, table: str, partition: str, version: str) -> Iterator[Path]:
        """A folder that only a build of the same `version` finds again. A finished build removes every version."""
        versions = self.work / table / partition
        yield versions / version
        shutil.rmtree(versions, ignore_errors=True)

    def record(self, table: str, partition: str) -> Record | None:
        """The partition's record; None if its file is absent or damaged, so that it is built again."""
        path = self.path(table, partition)
        try:
            fields = json.loads((pyarrow.parquet.read_metadata(path).metadata or {})[RECORD_KEY.encode()])
        except (OSError, KeyError, pyarrow.ArrowInvalid):
            return None
        check_format(fields["format"], path)
        return Record(**fields)

    def publish(
        self, db: DuckDBPyConnection, rows: DuckDBPyRelation, table: str, partition: str, record: Record
    ) -> None:
        rows.create_view("published")
        with replacing(self.path(table, partition)) as scratch:
            db.execute(
                f"copy published to $path (format parquet, compression zstd, kv_metadata {{{RECORD_KEY}: $record}})",
                {"path": str(scratch), "record": json.dumps(asdict(record))},
            )
