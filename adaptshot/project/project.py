"""What a user can do to a project. Each method is one step: saved, undoable and announced."""

import copy
import os
import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from adaptshot.errors import InputError, PhotoError
from adaptshot.examples import ClassNote, Example, KeptPhoto, SeenFile
from adaptshot.learner.arguments import Place, in_order, photos_in, several
from adaptshot.photos import Photo
from adaptshot.project import edits, seen
from adaptshot.project.ledger import Ledger
from adaptshot.project.state import Change, State

DEFAULT_NAME = "labels.adaptshot"


class Project(Ledger):
    """A learner kept in step with its file.

    `Project(path)` opens the file or creates it; `Project()` is a throw-away one with no file.
    Further options go to `FewShotLearner`. Ask `project.learner` for predictions, and change it
    only through the project. Any thread may call any method. A step is in the file before it
    returns; one that raises has changed nothing.
    """

    _shared: ClassVar[WeakValueDictionary[Path, "Project"]] = WeakValueDictionary()
    _shared_lock: ClassVar[threading.Lock] = threading.Lock()

    @classmethod
    def shared(cls, path: str | os.PathLike[str]) -> "Project":
        """The one project on this file in this process, so that separate panels stay in step."""
        path = Path(path).expanduser().resolve()
        with cls._shared_lock:
            project = cls._shared.get(path)
            if project is None or not path.exists():
                project = cls._shared[path] = cls(path)
        project.refresh()
        return project

    def __repr__(self) -> str:
        where = self.path.name if self.path else "not saved"
        return f"<Project {where}: {len(self.state.examples)} photos, {len(self.classes)} classes>"

    @property
    def classes(self) -> list[str]:
        """All classes in alphabetical order, those without photos included."""
        return self.state.classes

    def note(self, label: str) -> ClassNote:
        return self.state.notes.get(self.state.spelling(label), ClassNote())

    def label(
        self,
        photo: Photo | KeptPhoto,
        label: str,
        *,
        chosen: str | None = None,
        group: str = "",
        kept: KeptPhoto | None = None,
    ) -> Change:
        """Label a photo, or relabel a known one. `chosen` is as in `FewShotLearner.correct`.

        `kept` is `learner.keep(photo)`, if that was made while the user looked at the photo.
        """
        return self._label([photo], [kept or self.learner.keep(photo)], [label], chosen, group)

    def label_many(
        self,
        photos: Iterable[Photo | KeptPhoto],
        labels: Iterable[str],
        *,
        chosen: str | None = None,
        group: str = "",
    ) -> Change:
        """Label several photos as one step. If one of them cannot be read, none is labelled."""
        photos, labels = list(in_order(photos, "photos")), list(in_order(labels, "labels"))
        if len(photos) != len(labels):
            raise InputError(f"Got {len(photos)} photos but {len(labels)} labels. Give one each.")
        return self._label(photos, [*map(self.learner.keep, photos)], labels, chosen, group)

    def _label(
        self,
        photos: list[Photo | KeptPhoto],
        kept: list[KeptPhoto],  # decoding is slow, so it is done before any lock is taken
        labels: list[str],
        chosen: str | None,
        group: str,
    ) -> Change:
        files = seen.records(photos, [photo.id for photo in kept])

        def edit(state: State) -> State:
            examples, spelled = state.examples, state.spellings(labels)
            for photo, label in zip(kept, labels, strict=True):
                examples = self.learner.with_label(
                    photo, spelled[label], chosen=chosen, group=group, examples=examples
                )
            return edits.with_examples(replace(state, files=state.files | files), examples)

        return self.step("label", edit)

    def relabel(self, examples: Iterable[Example], label: str) -> Change:
        """Give examples, and their copies, another label. This also settles a conflict."""
        moving = list(several(examples, "examples"))
        return self.step("relabel", lambda state: edits.relabel(state, moving, label))

    def remove(self, examples: Iterable[Example]) -> Change:
        """Forget examples. Their pixels leave the file at once; only undo still holds them."""
        leaving = list(several(examples, "examples"))
        return self.step("remove", lambda state: edits.remove(state, leaving))

    def skip(self, photo: Photo) -> Change:
        """Remember not to offer this file again. Only a digest of it is kept."""
        files = seen.records([photo], [""])
        if not files:
            raise PhotoError("Only a file that can be opened can be skipped. Check its name.")
        return self.step("skip", lambda state: replace(state, files=files | state.files))

    def unskip_all(self) -> Change:
        def edit(state: State) -> State:
            labelled: dict[str, SeenFile] = {k: f for k, f in state.files.items() if f.photo}
            return replace(state, files=labelled)

        return self.step("unskip_all", edit)

    def statuses(self, paths: Iterable[Path] | Place) -> Iterator[seen.FileStatus]:
        """Lazily, for each file: its label, or whether it was skipped. Most cost one `stat`.

        Files are known by their content, wherever they lie and whatever they are called.
        """
        return map(seen.recogniser(self.state, self.learner), map(Path, photos_in(paths)))

    def labels_of(self, photos: Iterable[Photo]) -> Iterator[str | None]:
        """Lazily, the user's own label for each photo that is a file with just one label."""
        disputed = [example for clash in self.state.examples.conflicts for example in clash]
        status = seen.recogniser(self.state, self.learner, leaving_out=disputed)
        return (status(Path(p)).label if isinstance(p, str | os.PathLike) else None for p in photos)

    def waiting(self, paths: Iterable[Path] | Place) -> Iterator[Path]:
        """Lazily, the files that are neither labelled nor skipped."""
        return (status.path for status in self.statuses(paths) if status.waiting)

    def add_class(self, name: str) -> str:
        """Add a class that has no photos yet. Returns its spelling, or that of its namesake."""
        self.step("add_class", lambda state: edits.add_class(state, name))
        return self.state.spelling(name)

    def rename_class(self, old: str, new: str) -> Change:
        """Refused if another class has that name: joining two is `merge_classes`."""
        return self.step("rename_class", lambda state: edits.rename_class(state, old, new))

    def merge_classes(self, name: str, into: str) -> Change:
        """Move the photos of one class into another, and join their notes."""
        return self.step("merge_classes", lambda state: edits.merge_classes(state, name, into))

    def delete_class(self, name: str) -> Change:
        """Remove a class with its note and its examples."""
        return self.step("delete_class", lambda state: edits.delete_class(state, name))

    def set_note(
        self, name: str, *, local_name: str | None = None, advice: str | None = None
    ) -> Change:
        """Set the local name of a class, the user's advice for it, or both."""
        return self.step("set_note", lambda state: edits.set_note(state, name, local_name, advice))

    def setting(self, key: str, default: Any = None) -> Any:
        return copy.deepcopy(self.state.settings.get(key, default))

    def set_setting(self, key: str, value: Any, *, undoable: bool = True) -> Change:
        """Keep a small JSON value. "conformal_alpha" and "per_class" also reach the learner."""
        value = edits.checked_setting(key, value)
        return self.step(
            "set_setting",
            lambda state: replace(state, settings=state.settings | {key: value}),
            undoable=undoable,
        )

    def set_alpha(self, alpha: float, *, undoable: bool = True) -> Change:
        """Moves of a slider that follow one another are undone as one step."""
        return self.set_setting("conformal_alpha", alpha, undoable=undoable)
