"""Keeping other pulls and runs away from a download."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from optret_assets.errors import OptretError
from optret_assets.lake.store import Lake
from optret_assets.project import ProjectFolder
from optret_assets.sources.downloading import Notify


@contextmanager
def exclusive_folder(project: ProjectFolder, feed: str, notify: Notify) -> Iterator[Path]:
    """The feed's folder. No run may build, and so issue forecasts, from half of a month's sources."""
    folder = project.folder / feed
    folder.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise OptretError(f"Another pull is writing to {folder}.", "Wait for it to end.") from None
    with lock, Lake(project.lake).updating(on_wait=lambda: notify("A run is building this project. Waiting for it.")):
        yield folder
