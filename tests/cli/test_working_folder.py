import ast
import json
from pathlib import Path

import nbformat
import pytest

from adaptshot.cli.working_folder import (
    NOTEBOOKS,
    QUICKSTART,
    add_tutorials,
    notebook_for,
    workbench_code,
)


def test_tutorials_are_added_but_never_over_a_users_edits(tmp_path):
    (tmp_path / QUICKSTART).write_text("my notes")
    add_tutorials(tmp_path)
    assert (tmp_path / QUICKSTART).read_text() == "my notes"
    assert {p.name for p in tmp_path.iterdir()} == {p.name for p in NOTEBOOKS.glob("*.ipynb")}


@pytest.mark.parametrize(
    "name", ["C:\\Users\\new\\", 'it\'s "wet"', "'); print('x", "a\nb", "በቆሎ {x} $5", "CON", "#%"]
)
def test_any_folder_name_reaches_the_workbench_as_plain_text(name, tmp_path):
    path = notebook_for(workbench_code(Path(name), Path(name)), tmp_path, f"Workbench {name}")
    assert path.parent == tmp_path
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    (cell,) = notebook.cells
    _, statement = ast.parse(cell.source).body
    call = statement.value
    assert call.args[0].value == call.keywords[0].value.value == str(Path(name))


def test_a_folder_opened_again_gets_the_same_notebook_as_it_was_saved(tmp_path):
    first = notebook_for("Workbench('a')", tmp_path, "Monday")
    saved = nbformat.read(first, as_version=4)
    saved.cells.append(nbformat.v4.new_code_cell())  # what Shift+Enter leaves behind
    nbformat.write(saved, first)
    before = first.read_bytes()
    assert notebook_for("Workbench('a')", tmp_path, "Monday") == first
    assert first.read_bytes() == before


@pytest.mark.parametrize("content", [json.dumps({"cells": [{"source": "edited"}]}), "", "[]"])
def test_an_edited_or_damaged_notebook_is_left_and_a_new_one_is_written(content, tmp_path):
    (tmp_path / "Monday.ipynb").write_text(content)
    assert notebook_for("Workbench('a')", tmp_path, "Monday").name == "Monday (2).ipynb"
    assert (tmp_path / "Monday.ipynb").read_text() == content
