import json
from pathlib import Path

import pytest

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("0[12]_*.ipynb"))


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_stored_solution_passes_its_own_check(notebook):
    cells = json.loads(notebook.read_bytes())["cells"]
    solutions = [cell for cell in cells if cell["source"][0].startswith("# Solution")]
    assert [cell["outputs"][0]["text"][0][:5] for cell in solutions] == ["Right", "Right"]
