"""The check that nothing tries the network must itself be able to fail.

Each program here talks only to its own listener, on an address that it gave its own namespace.
"""

import subprocess
import sys

import pytest

TALKS_TO_ITSELF = """
import socket, subprocess, sys

call, host, port = sys.argv[1:]
if host != "127.0.0.1":
    subprocess.run(["ip", "address", "add", host, "dev", "lo"], check=True)
kind = socket.SOCK_STREAM if call == "connect" else socket.SOCK_DGRAM
with socket.socket(type=kind) as listener, socket.socket(type=kind) as caller:
    listener.bind((host, int(port)))
    if call == "connect":
        listener.listen()
        caller.connect(listener.getsockname())
    elif call == "sendto":
        caller.sendto(b"hello", listener.getsockname())
    else:
        caller.sendmsg([b"hello"], [], 0, listener.getsockname())
print("reached it")
"""
OWN_ADDRESS = "192.0.2.1"  # reserved for documentation


def check(offline, *command):
    return subprocess.run([*offline, *command], capture_output=True, text=True)


def talk(offline, *arguments):
    # Through a shell, so that the attempt comes from a child process, as a kernel's would.
    child = ["sh", "-c", '"$@"; true', "sh", sys.executable, "-c", TALKS_TO_ITSELF]
    done = check(offline, *child, *arguments)
    assert done.stdout == "reached it\n"
    return done


def test_loopback_is_allowed(offline):
    assert talk(offline, "connect", "127.0.0.1", "0").returncode == 0


@pytest.mark.parametrize("call", ["connect", "sendto", "sendmsg"])
def test_an_attempt_beyond_loopback_fails_and_is_named(offline, call):
    done = talk(offline, call, OWN_ADDRESS, "0")
    assert done.returncode == 1
    assert f"{call}(" in done.stderr
    assert OWN_ADDRESS in done.stderr


def test_asking_a_name_server_on_loopback_fails(offline):
    assert talk(offline, "sendto", "127.0.0.1", "53").returncode == 1


def test_a_failing_command_still_fails(offline):
    assert check(offline, "sh", "-c", "exit 3").returncode == 3


def test_the_command_gets_only_loopback_an_empty_home_and_no_sign_of_ci(offline, monkeypatch):
    monkeypatch.setenv("CI", "true")
    assert check(offline, "sh", "-c", 'ls -A "$HOME"; printf %s "$CI"').stdout == ""
    links = check(offline, "ip", "-brief", "link", "show", "up").stdout
    assert [line.split()[0] for line in links.splitlines()] == ["lo"]
