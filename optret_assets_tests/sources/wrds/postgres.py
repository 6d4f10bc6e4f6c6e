"""A throwaway PostgreSQL server on loopback, with password authentication."""

import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg

HOST = "127.0.0.1"
OLDEST_VERSION = 15  # for views that check the rights of their reader
ADMIN, ADMIN_PASSWORD = "admin", "only-for-this-test-server"
SETTINGS = (f"listen_addresses={HOST}", "unix_socket_directories=", "fsync=off", "log_connections=on", "jit=off")


def find_programs():
    """The folder of a recent enough PostgreSQL's server programs, which Debian keeps off the path."""
    for initdb in [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]:
        version = subprocess.run([initdb, "--version"], capture_output=True, text=True).stdout
        if int(re.search(r"\d+", version)[0]) >= OLDEST_VERSION:
            return Path(initdb).resolve().parent
    return None


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Cluster:
    def __init__(self, programs):
        self._programs = programs
        # PostgreSQL refuses to run as root, and another user cannot enter pytest's folders.
        self._folder = Path(tempfile.mkdtemp(prefix="optret-postgres-"))
        self._options = {"cwd": self._folder, "user": "nobody" if os.geteuid() == 0 else None}
        if self._options["user"]:
            shutil.chown(self._folder, self._options["user"])
        (self._folder / "password").write_text(ADMIN_PASSWORD)
        (self._folder / "password").chmod(0o644)
        arguments = f"-D data -U {ADMIN} --pwfile password --auth scram-sha-256 --no-sync --no-locale -E UTF8"
        subprocess.run([programs / "initdb", *arguments.split()], check=True, capture_output=True, **self._options)
        with socket.create_server((HOST, 0)) as probe:
            self.port = probe.getsockname()[1]

    def start(self):
        command = [self._programs / "postgres", "-D", "data", "-p", str(self.port), *(f"--{each}" for each in SETTINGS)]
        ready_before = self.log().count("ready to accept")
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._options)
        wait_until(lambda: self._process.poll() is not None or self.log().count("ready to accept") > ready_before)
        assert self._process.poll() is None, self.log()

    def stop(self):
        self._process.send_signal(signal.SIGINT)
        self._process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)

    def log(self):
        return (self._folder / "log").read_text() if (self._folder / "log").exists() else ""

    def connect(self, database="postgres"):
        return psycopg.connect(
            host=HOST, port=self.port, dbname=database, user=ADMIN, password=ADMIN_PASSWORD, autocommit=True
        )
