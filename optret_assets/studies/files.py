"""A study's own input files, and hashes of their content."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from optret_assets.errors import OptretError
from optret_assets.lake.code import digest
from optret_assets.lake.files import write_text
from optret_assets.project import ProjectFolder
from optret_assets.sources.listing import named_files


def matching(project: ProjectFolder, patterns: Sequence[str], setting: str) -> dict[Path, str]:
    """Each file that the patterns match, with its name as the user knows it. `setting` is like studies.vix.features."""
    return {project.folder / name: name for name in sorted(named_files(project, patterns, setting))}


def contents(project: ProjectFolder, patterns: Sequence[str], setting: str) -> dict[str, object]:
    """For a step's `uses`: a hash of the bytes of those files. They are read again only once one has been touched."""
    if not (files := matching(project, patterns, setting)):
        return {}
    stats = [(name, path.stat()) for path, name in files.items()]
    stamps = [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]

    def hashed() -> str:
        return digest([(name, _hash(path, name)) for path, name in files.items()])  # a name may give the symbol

    return {f"the files of {setting}": remembered(project, setting, stamps, hashed)}


def _hash(path: Path, name: str) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise OptretError(f"{name} cannot be read ({error.strerror}).", "Check its permissions.") from None


def remembered(project: ProjectFolder, name: str, basis: object, find: Callable[[], Any]) -> Any:
    """What `find` gave for the same `basis` last time, or else what it gives now. JSON must be able to hold it."""
    path = project.lake / ".studies" / f"{name}.json"
    with suppress(OSError, ValueError):
        key, value = json.loads(path.read_text(encoding="utf-8"))
        if key == digest(basis):
            return value
    value = find()
    with suppress(OSError):  # a folder that cannot be written can still be queried
        if project.lake.is_dir():
            write_text(path, json.dumps([digest(basis), value]))
    return value
