"""Serving a project's reports on loopback, so that each opens from its asset with one click."""

import os
import re
import socket
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HOST = "127.0.0.1"
PORT_VARIABLE = "OPTRET_REPORT_PORT"  # set by `optret ui`
REPORT = re.compile(r"/(report(-[a-z-]+)?\.html)")


def report_address(file: Path) -> str | None:
    """None unless the definitions are loaded by `optret ui`."""
    port = os.environ.get(PORT_VARIABLE)
    return f"http://{HOST}:{port}/{file.name}" if port else None


def report_server(folder: Path, listening: socket.socket) -> ThreadingHTTPServer:
    """It serves the reports and no other file, to a browser that knows this machine by a loopback name."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            asked = REPORT.fullmatch(self.path)
            if self.headers.get("Host", "").rpartition(":")[0] not in (HOST, "localhost"):
                self.send_error(HTTPStatus.FORBIDDEN)
            elif not asked or not (folder / asked[1]).is_file():
                self.send_error(HTTPStatus.NOT_FOUND, explain="There is no such report yet. Materialize its asset")
            else:
                self.send_response(HTTPStatus.OK)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write((folder / asked[1]).read_bytes())

        def log_message(self, *_: object, **__: object) -> None:
            pass

    server = ThreadingHTTPServer(listening.getsockname(), Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = listening
    return server
