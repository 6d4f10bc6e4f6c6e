"""The three uses of `optret ui`, in headless Chromium and under the real daemon. They share one server, in order."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from datetime import date
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from optret_assets.market.calendar import NYSE
from optret_assets_tests.browser import PATIENCE_SECONDS, needs_chromium, open_page
from optret_assets_tests.harness import command, edit, query, stale
from optret_assets_tests.operations.desk import DAYS, write_desk

pytestmark = needs_chromium


@pytest.fixture(scope="module")
def folder(built_desk, tmp_path_factory):
    """A built project that updates every minute. Beside it wait the files up to 3 May."""
    scratch = tmp_path_factory.mktemp("ui")
    folder = shutil.copytree(built_desk, scratch / "desk")
    edit(folder / "optret.toml", "[models]", "[updates]\nschedule = '* * * * *'\n[models]")
    write_desk(scratch / "vendor", NYSE.between(DAYS[0], date(2021, 5, 3)))
    return folder


@pytest.fixture(scope="module")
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


@pytest.fixture(scope="module")
def page():
    with open_page() as page:
        yield page


def reload_until(page, url, shown):
    """The browser's own reload, which is not Dagster's "Reload definitions"."""
    deadline = time.monotonic() + 2 * PATIENCE_SECONDS
    while True:
        page.goto(url)
        try:
            return expect(shown.first).to_be_visible(timeout=8000)
        except AssertionError:
            if time.monotonic() > deadline:
                raise


def materialize(page, address, asset, month):
    page.goto(f"{address}/assets/{asset}")
    page.get_by_role("button", name="Materialize…").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox").fill(month)
    dialog.get_by_role("textbox").press("Enter")
    dialog.get_by_role("button", name="Launch 1 run").click()
    expect(dialog).to_be_hidden()


def test_the_report_opens_from_its_asset_and_no_other_file_is_served(folder, address, page):
    page.goto(f"{address}/assets/report")
    link = page.get_by_role("link", name="Open the report").first
    served = urlsplit(link.get_attribute("href"))
    link.click()
    opened = page.context.pages[-1]
    expect(opened.get_by_role("heading", name="Delta-hedged option returns")).to_be_visible()
    for path, host, status in (("/optret.toml", served.netloc, 404), (served.path, "elsewhere.example:80", 403)):
        connection = HTTPConnection(served.hostname, served.port)
        connection.request("GET", path, headers={"Host": host})
        assert (served.hostname, connection.getresponse().status) == ("127.0.0.1", status)


def test_a_month_that_the_schedule_builds_turns_green_by_itself(folder, address, page):
    shutil.copytree(folder.parent / "vendor/later", folder / "quotes", dirs_exist_ok=True)
    shutil.copy(folder.parent / "vendor/stocks.csv", folder)
    reload_until(page, f"{address}/runs", page.get_by_text("optret/launched_by: schedule monthly_update"))
    edit(folder / "optret.toml", "schedule = '* * * * *'", "")
    month = f"{address}/assets/quotes?view=partitions&partition=2021-05"
    reload_until(page, month, page.get_by_role("row").filter(has_text="The data ends on 2021-05-03."))
    expect(page.get_by_text(re.compile(r"^Materialized \(3\)"))).to_be_visible()
    wait_until_fresh(folder, page)


def wait_until_fresh(folder, page):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while stale(folder):
        assert time.monotonic() < deadline
        page.wait_for_timeout(3000)


def test_a_bad_month_shows_on_the_overview_and_turns_green_when_it_is_rerun_after_a_fix(folder, address, page):
    path = folder / "quotes/2021-03-12.csv"
    quotes = pd.read_csv(path)
    quotes.assign(iv=100 * quotes.iv).to_csv(path, index=False)
    materialize(page, address, "quotes", "2021-03")
    partitions = f"{address}/assets/quotes?view=partitions"
    reload_until(page, partitions, page.get_by_text(re.compile(r"^Failed \(1\)")))
    page.goto(f"{address}/assets/quotes?view=checks&checkDetail=up_to_date")
    expect(page.get_by_text("Failed: quotes 2021-03.").first).to_be_visible()

    quotes.assign(open_interest=7).to_csv(path, index=False)
    materialize(page, address, "quotes", "2021-03")
    reload_until(page, partitions, page.get_by_text(re.compile(r"^Materialized \(3\)")))
    assert set(query(folder, "from quotes where date = '2021-03-12'").open_interest) == {7}


def test_a_rerun_of_a_later_table_builds_what_lies_between_and_shows_its_funnel(folder, address, page):
    materialize(page, address, "positions", "2021-03")
    month = f"{address}/assets/positions?view=partitions&partition=2021-03"
    reload_until(page, month, page.get_by_role("row").filter(has_text="filter funnel").filter(has_text="monotonicity"))
    assert set(query(folder, "from positions where formation_date = '2021-03-12'").open_interest) == {7}
