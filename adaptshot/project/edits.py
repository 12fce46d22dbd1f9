"""Changes to examples and classes, as functions from one state to the next."""

import json
from dataclasses import replace
from typing import Any

from adaptshot.conformal import check_alpha
from adaptshot.errors import InputError
from adaptshot.examples import ClassNote, Collection, Example, clean_label
from adaptshot.learner.arguments import check_switch
from adaptshot.project.state import State


def with_examples(state: State, examples: Collection) -> State:
    """A class that loses its last photo stays, so that its button does not vanish."""
    emptied = {e.label for e in state.examples} - {e.label for e in examples}
    notes = dict.fromkeys(emptied, ClassNote()) | state.notes
    return replace(state, examples=examples, notes=notes)


def relabel(state: State, examples: list[Example], label: str) -> State:
    label = state.spelling(label)
    current = _current(state, examples)
    if len(current) < len(examples):
        raise InputError("That photo has just been relabelled or removed. Look at it again.")
    repeated = {example.key for group in state.examples.repeats for example in group}
    copies = [c for e in current if e.key in repeated for c in state.examples.copies_of(e.photo)]
    return with_examples(state, _moved(state.examples, current + copies, label))


def remove(state: State, examples: list[Example]) -> State:
    return with_examples(state, state.examples.changed(remove=_current(state, examples)))


def add_class(state: State, name: str) -> State:
    name = state.spelling(name)
    if name in state.classes:
        return state
    return replace(state, notes=state.notes | {name: ClassNote()})


def rename_class(state: State, old: str, new: str) -> State:
    old = _existing(state, old)
    namesake = state.spelling(new)
    if namesake != old and namesake in state.classes:
        raise InputError(f'There is already a class "{namesake}". Merge the two instead.')
    new = clean_label(new)
    if new == old:
        return state
    notes = {new if name == old else name: note for name, note in state.notes.items()}
    examples = _moved(state.examples, _members(state, old), new)
    return replace(state, examples=examples, notes=notes)


def merge_classes(state: State, name: str, into: str) -> State:
    name, into = _existing(state, name), _existing(state, into)
    if name == into:
        raise InputError(f'"{name}" cannot be merged into itself. Choose another class.')
    notes = dict(state.notes)
    if name in notes:
        notes[into] = joined(notes.get(into, ClassNote()), notes.pop(name))
    examples = _moved(state.examples, _members(state, name), into)
    return replace(state, examples=examples, notes=notes)


def delete_class(state: State, name: str) -> State:
    name = _existing(state, name)
    notes = {label: note for label, note in state.notes.items() if label != name}
    examples = state.examples.changed(remove=_members(state, name))
    return replace(state, examples=examples, notes=notes)


def set_note(state: State, name: str, local_name: str | None, advice: str | None) -> State:
    name = _existing(state, name)
    old = state.notes.get(name, ClassNote())
    new = ClassNote(
        old.local_name if local_name is None else local_name.strip(),
        old.advice if advice is None else advice.strip(),
    )
    return state if new == old else replace(state, notes=state.notes | {name: new})


def joined(ours: ClassNote, theirs: ClassNote) -> ClassNote:
    """Both people's words, each once."""

    def both(first: str, second: str, separator: str) -> str:
        have = first.split(separator) if first else []
        more = [part for part in second.split(separator) if part and part not in have]
        return separator.join(have + more)

    return ClassNote(
        both(ours.local_name, theirs.local_name, " / "), both(ours.advice, theirs.advice, "\n\n")
    )


def checked_setting(key: str, value: Any) -> Any:
    """The value as it will read back from the file."""
    if key == "conformal_alpha":
        return check_alpha(value)
    if key == "per_class":
        return check_switch(value, key)
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise InputError(f"The setting {key!r} must be a JSON value: {error}.") from error


def _existing(state: State, name: str) -> str:
    spelled = state.spelling(name)
    if spelled not in state.classes:
        known = ", ".join(state.classes) or "none yet"
        raise InputError(f'There is no class "{spelled}". The classes are: {known}.')
    return spelled


def _members(state: State, label: str) -> list[Example]:
    return [example for example in state.examples if example.label == label]


def _current(state: State, examples: list[Example]) -> list[Example]:
    """The examples as they stand now: the caller's may date from before another step."""
    now = {example.key: example for example in state.examples}
    return [now[example.key] for example in examples if example.key in now]


def _moved(examples: Collection, moving: list[Example], label: str) -> Collection:
    """Each keeps how it was chosen. A photo that already has the label keeps that example."""
    there = {example.photo.id for example in examples if example.label == label}
    leaving = [example for example in moving if example.label != label]
    arriving: dict[str, Example] = {}
    for example in leaving:
        if example.photo.id not in there:
            arriving.setdefault(example.photo.id, replace(example, label=label))
    return examples.changed(add=arriving.values(), remove=leaving)
