"""Headless Chromium that can reach only loopback and local files."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE_SECONDS = 120

needs_chromium = pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="Chromium is not on the PATH")


@contextmanager
def open_page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page()
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        expect.set_options(timeout=1000 * PATIENCE_SECONDS)
        page.route(lambda url: not url.startswith(("http://127.0.0.1:", "file:")), lambda route: route.abort())
        yield page
