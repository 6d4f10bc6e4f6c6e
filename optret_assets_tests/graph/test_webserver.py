"""`optret ui` as it starts on Windows, with its switch turned on. No test has run on Windows itself."""

import os
import signal
import sys
import threading
from unittest import mock

import pytest

from optret_assets.graph import companion, webserver
from optret_assets.project import ProjectFolder


def test_on_windows_the_server_is_a_child_that_gets_whole_arguments(desk, tmp_path, monkeypatch):
    python = tmp_path / "Program Files" / "python"
    python.parent.mkdir()
    python.write_text('#!/bin/sh\nprintf "%s\\n" "$0" "$@" > arguments\nexit 3\n')
    python.chmod(0o755)
    accompanied = threading.Event()
    monkeypatch.setattr(webserver, "IS_WINDOWS", True)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(os, "execv", lambda *_: pytest.fail("execv would split the path"))
    monkeypatch.setattr(companion, "accompany", lambda *_: accompanied.set())
    with mock.patch.dict(os.environ), pytest.raises(SystemExit, match="3"):
        webserver.serve(ProjectFolder.open(desk), 1)
    assert (desk / ".dagster/arguments").read_text().splitlines()[:5] == [str(python), "-W", "ignore", "-m", "dagster"]
    assert accompanied.wait(120)
