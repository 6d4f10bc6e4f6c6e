"""Puts a simulated market into a project folder without harming anything that the simulator did not write."""

import json
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from optret_assets.errors import OptretError

SETTINGS_FILE = "optret.toml"
TRUTH_FILE = "truth.parquet"
SOURCE_FOLDER = "source"
INVENTORY_FILE = "simulated.json"
"""In the source folder: the name and size of each file that the simulator wrote there."""
STAGING_FOLDER = ".simulating"

USE_ANOTHER_FOLDER = "Simulate into another folder, or move it away first."


@contextmanager
def staged_project(folder: Path, needed_bytes: int) -> Iterator[Path]:
    """An empty folder to write a project in, which replaces the simulated files of `folder` on success."""
    staging = folder / STAGING_FOLDER
    try:
        _refuse_foreign_files(folder)
        # An earlier attempt that was killed leaves this behind.
        shutil.rmtree(staging, ignore_errors=True)
        _require_space(folder, needed_bytes)
        staging.mkdir(parents=True)
        yield staging
        _publish(staging, folder)
    except OSError as error:
        raise OptretError(
            f"The simulated market could not be written to {folder}: {error.strerror or error}.",
            "Choose a folder that you can write to, on a disk with free space.",
        ) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _is_simulated(settings: Path) -> bool:
    try:
        return isinstance(tomllib.loads(settings.read_text(encoding="utf-8")).get("simulation"), dict)
    except (FileNotFoundError, ValueError):
        return False


def _sizes(source: Path) -> dict[str, int]:
    return {path.name: path.lstat().st_size for path in sorted(source.iterdir()) if path.name != INVENTORY_FILE}


def _foreign_sources(source: Path) -> list[str]:
    try:
        written = json.loads((source / INVENTORY_FILE).read_text(encoding="utf-8")).items()
    except (FileNotFoundError, ValueError, AttributeError):
        return sorted(path.name for path in source.iterdir())
    return [name for name, size in _sizes(source).items() if (name, size) not in written]


def _refuse_foreign_files(folder: Path) -> None:
    settings, source, truth = folder / SETTINGS_FILE, folder / SOURCE_FOLDER, folder / TRUTH_FILE
    if settings.exists() and not _is_simulated(settings):
        raise OptretError(
            f"{settings} has no readable [simulation] table, so it may describe real data.",
            USE_ANOTHER_FOLDER,
        )
    if source.exists() and (foreign := _foreign_sources(source)):
        raise OptretError(
            f"{source / foreign[0]} was not written by the simulator, or has changed since.",
            USE_ANOTHER_FOLDER,
        )
    if truth.exists() and not (settings.exists() or (source / INVENTORY_FILE).exists()):
        raise OptretError(f"{truth} is not part of a simulated project.", USE_ANOTHER_FOLDER)


def _require_space(folder: Path, needed_bytes: int) -> None:
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    free_bytes = shutil.disk_usage(existing).free
    if free_bytes < needed_bytes:
        raise OptretError(
            f"This market needs about {needed_bytes / 1e9:.2f} GB, and {existing} has {free_bytes / 1e9:.2f} GB free.",
            "Free some space, or choose a smaller size or a folder on another disk.",
        )


def _publish(staging: Path, folder: Path) -> None:
    new_source, source = staging / SOURCE_FOLDER, folder / SOURCE_FOLDER
    inventory = json.dumps(_sizes(new_source), indent=2)
    (new_source / INVENTORY_FILE).write_text(inventory + "\n", encoding="utf-8")
    # The settings go first, so that simulated data never stands in a project without its label.
    (staging / SETTINGS_FILE).replace(folder / SETTINGS_FILE)
    if source.exists():
        source.rename(staging / "replaced")
    (staging / TRUTH_FILE).replace(folder / TRUTH_FILE)
    new_source.rename(source)
