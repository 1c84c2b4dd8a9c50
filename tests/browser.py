"""Real Chromium, for the tests of pages."""

import json
import os
import re
import shutil
import subprocess
from html import unescape

from conftest import require


def probe(folder, html):
    """Open a page in ``folder``, and give the JSON that its script leaves in ``<pre id="found">``."""
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    require(browser, "Chromium")
    (folder / "probe.html").write_text(html, encoding="utf-8")
    switches = ("gpu", "quic", "background-networking", "component-update", "sync")
    command = [
        browser,
        *("--headless", "--no-first-run", "--allow-file-access-from-files", "--dump-dom"),
        *(f"--disable-{switch}" for switch in switches),
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
        f"--user-data-dir={folder / 'profile'}",
        (folder / "probe.html").as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    return json.loads(unescape(re.search(r'<pre id="found">(.*?)</pre>', shown, re.DOTALL)[1]))
