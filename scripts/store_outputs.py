"""Run notebooks and store their outputs, which nbval then holds them to.

python scripts/store_outputs.py [NOTEBOOK ...]      (default: all in notebooks/)
"""

import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"


def store_outputs(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        options = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True}
        NotebookClient(notebook, **options).execute(cwd=folder)
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # Without a kernel, a stored widget shows as an error, so only its text form stays.
            output.get("data", {}).pop(LIVE_WIDGET, None)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sorted(NOTEBOOKS.glob("*.ipynb"))):
        store_outputs(path)
        print(f"{path.name}: {path.stat().st_size // 1000} kB")
