"""The scan: read each new or changed source file once, split it by month, and write the manifest."""

import glob
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from optret_assets.config import FileSource, pulled_files
from optret_assets.errors import OptretError
from optret_assets.lake.code import code_version, digest
from optret_assets.lake.database import connect
from optret_assets.lake.machine import Machine
from optret_assets.lake.store import Lake
from optret_assets.plan import Plan
from optret_assets.project import Project
from optret_assets.sources.batches import slices
from optret_assets.sources.correcting import corrected
from optret_assets.sources.corrections import CORRECTIONS_FILE, Correction, read_corrections
from optret_assets.sources.fields import SOURCES
from optret_assets.sources.headers import Matcher, Reading
from optret_assets.sources.manifest import Entry, Manifest
from optret_assets.sources.reader import split_by_month

# A batch bounds the reader's memory, and the work that is lost when one of its files is bad.
BATCH_FILES = 200
BATCH_BYTES = 2**28
MAX_FILES = 500_000


@dataclass(frozen=True)
class SourceFile:
    """A file that the settings name. `name` is its path as the user knows it."""

    matcher: Matcher
    path: Path
    name: str
    size: int
    stamp: str


def scan(project: Project, on_progress: Callable[[int, int], None] = lambda done, total: None) -> Plan:
    """Bring the manifest up to date. If any file is bad it stays as it was, and so does all that was built."""
    files, corrections = list_files(project), read_corrections(project)
    project.lake.mkdir(exist_ok=True)
    with Lake(project.lake).scanning():
        before = manifest = Manifest.read(project.lake)
        folders = {entry.folder(project.lake) for entry in before.entries}
        if _differences(before, files, corrections) or not all(folder.is_dir() for folder in folders):
            # Each batch's own manifest has its files as they were read, before any correction.
            known = {entry.stamp: entry for folder in folders for entry in Manifest.read(folder).entries}
            manifest = _scanned(project, files, known, corrections, on_progress)
        plan = Plan(project, manifest)
        _require_data(plan)
        if manifest is not before:
            manifest.write(project.lake)
        if not Lake(project.lake).is_updating():  # or that run may still read them
            for folder in manifest.unused_batches(project.lake):
                shutil.rmtree(folder, ignore_errors=True)
    return plan


def _scanned(
    project: Project,
    files: list[SourceFile],
    known: dict[str, Entry],
    corrections: list[Correction],
    on_progress: Callable[[int, int], None],
) -> Manifest:
    unread, done = [file for file in files if file.stamp not in known], 0
    with connect(Machine.detect(project.settings.compute).alone(), project.lake) as db:
        db.execute("set preserve_insertion_order = false")
        if unread:
            on_progress(done, len(unread))
        for reading, batch in _batches(unread):
            known |= {entry.stamp: entry for entry in _read(db, project, reading, batch)}
            done += len(batch)
            on_progress(done, len(unread))
        read = Manifest([known[file.stamp] for file in files])
        return Manifest(corrected(db, project.lake, read, corrections), _hash(corrections))


def _hash(corrections: list[Correction]) -> str:
    return digest(corrections) if corrections else ""


def _differences(manifest: Manifest, files: list[SourceFile], corrections: list[Correction]) -> dict[str, str]:
    now = {(file.name, file.stamp) for file in files} | {(CORRECTIONS_FILE, _hash(corrections))}
    then = {(entry.file, entry.stamp) for entry in manifest.files} | {(CORRECTIONS_FILE, manifest.corrections)}
    return {name: "" for name, _ in sorted(then - now)} | dict(sorted(now - then))


def unscanned(plan: Plan) -> dict[str, str]:
    """The files that were changed, added or removed since the scan, each with a stamp of its present state."""
    return _differences(plan.manifest, list_files(plan.project), read_corrections(plan.project))


def has_unscanned_changes(plan: Plan) -> bool:
    """Whether a scan would find anything new."""
    try:
        return bool(unscanned(plan))
    except OptretError:
        return True


