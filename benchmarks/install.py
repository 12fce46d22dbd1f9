"""Megabytes downloaded, and seconds from `pip install` to the first answer, with pip's cache off.

python benchmarks/install.py
"""

import os
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
LIMITS_MB = {"": 90, "[lab]": 135}


def run(python, *arguments):
    started = time.perf_counter()
    command = [python, "-m", *arguments]
    subprocess.run(command, check=True, capture_output=True, cwd=tempfile.gettempdir())
    return time.perf_counter() - started


def measure(requirement, folder):
    venv.create(folder, with_pip=True)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    wheels = folder / "wheels"
    download = run(python, "pip", "download", "--no-cache-dir", "-d", wheels, requirement)
    install = run(python, "pip", "install", "--no-index", "--find-links", wheels, requirement)
    answer = run(python, "adaptshot", "demo")
    return sum(path.stat().st_size for path in wheels.iterdir()) / 1e6, download, install, answer


def main():
    print("| install | MB | limit | download, s | install, s | first answer, s | in all, s |")
    print("|---|---|---|---|---|---|---|")
    too_large = False
    with tempfile.TemporaryDirectory() as scratch:
        run(sys.executable, "uv", "build", "--wheel", "-o", scratch, CHECKOUT)
        wheel = next(Path(scratch).glob("*.whl"))
        for extra, limit in LIMITS_MB.items():
            name = extra.strip("[]") or "default"
            size, *seconds = measure(f"{wheel}{extra}", Path(scratch) / name)
            times = " | ".join(f"{value:.1f}" for value in [*seconds, sum(seconds)])
            print(f"| {name} | {size:.1f} | {limit} | {times} |", flush=True)
            too_large |= size > limit
    return "A download is over its limit." if too_large else 0


if __name__ == "__main__":
    sys.exit(main())
