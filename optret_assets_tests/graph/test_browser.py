"""`optret ui`, in headless Chromium."""

import os
import signal
import socket
import subprocess
import time

import pytest
from playwright.sync_api import expect

from optret_assets_tests.browser import PATIENCE_SECONDS, needs_chromium, open_page
from optret_assets_tests.harness import command, optret, query, stale
from optret_assets_tests.markets import Market, closes, mids

pytestmark = needs_chromium


@pytest.fixture
def folder(tmp_path):
    """The UI asks for confirmation unless it sees these runs in its history."""
    Market(mids(*[(5, 0.5)] * 6), closes(*[100] * 6)).write(tmp_path)
    optret("run", "--select", "filter_verdicts", cwd=tmp_path, check=True)
    return tmp_path


@pytest.fixture
def address(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(command("ui", "--project", folder, "--port", port), start_new_session=True)
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_listening(port):
            assert server.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        try:
            server.wait(60)
        except subprocess.TimeoutExpired:
            os.killpg(server.pid, signal.SIGKILL)
            raise


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def page():
    with open_page() as page:
        yield page


def test_a_month_is_materialized_and_shows_its_funnel(folder, address, page):
    assert stale(folder)["positions 2021-03"] == "not built"
    page.goto(f"{address}/assets/positions")
    page.get_by_text("The contracts that passed all ten filters").wait_for()
    page.get_by_role("button", name="Materialize…").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox").fill("2021-03")
    dialog.get_by_role("textbox").press("Enter")
    dialog.get_by_role("button", name="Launch 1 run").click()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while "positions 2021-03" in stale(folder):
        assert time.monotonic() < deadline
        page.wait_for_timeout(2000)

    page.goto(f"{address}/assets/positions?view=partitions&partition=2021-03")
    expect(page.get_by_role("row").filter(has_text="filter funnel")).to_contain_text("monotonicity")
    assert query(folder, "from positions").underlying.tolist() == ["ACME", "ACME"]