def list_files(project: Project) -> list[SourceFile]:
    """Every source file, with a stamp that tells whether it must be read again. Opens none of them."""
    sources = project.settings.sources
    files = []
    for source in SOURCES.values():
        settings: FileSource | None = getattr(sources, source.name)
        if settings is None:
            continue
        matcher = Matcher(source, settings, needs_spot=sources.stocks is None)
        reader = digest([source.name, settings.model_dump(exclude={"files"}), matcher.needs_spot, _code()])
        for name in _matching(project, source.name, settings):
            path = project.folder / name
            stat = path.stat()
            # The change time catches an edit that keeps the size and restores the modification time.
            stamp = digest([reader, name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns])
            files.append(SourceFile(matcher, path, name, stat.st_size, stamp))
    return files


def _code() -> str:
    return code_version(("sources", "macros"))


def _matching(project: Project, source: str, settings: FileSource) -> list[str]:
    names: set[str] = set()
    for written in settings.files:
        pattern = str(Path(written).expanduser())
        is_plain = (project.folder / pattern).is_file()
        found = [pattern] if is_plain else glob.glob(pattern, root_dir=project.folder, recursive=True)  # noqa: PTH207
        paths = {name: project.folder / name for name in found}
        found = [name for name, path in paths.items() if path.is_file() and not path.is_relative_to(project.lake)]
        if not found and settings.files == pulled_files(source):
            raise OptretError(f"Nothing has been pulled for [sources.{source}].", "Run `optret pull`.")
        if not found:
            raise OptretError(
                f'No file matches "{written}" in {project.folder}.',
                f"Correct `files` under [sources.{source}]. Paths are relative to the project; "
                'for a folder write "folder/*.csv".',
            )
        names.update(found)
    if len(names) > MAX_FILES:
        raise OptretError(
            f"[sources.{source}] matches {len(names):,} files, and the limit is {MAX_FILES:,}.",
            "Join them into larger files, or narrow `files`.",
        )
    return sorted(names)


def _batches(files: list[SourceFile]) -> Iterator[tuple[Reading, list[SourceFile]]]:
    """Group files that are read in the same way. All headers are checked before any rows are read."""
    groups: dict[object, tuple[Reading, list[SourceFile]]] = {}
    for file in files:
        reading = file.matcher.match(file.path, file.name)
        kind = (file.matcher.source.name, reading.header, file.path.suffix.lower())
        groups.setdefault(kind, (reading, []))[1].append(file)
    for reading, group in groups.values():
        batch: list[SourceFile] = []
        for file in group:
            if batch and (len(batch) == BATCH_FILES or sum(f.size for f in batch) + file.size > BATCH_BYTES):
                yield reading, batch
                batch = []
            batch.append(file)
        yield reading, batch


def _read(db: DuckDBPyConnection, project: Project, reading: Reading, files: list[SourceFile]) -> list[Entry]:
    """A batch keeps a manifest of its own, written last, so that an interrupted scan resumes after it."""
    matcher = files[0].matcher
    batch = digest([file.stamp for file in files])
    folder = project.lake / "raw" / batch
    if finished := Manifest.read(folder).entries:
        return finished
    shutil.rmtree(folder, ignore_errors=True)
    split_by_month(db, matcher, reading, {file.path: file.name for file in files}, folder)

    months = slices(db, matcher.source, folder, [file.name for file in files])
    source, layout = matcher.source.name, reading.layout.name
    entries = [Entry(source, file.name, layout, file.stamp, batch, months[file.name]) for file in files]
    Manifest(entries).write(folder)
    return entries


def _require_data(plan: Plan) -> None:
    if not plan.data_days:
        raise OptretError(
            "No trading day has both option quotes and stock prices.",
            "Check that `files` under [sources] names files with rows, and that their dates overlap.",
        )
