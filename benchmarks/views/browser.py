"""The Chromium on the PATH, without a screen, a GPU or a network."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FLAGS = [
    *("--disable-gpu", "--disable-3d-apis", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        # Chromium will not start as root with its sandbox on.
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS, chromium_sandbox=os.geteuid() != 0)
        yield browser.new_context(offline=True, viewport={"width": 1400, "height": 900})
        browser.close()


def open_report(page, path):
    page.goto(path.resolve().as_uri())
    page.wait_for_selector("#map[data-drawn]")
