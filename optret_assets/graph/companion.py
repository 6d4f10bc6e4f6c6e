"""The process beside `optret ui`. It serves the reports, and reloads the definitions when the graph has changed."""

import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from dagster_graphql import DagsterGraphQLClient, DagsterGraphQLClientError

from optret_assets.characteristics.custom.files import FOLDER as CHARACTERISTICS
from optret_assets.errors import OptretError
from optret_assets.graph.home import LOCATION
from optret_assets.graph.reports import HOST, report_server
from optret_assets.interface.reading import last_scanned
from optret_assets.lake.basis import digest
from optret_assets.lake.files import file_hash
from optret_assets.plan.manifest import MANIFEST_FILE
from optret_assets.project import SETTINGS_FILE, ProjectFolder
from optret_assets.steps import configured

WATCH_SECONDS = 2


def shape(project: ProjectFolder) -> str:
    """A hash of all that the definitions are made from."""
    plan = last_scanned(project)
    partitions = [plan.partitions(axis) for axis in dict.fromkeys(step.axis for step in configured(project))]
    return digest([partitions, [(path.name, file_hash(path)) for path in _declaring_files(project)]])


def _declaring_files(project: ProjectFolder) -> list[Path]:
    return [
        project.folder / SETTINGS_FILE,
        *project.own_asset_files,
        *sorted(project.folder.glob(f"{CHARACTERISTICS}/*.*")),
    ]


def _touched(project: ProjectFolder) -> list[tuple[Path, int]]:
    paths = [*_declaring_files(project), project.lake / MANIFEST_FILE, *project.lake.glob(".studies/years*")]
    return [(path, path.stat().st_mtime_ns) for path in paths if path.is_file()]


def watch(folder: Path, port: int, loaded: str, parent: int) -> None:
    """Until the server ends. `loaded` is the shape of the definitions that it began with."""
    seen = None
    while os.getppid() == parent:
        time.sleep(WATCH_SECONDS)
        # The sensor reports a mistake in the settings, and a server that is still starting is asked again.
        with suppress(OptretError, OSError, DagsterGraphQLClientError):
            project = ProjectFolder.open(folder)
            if (touched := _touched(project)) != seen and (now := shape(project)) != loaded:
                DagsterGraphQLClient(HOST, port_number=port).reload_repository_location(LOCATION)
                loaded = now
            seen = touched


def accompany(folder: Path, port: int, reports: socket.socket, loaded: str, parent: int) -> None:
    """Serve the reports on that socket, and watch the project."""
    os.environ["no_proxy"] = HOST
    threading.Thread(target=report_server(folder, reports).serve_forever, daemon=True).start()
    watch(folder, port, loaded, parent)


def main(folder: str, port: str, descriptor: str, loaded: str, parent: str) -> None:
    """`descriptor` is that of the socket on which the reports are served."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    accompany(Path(folder), int(port), socket.socket(fileno=int(descriptor)), loaded, int(parent))


if __name__ == "__main__":
    main(*sys.argv[1:])
