"""`adaptshot lab`, started as a user starts it, and a real browser to open it in."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest

PATIENCE_MS = 90_000
QUIET_CHROMIUM = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@dataclass
class Lab:
    url: str  # with the token, at the notebook that the command opens
    folder: Path  # the working folder
    process: subprocess.Popen

    def stop(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
            try:
                self.process.wait(30)
            finally:
                self.process.kill()


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@contextmanager
def running_lab(home, arguments):
    own = ("JUPYTER", "IPYTHON", "XDG_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    env |= {"HOME": str(home), "USERPROFILE": str(home), "APPDATA": str(home / "AppData")}
    command = [sys.executable, "-m", "adaptshot", "lab", "--no-browser", "--port=0", *arguments]
    with subprocess.Popen(
        command, cwd=home, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as process:
        found = filter(None, (re.search(rb"http://\S+", line) for line in process.stdout))
        address = next(found, None)
        assert address, "adaptshot lab ended without giving an address"
        lab = Lab(address[0].decode(), home / "AdaptShot Lab", process)
        try:
            yield lab
        finally:
            lab.stop()


@pytest.fixture
def start_lab(home):
    """`start_lab(*arguments) -> Lab`. Labs of one test share a home, so a working folder too."""
    with ExitStack() as labs:
        yield lambda *arguments: labs.enter_context(running_lab(home, map(str, arguments)))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    names = ("chromium", "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), None)
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture
def page(browser):
    """A blank page on a small laptop's screen. Asking another host for anything fails."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_MS)
    requested = []
    context.on("request", lambda request: requested.append(urlsplit(request.url)))
    yield context.new_page()
    context.close()
    assert {url.hostname for url in requested} <= {"127.0.0.1", None}
