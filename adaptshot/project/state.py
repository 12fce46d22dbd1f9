"""All that a project holds at one moment, and the difference between two moments."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from adaptshot.examples import (
    ClassNote,
    Collection,
    Example,
    Saved,
    SeenFile,
    clean_label,
    label_key,
)
from adaptshot.examples.store import differences

_ABSENT: Any = object()

Entries = dict[tuple[str, Any], Any]  # (part of the state, key in that part) -> value or _ABSENT


@dataclass(frozen=True)
class State:
    examples: Collection
    notes: dict[str, ClassNote]
    settings: dict[str, Any]
    files: dict[str, SeenFile]

    @property
    def classes(self) -> list[str]:
        """Every class: also those with no photo yet, or with only conflicting ones."""
        return sorted({example.label for example in self.examples} | {*self.notes}, key=label_key)

    def spellings(self, labels: Iterable[str]) -> dict[str, str]:
        """For each label, the class that it names. A new class is spelled as it is first met."""
        known = {label_key(name): name for name in self.classes}
        return {
            label: known.setdefault(label_key(clean_label(label)), clean_label(label))
            for label in labels
        }

    def spelling(self, label: str) -> str:
        return self.spellings([label])[label]

    def tidied(self) -> "State":
        """Without any trace of the files whose photos are no longer labelled."""
        kept = {example.photo.id for example in self.examples} | {""}
        return replace(self, files={k: f for k, f in self.files.items() if f.photo in kept})

    def saved(self, encoder: str) -> Saved:
        return Saved(list(self.examples), self.notes, encoder, self.settings, self.files)

    def parts(self) -> dict[str, Mapping[Any, Any]]:
        return {
            "examples": {example.key: example for example in self.examples},
            "notes": self.notes,
            "settings": self.settings,
            "files": self.files,
        }


@dataclass(frozen=True)
class Change:
    """What one step did. It holds only what differs, so undoing it spares other people's steps."""

    action: str  # the name of the method that made the step, or "refresh"
    before: Entries = field(repr=False)
    after: Entries = field(repr=False)

    @classmethod
    def between(cls, action: str, old: State, new: State) -> "Change":
        before: Entries = {}
        after: Entries = {}
        new_parts = new.parts()
        for part, entries in old.parts().items():
            gone, put = differences(entries, new_parts[part])
            for key in [*gone, *put]:
                before[part, key] = entries.get(key, _ABSENT)
                after[part, key] = put.get(key, _ABSENT)
        return cls(action, before, after)

    def __bool__(self) -> bool:
        return bool(self.after)

    @property
    def added(self) -> list[Example]:
        return _examples(self.after)

    @property
    def removed(self) -> list[Example]:
        """A relabelled photo is removed under its old label and added under its new one."""
        return _examples(self.before)

    def reversed(self) -> "Change":
        return Change(self.action, self.after, self.before)

    def fits(self, state: State) -> bool:
        """Whether all that this change touches still stands as the change found it."""
        parts = state.parts()
        return all(
            _comparable(parts[part].get(key, _ABSENT)) == _comparable(value)
            for (part, key), value in self.before.items()
            if part != "files"
        )

    def applied_to(self, state: State) -> State:
        def updated(part: str, entries: dict[str, Any]) -> dict[str, Any]:
            entries = entries | {key: v for (name, key), v in self.after.items() if name == part}
            return {key: value for key, value in entries.items() if value is not _ABSENT}

        examples = state.examples
        if self.added or self.removed:
            now = {example.key: example for example in examples}
            gone = [now[example.key] for example in self.removed]
            examples = examples.changed(add=self.added, remove=gone)
        return State(
            examples,
            updated("notes", state.notes),
            updated("settings", state.settings),
            updated("files", state.files),
        )


def _examples(entries: Entries) -> list[Example]:
    return [value for value in entries.values() if isinstance(value, Example)]


def _comparable(value: object) -> object:
    """Photos compare by identity, and one that was read from the file again is still the same."""
    return (value.key, value.chosen, value.group) if isinstance(value, Example) else value
