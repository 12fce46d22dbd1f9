"""The package as users get it: built, and installed in environments of its own."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv"]


def succeed(*command, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, errors="replace", **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@dataclass
class Environment:
    folder: Path

    def program(self, name):
        return self.folder / ("Scripts" if os.name == "nt" else "bin") / name

    def install(self, *requirements):
        succeed(*UV, "pip", "install", "--python", self.folder, *requirements, cwd=CHECKOUT)


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture
def fresh_clone(tmp_path):
    """The checkout as it stands, without environments or caches."""
    skipped = shutil.ignore_patterns(".*", "__pycache__")
    return shutil.copytree(CHECKOUT, tmp_path / "copie fraîche", ignore=skipped)


@pytest.fixture(scope="session")
def run():
    """`run(*command, **options)` gives what the command printed, and fails the test if it fails."""
    return succeed


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """A folder with the sdist and the wheel."""
    folder = tmp_path_factory.mktemp("dist")
    succeed(*UV, "build", "--sdist", "--wheel", "--out-dir", folder, CHECKOUT)
    return folder


@pytest.fixture(scope="session")
def wheel(dist):
    return next(dist.glob("*.whl"))


@pytest.fixture
def environment(tmp_path):
    """A new, empty virtual environment, under a path with spaces and accents."""
    folder = tmp_path / "Désiré Müller" / "mon env"
    succeed(*UV, "venv", "--python", sys.executable, folder)
    return Environment(folder)


def can_make_namespaces():
    probe = ["unshare", "--net", "--mount", "true"]
    return shutil.which("unshare") and not subprocess.run(probe, capture_output=True).returncode


@pytest.fixture(scope="session")
def linux_root():
    if not can_make_namespaces():
        pytest.skip("needs root on Linux, to make namespaces")


@pytest.fixture(scope="session")
def offline_where_possible():
    """Words to put before a command so that it fails if it tries to reach a network, or none."""
    possible = can_make_namespaces() and shutil.which("strace") and shutil.which("ip")
    return [sys.executable, str(CHECKOUT / ".ci" / "offline.py")] if possible else []


@pytest.fixture(scope="session")
def offline(offline_where_possible):
    return offline_where_possible or pytest.skip("needs root on Linux, strace and iproute2")
