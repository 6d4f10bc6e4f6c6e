"""A study's own input files, and hashes of their content."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from optret_assets.errors import OptretError
from optret_assets.lake.basis import depend_on, digest, fact
from optret_assets.lake.files import write_text
from optret_assets.plan import Plan
from optret_assets.project import ProjectFolder
from optret_assets.sources.listing import named_files


def matching(project: ProjectFolder, patterns: Sequence[str], setting: str) -> dict[Path, str]:
    """Each file that the patterns match, with its name as the user knows it. `setting` is like studies.vix.features.

    A step that asks for them depends on their content.
    """
    depend_on(file_contents, list(patterns), setting)
    return {project.folder / name: name for name in sorted(named_files(project, patterns, setting))}


@fact("the files of {1}")
def file_contents(plan: Plan, patterns: list[str], setting: str) -> str:
    """A hash of the bytes of those files. They are read again only once one has been touched."""
    files = matching(plan.project, patterns, setting)
    stats = [(name, path.stat()) for path, name in files.items()]
    stamps = digest([(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats])
    note = f"{setting} {digest(patterns)}"
    kept_stamps, content = recall(plan.project, note)
    if kept_stamps != stamps:
        content = digest([(name, _hash(path, name)) for path, name in files.items()])  # a name may give the symbol
        remember(plan.project, note, stamps, content)
    return str(content)


def _hash(path: Path, name: str) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise OptretError(f"{name} cannot be read ({error.strerror}).", "Check its permissions.") from None


def recall(project: ProjectFolder, name: str) -> tuple[Any, Any]:
    """The basis and the value that were remembered under that name; both None if there are none."""
    try:
        basis, value = json.loads(_note(project, name).read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None, None
    return basis, value


def remember(project: ProjectFolder, name: str, basis: object, value: object) -> None:
    """Keep a value that is slow to find, with what it was found from. JSON must be able to hold both."""
    with suppress(OSError):  # a folder that cannot be written can still be queried
        if project.lake.is_dir():
            write_text(_note(project, name), json.dumps([basis, value]))


def _note(project: ProjectFolder, name: str) -> Path:
    return project.lake / ".studies" / f"{name}.json"
