"""What the pages of one Workbench share: the project, today's folder and the language."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from adaptshot.language import translations
from adaptshot.project import DEFAULT_NAME, Project
from adaptshot_widgets.base import Jobs
from adaptshot_widgets.pages.folder import Folder

Place = str | os.PathLike[str]
Item = TypeVar("Item")

SOMETHING_ELSE = "something else"
_LAST_PROJECT = Path(".last-project")  # in the working folder


def default_project() -> Project:
    """The project last chosen on screen in this working folder, or else the standard one."""
    with suppress(OSError):
        last = Path(os.fsdecode(_LAST_PROJECT.read_bytes()))
        if last.is_file():
            return Project.shared(last)
    return Project.shared(DEFAULT_NAME)


def make_default(path: Path) -> None:
    with suppress(OSError):  # a read-only working folder must not bar a project elsewhere
        _LAST_PROJECT.write_bytes(os.fsencode(path))


@dataclass
class Desk:
    project: Project
    folder: Folder
    language: str
    jobs: Jobs
    redraw: Callable[[], None]
    message: str = ""  # what the last click did

    def gettext(self, text: str, **values: object) -> str:
        return translations(self.language).gettext(text) % values

    def title(self, label: str) -> str:
        """A class as the user knows it."""
        name = self.gettext("something else") if label == SOMETHING_ELSE else label
        local = self.project.note(label).local_name
        return f"{local} ({name})" if local else name


class Page:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.project, self.folder, self.redraw = desk.project, desk.folder, desk.redraw

    def enter(self) -> None:
        """Called when its tab is opened."""


class Sheet(Generic[Item]):
    """One page of a gallery."""

    def __init__(self, items: Sequence[Item], number: int, *, size: int) -> None:
        self.count = max(1, -(-len(items) // size))
        self.number = min(max(number, 0), self.count - 1)
        self.items = items[self.number * size : (self.number + 1) * size]
