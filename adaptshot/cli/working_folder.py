"""The notebooks in a user's working folder. A file that is already there is never written to."""

import json
from contextlib import suppress
from itertools import count
from pathlib import Path

from pathvalidate import sanitize_filename

_PACKAGE = Path(__file__).parents[1]
_IN_WHEEL = _PACKAGE / "data" / "notebooks"
NOTEBOOKS = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent / "notebooks"
QUICKSTART = "01_quickstart.ipynb"


def add_tutorials(folder: Path) -> None:
    """Copy in the tutorial notebooks that `folder` lacks."""
    for notebook in NOTEBOOKS.glob("*.ipynb"):
        with suppress(FileExistsError), (folder / notebook.name).open("xb") as copy:
            copy.write(notebook.read_bytes())


def workbench_code(photos: Path, project: Path | None) -> str:
    """Python that opens a Workbench. `repr` keeps any path a plain string."""
    arguments = repr(str(photos)) + (f", project={str(project)!r}" if project else "")
    return f"from adaptshot_widgets import Workbench\n\nWorkbench({arguments})"


def notebook_for(code: str, folder: Path, title: str) -> Path:
    """The notebook in `folder` whose one cell is `code`, written under a free name if need be."""
    # A browser would take # and % in the name for parts of the address.
    stem = sanitize_filename(title.replace("#", "").replace("%", ""), max_len=80)
    paths = (folder / f"{stem}{f' ({n})' if n > 1 else ''}.ipynb" for n in count(1))
    path = next(path for path in paths if not path.exists() or _filled_cells(path) == [code])
    with suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
        json.dump(_one_cell_notebook(code), file, indent=1)
    return path


def _filled_cells(notebook: Path) -> list[str] | None:
    try:
        sources = ["".join(cell["source"]) for cell in json.loads(notebook.read_bytes())["cells"]]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return [source for source in sources if source.strip()]


def _one_cell_notebook(code: str) -> dict[str, object]:
    cell = {"cell_type": "code", "id": "workbench", "source": code, "execution_count": None}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {
        "cells": [{**cell, "metadata": {}, "outputs": []}],
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
