"""A note of the tables that were last found fresh, which spares a command the reading of every partition's record."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from optret_assets.lake.basis import Basis, digest
from optret_assets.lake.checksums import read_sealed, write_sealed
from optret_assets.lake.store import Lake

NOTE_FILE = "fresh_tables"


class FreshTables(NamedTuple):
    """Each table with a stamp of all that made it fresh, but for the `facts`, which have to be asked again."""

    stamps: dict[str, str]
    facts: Basis

    @classmethod
    def read(cls, lake: Lake) -> "FreshTables":
        with suppress(OSError):
            if content := read_sealed(lake.verified / NOTE_FILE):
                return cls(*json.loads(content))
        return cls({}, {})

    def write(self, lake: Lake) -> None:
        with suppress(OSError):  # without the note, the records are only read again
            write_sealed(lake.verified / NOTE_FILE, json.dumps(self).encode())


def files_stamp(lake: Lake, table: str) -> str:
    """It changes when any of the table's files is added, removed, replaced or touched."""
    with suppress(OSError), os.scandir(lake.folder / table) as files:
        stats = ((file.name, file.stat()) for file in files if not file.name.startswith("."))
        return digest(sorted((name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats))
    return ""
