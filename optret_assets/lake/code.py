"""The package's own SQL files, and the version of its code."""

import hashlib
import json
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# The wheel carries sql/ inside the package; a checkout has it beside the package.
SQL = PACKAGE / "sql" if (PACKAGE / "sql").is_dir() else PACKAGE.parent / "sql"
SOURCE_SUFFIXES = (".py", ".sql", ".html", ".css")
# Every step's dates and types pass through these.
CORE = ("months.py", "plan.py", "sample/calendar.py", "sample/periods.py", "lake/table.py", "lake/task.py")


def digest(value: object) -> str:
    """A short, stable hash of anything that JSON can hold or `str` can describe."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


@cache
def read_sql(name: str) -> str:
    """The text of `sql/<name>.sql`."""
    return (SQL / f"{name}.sql").read_text(encoding="utf-8")


@cache
def code_version(layers: tuple[str, ...]) -> str:
    """A hash of the Python and the SQL in the folders of those names, and of the core."""
    folders = [root / layer for layer in layers for root in (PACKAGE, SQL)]
    files = [file for folder in folders for file in sorted(folder.glob("*")) if file.suffix in SOURCE_SUFFIXES]
    return digest([file.read_text(encoding="utf-8") for file in (*files, *(PACKAGE / name for name in CORE))])


@cache
def package_version() -> str:
    """A hash of all the Python and SQL, by which two machines know that they have the same."""
    files = sorted({file for root in (PACKAGE, SQL) for file in root.rglob("*") if file.suffix in SOURCE_SUFFIXES})
    return digest(sorted(file.read_text(encoding="utf-8") for file in files))
