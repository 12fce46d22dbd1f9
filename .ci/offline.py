"""Run a command with no network but loopback, and fail if it so much as tries to reach further.

    python .ci/offline.py COMMAND...

Needs Linux, root, strace and iproute2. System calls are traced because native code, such as
onnxruntime's telemetry, goes round Python's sockets.
"""

import ipaddress
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

NAMESPACE = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
TRACE = ["strace", "-f", "-qq", "--seccomp-bpf", "-s0", "-v", "-e", "signal=none"]
CALLS = "trace=connect,sendto,sendmsg,sendmmsg"
ADDRESS = re.compile(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"')
# A resolver on this machine would pass the question on, so asking one is an attempt too.
NAME_LOOKUP = re.compile(r"htons\(53\)|/systemd/resolve/")
# Everything else is dropped: onnxruntime's telemetry, for one, keeps quiet when CI is set.
KEPT_VARIABLES = ("PATH", "LANG", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def reaches_out(call):
    addresses = map(ipaddress.ip_address, ADDRESS.findall(call))
    plain = (getattr(address, "ipv4_mapped", None) or address for address in addresses)
    return bool(NAME_LOOKUP.search(call)) or not all(address.is_loopback for address in plain)


def main(command):
    with tempfile.TemporaryDirectory() as home, tempfile.NamedTemporaryFile() as log:
        env = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        traced = [*NAMESPACE, *TRACE, "-e", CALLS, "-o", log.name, *command]
        status = subprocess.run(traced, env={**env, "HOME": home}).returncode
        attempts = list(filter(reaches_out, Path(log.name).read_text().splitlines()))
    if attempts:
        return "\n".join([f"Attempts to reach beyond loopback: {len(attempts)}", *attempts[:20]])
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
