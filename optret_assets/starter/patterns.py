"""Writing many files as few patterns, which also match the files that arrive later."""

import glob
import os
from collections.abc import Collection
from itertools import groupby
from pathlib import Path

from optret_assets.sources.reading.files import matching

MOST_LISTED = 3


def patterns(paths: Collection[Path], project: Path) -> list[str]:
    """They match those files and no other. A path is relative to the project if it lies inside it."""
    names = sorted({path.relative_to(project) if path.is_relative_to(project) else path for path in paths})
    if len(names) <= MOST_LISTED:
        return [name.as_posix() for name in names]
    if pattern := _pattern(names, project):
        return [pattern]
    found = []
    for _, group in groupby(sorted(names, key=_place), key=_place):
        alike = list(group)
        pattern = _pattern(alike, project) if len(alike) > 1 else None
        found += [pattern] if pattern else [name.as_posix() for name in alike]
    return found


def _place(name: Path) -> tuple[Path, str]:
    return name.parent, name.suffix


def _pattern(names: list[Path], project: Path) -> str | None:
    if len({(name.is_absolute(), name.suffix) for name in names}) > 1:
        return None
    top = Path(os.path.commonpath([name.parent for name in names]))
    depths = {len(name.relative_to(top).parts) - 1 for name in names}
    folders = ["*"] * min(depths) if len(depths) == 1 else ["**"]
    start = os.path.commonprefix([name.name for name in names]).rstrip("0123456789-")  # noqa: RUF071
    # The project's own folder also gets what optret writes, so there a bare * would not do.
    for prefix in ("", start) if top != Path() or (folders and "**" not in folders) else filter(None, [start]):
        pattern = Path(glob.escape(str(top)), *folders, f"{glob.escape(prefix)}*{names[0].suffix}").as_posix()
        if set(map(Path, matching(project, pattern))) == set(names):
            return pattern
    return None
