"""A project's Dagster home, where the command line and the UI keep one run history."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
import sqlalchemy
from filelock import FileLock

from optret_assets.errors import OptretError
from optret_assets.graph.orphans import fail_orphans
from optret_assets.lake.files import write_text
from optret_assets.lake.store import Lake
from optret_assets.project import ProjectFolder

INSTANCE = """\
{header} on every run. To keep changes of your own, delete this line.
telemetry:
  enabled: false
nux:
  enabled: false
python_logs:
  python_log_level: WARNING  # for the terminal; the UI shows every event
concurrency:
  runs:
    max_concurrent_runs: {workers}
run_queue:
  dequeue_interval_seconds: 1
# Steps print nothing. Capturing their output would start processes that answer Ctrl-C with a traceback.
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
event_log_storage:
  module: optret_assets.graph.event_log
  class: EventLog
  config:
    base_dir:
      env: DAGSTER_HOME
"""
LOCATION = "optret"
WORKSPACE = f"""\
load_from:
  - python_module:
      module_name: optret_assets.definitions
      location_name: {LOCATION}
"""
HEADER = "# Written by optret"


@dataclass(frozen=True)
class History:
    """The Dagster instance in a project's home."""

    home: Path

    @contextmanager
    def open(self) -> Iterator[dg.DagsterInstance]:
        with self._explained(), self._instance() as instance:
            yield instance

    def _instance(self) -> dg.DagsterInstance:
        # The home's settings find their folder through this variable, so that a project can be moved.
        before = os.environ.get("DAGSTER_HOME")
        os.environ["DAGSTER_HOME"] = str(self.home)
        try:
            return dg.DagsterInstance.get()
        finally:
            if before is None:
                del os.environ["DAGSTER_HOME"]
            else:
                os.environ["DAGSTER_HOME"] = before

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Explain a failure to read or write the run history."""
        try:
            yield
        except (sqlalchemy.exc.DatabaseError, sqlite3.DatabaseError) as error:
            cause, home = getattr(error, "orig", error), self.home.resolve()
            if damaged := [path for path in sorted(home.rglob("[!.]*.db")) if _is_damaged(path)]:
                raise OptretError(
                    f"The run history is damaged: {damaged[0]} cannot be read.",
                    f"Stop `optret ui` if it is running, delete the folder {home}, and run again. It holds only the "
                    "history that the UI shows; every table and every issued forecast is kept.",
                ) from None
            if not isinstance(cause, sqlite3.OperationalError):
                raise
            raise OptretError(
                f"The run history could not be written: {cause}.",
                "Check that the disk has room, then run again; finished partitions are kept.",
            ) from None


def prepare_home(project: ProjectFolder) -> History:
    """Write the home's settings, unless they are the user's own, and create its databases."""
    settings, workers = project.dagster_home / "dagster.yaml", project.settings.compute.machine.workers
    if not settings.is_file() or settings.read_bytes().startswith(HEADER.encode()):
        write_text(settings, INSTANCE.format(header=HEADER, workers=workers))
    write_text(project.dagster_home / "workspace.yaml", WORKSPACE)
    history = History(_plain_path(project.dagster_home))
    # One process at a time, since two would both create the tables.
    with FileLock(project.dagster_home / "home.lock"), history.open() as instance:
        fail_orphans(instance, Lake(project.lake))
    return history


def _is_damaged(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as db:
            return bool(db.execute("pragma quick_check(1)").fetchall() != [("ok",)])
    except sqlite3.DatabaseError as error:
        return not isinstance(error, sqlite3.OperationalError)  # which is a lock or a full disk


def _plain_path(home: Path) -> Path:
    """Dagster reads its home as a pattern and a URL. Under a folder like `data [1]` it would miss its settings."""
    if not set(str(home)) & set("[*?%#"):
        return home
    link = Path(tempfile.mkdtemp(prefix="optret-")) / "home"
    link.symlink_to(home, target_is_directory=True)
    return link
