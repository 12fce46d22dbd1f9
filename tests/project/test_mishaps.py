"""Real kills, a really full disk and real second processes."""

import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest

from adaptshot.project import Project

MISHAPS = [sys.executable, str(Path(__file__).with_name("mishaps.py"))]
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(*words):
            command = [*MISHAPS, *map(str, words)]
            child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
            stack.enter_context(child)
            stack.callback(child.kill)
            return child

        yield start


@pytest.fixture
def on_own_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    trial = [*OWN_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", disk]
    if not shutil.which("unshare") or subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("needs Linux and the right to mount a small disk in a user namespace")
    return lambda name, *words: subprocess.run(
        [*OWN_MOUNTS, *MISHAPS, name, disk, *words], capture_output=True, text=True
    )


def go(child):
    assert child.stdout.readline() == "ready\n"
    print(file=child.stdin, flush=True)


def photos_by_step(path):
    return Counter(int(example.group) for example in Project(path).state.examples)


def test_a_kill_at_any_moment_loses_no_finished_step_and_halves_none(tmp_path, start):
    path, finished = tmp_path / "p.adaptshot", set()
    for round_, delay in enumerate([0, 0.011, 0.023]):
        child = start("label_in_threes", path, 1000 * round_, 1000)
        go(child)
        finished.add(int(child.stdout.readline()))
        time.sleep(delay)
        child.kill()
        child.wait()
        finished |= set(map(int, child.stdout))
        found = photos_by_step(path)
        assert finished <= found.keys()
        assert set(found.values()) == {3}


def test_a_kill_inside_a_write_is_rolled_back(taught, start, contents):
    before = taught.path.read_bytes()
    child = start("stop_inside_a_write", taught.path)
    assert child.stdout.readline() == "half done\n"
    child.kill()
    child.wait()
    assert taught.path.read_bytes() != before
    assert contents(Project(taught.path)) == contents(taught)
    assert not list(taught.path.parent.glob("*-journal"))


def test_two_processes_label_one_project_at_once(project, start):
    children = [start("label_in_threes", project.path, first, 8) for first in (0, 8)]
    for child in children:
        go(child)
    assert [child.wait() for child in children] == [0, 0]
    assert photos_by_step(project.path) == dict.fromkeys(range(16), 3)


def test_a_full_disk_loses_nothing_and_work_goes_on_once_there_is_room(on_own_disk):
    result = on_own_disk("full_disk")
    assert result.returncode == 0, result.stderr


def test_a_project_in_a_read_only_folder_answers_but_takes_no_step(on_own_disk, taught):
    result = on_own_disk("read_only_folder", taught.path)
    assert result.returncode == 0, result.stderr
