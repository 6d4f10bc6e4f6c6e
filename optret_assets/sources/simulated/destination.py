"""Puts a simulated market into a project folder without harming anything that the simulator did not write."""

import json
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from optret_assets.errors import OptretError
from optret_assets.sources.simulated.settings import keeping_edits

SETTINGS_FILE = "optret.toml"
TRUTH_FILE = "truth.parquet"
SOURCE_FOLDER = "source"
INVENTORY_FILE = "simulated.json"
"""In the source folder: the name and size of each file that the simulator wrote there."""
STUDY_KEY = "[study]"
"""In the inventory: that table of the settings, as the simulator proposed it."""
STAGING_FOLDER = ".simulating"
MACOS_FILES = ("._", ".DS_Store")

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
        return isinstance(tomllib.loads(settings.read_text(encoding="utf-8-sig")).get("simulation"), dict)
    except (FileNotFoundError, ValueError):
        return False


def _sizes(source: Path) -> dict[str, int]:
    paths = [path for path in sorted(source.iterdir()) if not path.name.startswith(MACOS_FILES)]
    return {path.name: path.lstat().st_size for path in paths if path.name != INVENTORY_FILE}


def _inventory(source: Path) -> dict[str, Any]:
    try:
        inventory = json.loads((source / INVENTORY_FILE).read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):
        return {}
    return inventory if isinstance(inventory, dict) else {}


def _foreign_sources(source: Path) -> list[str]:
    if not (written := _inventory(source)):
        return sorted(path.name for path in source.iterdir())
    return [name for name, size in _sizes(source).items() if written.get(name) != size]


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
    new_settings, settings = staging / SETTINGS_FILE, folder / SETTINGS_FILE
    proposed = new_settings.read_text(encoding="utf-8")
    inventory = json.dumps(_sizes(new_source) | {STUDY_KEY: tomllib.loads(proposed)["study"]}, indent=2)
    (new_source / INVENTORY_FILE).write_text(inventory + "\n", encoding="utf-8")
    if settings.exists():
        edited = settings.read_text(encoding="utf-8-sig")
        new_settings.write_text(keeping_edits(edited, proposed, _inventory(source).get(STUDY_KEY)), encoding="utf-8")
    # The settings go first, so that simulated data never stands in a project without its label.
    new_settings.replace(settings)
    if source.exists():
        source.rename(staging / "replaced")
    (staging / TRUTH_FILE).replace(folder / TRUTH_FILE)
    new_source.rename(source)
