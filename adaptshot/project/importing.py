"""Brings in labels from a CSV file, or from a folder per class."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from adaptshot.errors import InputError, PhotoError
from adaptshot.examples import Chosen, Example, clean_label, label_key
from adaptshot.examples.collection import check_size
from adaptshot.learner.teaching import Progress
from adaptshot.photos import find_labelled, find_photos
from adaptshot.project import edits, seen
from adaptshot.project.label_table import Row, read_table
from adaptshot.project.merging import Merged, joining_step, with_added
from adaptshot.project.project import Project
from adaptshot.project.state import State


@dataclass(frozen=True)
class Imported(Merged):
    problems: list[str]  # a sentence for each row or photo that was left out

    def __str__(self) -> str:
        heading = ["Left out:"] if self.problems else []
        return "\n".join([super().__str__(), *heading, *(f"  {p}" for p in self.problems)])


class _Wanted(NamedTuple):
    path: Path
    label: str
    chosen: Chosen = Chosen.RANDOM
    group: str = ""


def import_labels(
    project: Project,
    source: str | os.PathLike[str],
    *,
    photos: str | os.PathLike[str] | None = None,
    replace: bool = False,
    encoding: str = "utf-8-sig",
    progress: Progress | None = None,
) -> Imported:
    """Add the labels of a CSV file, or of a folder per class, as one step.

    The table's photos are looked for under `photos`, by default the table's own folder. A photo
    that has another label in the project becomes a conflict, unless `replace` lets the import win.
    """
    source = Path(source).expanduser()
    problems: list[str] = []
    if source.is_dir():
        if photos is not None:
            raise InputError(f"{source} is a folder of photos already. Leave out the second one.")
        wanted = [_Wanted(*pair) for pair in zip(*find_labelled(source), strict=True)]
    else:
        rows, problems = read_table(source, encoding=encoding)
        folder = source.parent if photos is None else Path(photos).expanduser()
        wanted = list(_locate(rows, folder, problems))

    check_size(len(wanted), len({label_key(item.label) for item in wanted}))  # before the slow part
    paths, examples = [], []
    kept = project.learner.keep_stream([item.path for item in wanted])
    for done, (item, photo) in enumerate(zip(wanted, kept, strict=True), 1):
        if isinstance(photo, PhotoError):
            problems.append(str(photo))
        else:
            paths.append(item.path)
            examples.append(Example(photo, item.label, item.chosen, item.group))
        if progress:
            progress(done, len(wanted))
    if not examples:
        cause = " ".join(problems[:3]) or "It lists no photos."
        raise InputError(f"Nothing in {source.name} could be imported. {cause}")
    files = seen.records(paths, [example.photo.id for example in examples])

    def edit(state: State) -> State:
        return with_added(_overruled(state, examples) if replace else state, examples, files)

    merged = joining_step(project, "import", edit, len(examples))
    return Imported(**vars(merged), problems=problems)


def _overruled(state: State, examples: list[Example]) -> State:
    """Relabel what the project has. Where the import disagrees with itself, that still shows."""
    by_label = defaultdict(list)
    for example in examples:
        by_label[example.label].append(example.photo)
    for label, photos in by_label.items():
        known = [copy for photo in photos for copy in state.examples.copies_of(photo)]
        if known:
            state = edits.relabel(state, known, label)
    return state


def _locate(rows: list[Row], folder: Path, problems: list[str]) -> Iterator[_Wanted]:
    finder = _Finder(folder)
    for row in rows:
        try:
            yield _Wanted(finder.find(row), clean_label(row.label), _chosen(row), row.group)
        except InputError as error:
            problems.append(f"Line {row.line}: {error}")


def _chosen(row: Row) -> Chosen:
    try:
        return Chosen(row.chosen.casefold() or Chosen.RANDOM)
    except ValueError:
        allowed = ", ".join(Chosen)
        raise InputError(f'"chosen" is "{row.chosen}". Leave it empty, or use {allowed}.') from None


class _Finder:
    """Finds the one file that a row means. Phones reuse names, so it never picks among several."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._by_name: dict[str, list[tuple[list[str], Path]]] = defaultdict(list)
        for path in find_photos(self._folder):
            for name in {label_key(path.name), label_key(path.stem)}:  # Windows hides the extension
                self._by_name[name].append((_parts(str(path.parent)), path))

    def find(self, row: Row) -> Path:
        *inner, name = _parts(row.photo) or [""]
        written = inner or _parts(row.folder)
        if inner and written[: len(_parts(row.folder))] != _parts(row.folder):
            written = _parts(row.folder) + inner
        namesakes = self._by_name.get(name, [])
        found = self._under(written, namesakes)
        shown = f"{row.folder}/{row.photo}" if row.folder else row.photo
        if not found:
            hint = f" There is one of that name in {self._list(namesakes)}." if namesakes else ""
            raise InputError(f'"{shown}" was not found in {self._folder}.{hint}')
        if len(found) > 1:
            raise InputError(
                f'"{shown}" could be {self._list(found)}. Give its folder and its whole name.'
            )
        return found[0][1]

    def _under(
        self, written: list[str], namesakes: list[tuple[list[str], Path]]
    ) -> list[tuple[list[str], Path]]:
        """Those in the written folders: all of them, or the last ones of a path that has moved."""
        depth = len(_parts(str(self._folder)))
        exact = [pair for pair in namesakes if pair[0][depth:] == written]
        ending = [pair for pair in namesakes if _ends_with(pair[0], written)]
        moved = [
            pair
            for pair in namesakes
            # A photo at the top has no sub-folder to go by, so the folder's own name must agree.
            if _ends_with(written, pair[0][depth:] or pair[0][-1:])
        ]
        return exact or ending or moved

    def _list(self, pairs: list[tuple[list[str], Path]]) -> str:
        return " or ".join(path.relative_to(self._folder).as_posix() for _, path in pairs[:3])


def _parts(path: str) -> list[str]:
    return [
        label_key(part) for part in re.split(r"[\\/]", path) if part.strip() not in ("", ".", "..")
    ]


def _ends_with(parts: list[str], ending: list[str]) -> bool:
    return len(ending) <= len(parts) and parts[len(parts) - len(ending) :] == ending
