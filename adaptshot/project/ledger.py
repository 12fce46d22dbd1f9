"""Keeps memory and file in step: the file is written first, and memory follows."""

import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from adaptshot.errors import AdaptShotWarning, InputError
from adaptshot.examples import Collection, Example, Saved, store
from adaptshot.learner.learner import SAVED_OPTIONS, FewShotLearner
from adaptshot.learner.teaching import in_own_encoding
from adaptshot.project.state import Change, State

UNDO_STEPS = 200

Edit = Callable[[State], State]
Listener = Callable[[Change], object]


class Ledger:
    """Steps, undo and listeners. `Project` adds the steps that a user can take."""

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, create: bool = True, **options: Any
    ) -> None:
        self.path = None if path is None else Path(path).expanduser().absolute()
        self._lock = threading.RLock()
        self._undo: deque[Change] = deque(maxlen=UNDO_STEPS)
        self._redo: list[Change] = []
        self._listeners: dict[object, Listener] = {}
        self._news: list[Change] = []

        # What the file holds. Its features can be another encoder's, until the next step.
        self._on_disk, self._revision = store.NOTHING, ""
        if self.path is not None and (not create or os.path.exists(self.path)):  # noqa: PTH110
            with store.opened(self.path, "read") as file:
                self._on_disk, self._revision = file.read(), file.revision
            self.learner = FewShotLearner.from_saved(self._on_disk, **options)
        else:
            self.learner = FewShotLearner(**options)

        self._first_settings = {key: getattr(self.learner, key) for key in SAVED_OPTIONS}
        saved = self._on_disk
        self._state = State(self.learner.examples, saved.notes, saved.settings, saved.files)
        if self.path is not None and not self._revision:
            self._create(self.path)

    @property
    def state(self) -> State:
        """A snapshot that later steps leave alone."""
        return self._state

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def subscribe(self, listener: Listener) -> Callable[[], object]:
        """Call `listener(change)` after every change, on the thread that made it.

        Returns a function that ends the subscription.
        """
        token = object()
        self._listeners[token] = listener
        return lambda: self._listeners.pop(token, None)

    def refresh(self) -> bool:
        """Pick up what another program wrote to the file. Every step does this by itself."""
        if self.path is None:
            return False
        with self._turn(), store.opened(self.path, "read") as file:
            return self._catch_up(file)

    def step(self, action: str, edit: Edit, *, undoable: bool = True) -> Change:
        """Apply `edit` to the latest state, as one step."""
        with self._turn():
            change = self._commit(action, edit)
            if change and undoable:
                self._redo.clear()
                self._remember(change)
            return change

    def undo(self) -> Change | None:
        """Take back this project's last step, if any. History is never written to the file."""
        return self._take_back(self._undo, self._redo)

    def redo(self) -> Change | None:
        return self._take_back(self._redo, self._undo)

    def in_own_encoding(self, saved: Saved) -> list[Example]:
        """The examples of any saved file, with features from this project's encoder."""
        if saved.encoder == self.learner.encoder.identity:
            return saved.examples
        photos = {example.photo.id: example.photo for example in self._state.examples}
        unknown = Collection(e for e in saved.examples if e.photo.id not in photos)
        photos |= {e.photo.id: e.photo for e in in_own_encoding(self.learner.encoder, unknown)}
        return [replace(example, photo=photos[example.photo.id]) for example in saved.examples]

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One thread at a time. Listeners hear afterwards, so they may take locks of their own."""
        news: list[Change] = []
        try:
            with self._lock:
                self._news = news
                yield
        finally:
            for change in news:
                self._announce(change)

    def _announce(self, change: Change) -> None:
        for listener in list(self._listeners.values()):
            try:
                listener(change)
            except Exception as error:  # the step is saved, so it must not seem to have failed
                message = f"The change was saved, but {listener!r} failed on it: {error!r}"
                warnings.warn(message, AdaptShotWarning, stacklevel=2)

    def _create(self, path: Path) -> None:
        with self._turn(), store.opened(path, "create") as file:
            if not file.revision:  # else another process has just created it
                fresh = replace(self._state, settings=self._first_settings)
                file.write(store.NOTHING, fresh.saved(self.learner.encoder.identity))
            self._catch_up(file)

    def _catch_up(self, file: store.OpenFile) -> bool:
        if file.revision == self._revision:
            return False
        saved = file.read(known=self._on_disk)
        examples = Collection(self.in_own_encoding(saved))
        state = State(examples, saved.notes, saved.settings, saved.files)
        self._adopt(state, Change.between("refresh", self._state, state))
        self._on_disk, self._revision = saved, file.revision
        return True

    def _commit(self, action: str, edit: Edit) -> Change:
        if self.path is None:
            state, change = self._edited(action, edit)
            self._adopt(state, change)
            return change
        with store.opened(self.path, "write") as file:
            self._catch_up(file)
            state, change = self._edited(action, edit)
            if not change:
                return change
            saved = state.saved(self.learner.encoder.identity)
            file.write(self._on_disk, saved)
            revision = file.revision
        self._adopt(state, change)
        self._on_disk, self._revision = saved, revision
        return change

    def _edited(self, action: str, edit: Edit) -> tuple[State, Change]:
        # Start from the learner's examples, so that a direct `learner.correct` is not dropped.
        old = replace(self._state, examples=self.learner.examples)
        new = edit(old).tidied()
        return new, Change.between(action, old, new)

    def _adopt(self, state: State, change: Change) -> None:
        if self.learner.examples is not state.examples:
            self.learner.examples = state.examples
        self.learner.notes = dict(state.notes)
        self.learner.origin = state.saved(self.learner.encoder.identity)
        for key, first in self._first_settings.items():
            if ("settings", key) in change.after:
                setattr(self.learner, key, state.settings.get(key, first))
        self._state = state
        if change:
            self._news.append(change)

    def _remember(self, change: Change) -> None:
        last = self._undo[-1] if self._undo else None
        if last and last.action == "set_setting" and last.after.keys() == change.after.keys():
            change = replace(change, before=self._undo.pop().before)
        if change.before != change.after:
            self._undo.append(change)

    def _take_back(
        self, source: deque[Change] | list[Change], target: deque[Change] | list[Change]
    ) -> Change | None:
        def edit(state: State) -> State:
            if not back.fits(state):
                source.pop()
                raise InputError(
                    "That step cannot be taken back, because the same photo or class has been "
                    "changed since, in another notebook. Change it by hand instead."
                )
            return back.applied_to(state)

        with self._turn():
            if not source:
                return None
            back = source[-1].reversed()
            change = self._commit(back.action, edit)
            source.pop()
            if change:
                target.append(change)
            return change
