"""What the notebooks store, and that a fault in the library makes one fail.

That they pass without a fault is tested from the wheel, in tests/shipping/test_offline.py.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda p: p.stem)

# Each runs in the kernel before the notebook does. With it, a line that shows how it failed.
FAULTS = {
    "an off-by-one in the conformal rank": (
        """
from adaptshot.conformal.ranks import Ranking
stranger = Ranking.stranger
Ranking.stranger = lambda self, *given, **named: stranger(self, *given, **named) - 1
""",
        "Same p-values: False",
    ),
    "swapped labels": (
        """
from adaptshot.conformal.classes import Classes
columns = Classes.columns
Classes.columns = lambda self, *given: len(self.names) - 1 - columns(self, *given)
""",
        "Same sets: False",
    ),
    "an exception in a widget callback": (
        """
from adaptshot_widgets import WhyItWorks
from adaptshot_widgets.base import action
WhyItWorks.draw = action(lambda self, times=1: times / 0)
""",
        "ZeroDivisionError",
    ),
}

# Mistakes that participants make, by notebook.
MISTAKES = {
    "03": [
        "check_fewest(20)",
        "check_p((known >= guesses[n:, :, None]).sum(axis=2) / n)",
        "check_p(p)",
        "check_p(0.9)",
    ],
    "04": [
        "check_wrong(found['wrong_alone'])",
        "check_wrong(1 - found['coverage'])",
        "check_wrong('29%')",
        "check_count(2)",
    ],
    "05": ["check_quiet('dusk')", "check_remedy('expert')", "check_remedy('per class')"],
    "06": ["check_careful(sets)", *(f"check_rows({rows})" for rows in (0, 5, 100, 300.5, 5000))],
    "07": ["check_gain(0)", "check_gain(1)", "check_ready(sample_queries())", "check_ready(small)"],
}


def code_cells(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return [("".join(c["source"]), c["outputs"]) for c in cells if c["cell_type"] == "code"]


def printed(outputs):
    return "".join(line for output in outputs for line in output.get("text", []))


def run_with(fault, home):
    startup = home / "profile_default" / "startup"
    startup.mkdir(parents=True)
    (startup / "fault.py").write_text(fault, encoding="utf-8")
    strict = ["--nbval", "--nbval-current-env", f"--nbval-sanitize-with={FOLDER / 'sanitise.cfg'}"]
    notebook = FOLDER / "03_conformal_from_scratch.ipynb"
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-x", "-W", "default", *strict, str(notebook)],
        env=os.environ | {"IPYTHONDIR": str(home), "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
    )


@NOTEBOOKS
def test_all_that_is_printed_is_stored_beside_a_static_figure(path):
    cells = code_cells(path)
    assert all(printed(outputs) for source, outputs in cells if re.search(r"(?m)^print\(", source))
    outputs = [output for _, outputs in cells for output in outputs]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [each for each in outputs if "traceback" in each or each.get("name") == "stderr"]


@NOTEBOOKS
def test_every_solution_passes_its_check(path):
    solved = [printed(outputs) for source, outputs in code_cells(path) if "# Solution" in source]
    assert solved
    assert all(answer.startswith("Right") for answer in solved)


@pytest.mark.parametrize("number", MISTAKES)
def test_every_check_turns_down_a_wrong_answer(number):
    (path,), names = FOLDER.glob(f"{number}_*.ipynb"), {}
    for source, _ in code_cells(path):
        exec(source, names)
    tried = {mistake.partition("(")[0] for mistake in MISTAKES[number]}
    assert tried == {name for name in names if name.startswith("check_")} - {"check_environment"}
    for mistake in MISTAKES[number]:
        assert eval(mistake, names).startswith("Not yet"), mistake


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_breaks_the_notebook(name, tmp_path):
    fault, sign = FAULTS[name]
    done = run_with(fault, tmp_path)
    assert done.returncode == 1
    assert sign in done.stdout
