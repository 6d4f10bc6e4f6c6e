"""A project's Dagster home, where the command line and the UI keep one run history."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import dagster as dg
import sqlalchemy
from filelock import FileLock

from optret_assets.errors import OptretError
from optret_assets.graph.orphans import fail_orphans
from optret_assets.lake.files import write_text
from optret_assets.lake.machine import Machine
from optret_assets.lake.store import Lake
from optret_assets.project import FOLDER_VARIABLE, Project

INSTANCE = """\
# Written by optret on every run. Set `workers` under [compute] in optret.toml instead of editing this.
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
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
event_log_storage:
  module: optret_assets.graph.history
  class: EventLog
  config:
    base_dir:
      env: DAGSTER_HOME
"""
WORKSPACE = """\
load_from:
  - python_module:
      module_name: optret_assets.definitions
      location_name: optret
"""


def prepare_home(project: Project) -> None:
    """Write the home's settings, point this process and its children at it, and create its databases."""
    workers = Machine.detect(project.settings.compute).workers
    write_text(project.dagster_home / "dagster.yaml", INSTANCE.format(workers=workers))
    write_text(project.dagster_home / "workspace.yaml", WORKSPACE)
    os.environ["DAGSTER_HOME"] = str(_plain_path(project.dagster_home))
    os.environ[FOLDER_VARIABLE] = str(project.folder)
    # One process at a time, since two would both create the tables.
    with FileLock(project.dagster_home / "home.lock"), recording(), open_instance() as instance:
        fail_orphans(instance, Lake(project.lake))


@contextmanager
def recording() -> Iterator[None]:
    """Explain a failure to read or write the run history."""
    try:
        yield
    except (sqlalchemy.exc.DatabaseError, sqlite3.DatabaseError) as error:
        home, cause = Path(os.environ["DAGSTER_HOME"]).resolve(), getattr(error, "orig", error)
        if damaged := [path for path in sorted(home.rglob("[!.]*.db")) if _is_damaged(path)]:
            raise OptretError(
                f"The run history is damaged: {damaged[0]} cannot be read.",
                f"Stop `optret ui` if it is running, delete the folder {home}, and run again. It holds only the "
                "history that the UI shows; every table and every issued forecast is kept.",
            ) from None
        if not isinstance(cause, sqlite3.OperationalError):
            raise
        raise OptretError(
            f"The run history in .dagster could not be written: {cause}.",
            "Check that the disk has room, then run again; finished partitions are kept.",
        ) from None


def _is_damaged(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as db:
            return bool(db.execute("pragma quick_check(1)").fetchall() != [("ok",)])
    except sqlite3.DatabaseError as error:
        return not isinstance(error, sqlite3.OperationalError)  # which is a lock or a full disk


def open_instance() -> dg.DagsterInstance:
    """The project's run history. Call `prepare_home` first."""
    return dg.DagsterInstance.from_config(os.environ["DAGSTER_HOME"])


def _plain_path(home: Path) -> Path:
    """Dagster reads its home as a pattern and a URL. Under a folder like `data [1]` it would miss its settings."""
    if not set(str(home)) & set("[*?%#"):
        return home
    link = Path(tempfile.mkdtemp(prefix="optret-")) / "home"
    link.symlink_to(home, target_is_directory=True)
    return link
