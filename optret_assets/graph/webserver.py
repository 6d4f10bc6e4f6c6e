"""`optret ui`: Dagster's webserver and daemon for one project, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import threading
from typing import NoReturn

from optret_assets.errors import OptretError
from optret_assets.graph import companion
from optret_assets.graph.home import prepare_home
from optret_assets.graph.reports import HOST, PORT_VARIABLE
from optret_assets.project import FOLDER_VARIABLE, ProjectFolder

IS_WINDOWS = sys.platform == "win32"


def require_free(port: int) -> None:
    """Refuse a port that is taken: the address would show someone else's server."""
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise OptretError(f"Port {port} is not available ({error.strerror}).", "Choose another with --port.") from None


def serve(project: ProjectFolder, port: int) -> NoReturn:
    """Become `dagster dev`, so that Ctrl-C and signals reach it directly."""
    os.environ["DAGSTER_HOME"] = str(prepare_home(project).home)
    os.environ[FOLDER_VARIABLE] = str(project.folder)
    options = ["--workspace", "workspace.yaml", "--host", HOST, "--port", str(port), "--log-level", "warning"]
    command = [sys.executable, "-W", "ignore", "-m", "dagster", "dev", *options]
    with socket.create_server((HOST, 0)) as reports:
        os.environ[PORT_VARIABLE] = str(reports.getsockname()[1])
        if IS_WINDOWS:
            sys.exit(_run_beside(command, project, port, reports))
        arguments = map(str, (project.folder, port, reports.fileno(), companion.shape(project), os.getpid()))
        subprocess.Popen(
            [sys.executable, "-m", companion.__name__, *arguments],
            pass_fds=[reports.fileno()],
            cwd=project.dagster_home,
        )
    # A shell starts a background job with Ctrl-C ignored. Dagster would then ignore `kill` as well.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.chdir(project.dagster_home)
    os.execv(sys.executable, command)


def _run_beside(command: list[str], project: ProjectFolder, port: int, reports: socket.socket) -> int:
    """On Windows `execv` quotes no argument and `pass_fds` is refused, so this process stays as the companion."""
    arguments = project.folder, port, reports, companion.shape(project), os.getppid()
    with subprocess.Popen(command, cwd=project.dagster_home) as server:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server too, which ends by itself
        threading.Thread(target=companion.accompany, args=arguments, daemon=True).start()
        return server.wait()
