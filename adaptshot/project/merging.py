"""Joins labels from elsewhere to a project's own. Where they disagree, both stay."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from adaptshot.errors import InputError
from adaptshot.examples import ClassNote, Example, Saved, SeenFile, store
from adaptshot.project.edits import joined
from adaptshot.project.ledger import Edit
from adaptshot.project.project import Project
from adaptshot.project.state import State


@dataclass(frozen=True)
class Merged:
    added: int  # labels that the project did not have
    already: int
    new_classes: list[str]  # shown, because a misspelt label makes one
    conflicts: list[tuple[Example, ...]]  # all that the project now has; none of them teaches

    def __str__(self) -> str:
        lines = [f"Labels added: {self.added}. Already there: {self.already}."]
        if self.new_classes:
            lines.append("New classes: " + ", ".join(f'"{c}"' for c in self.new_classes) + ".")
        if self.conflicts:
            lines.append(
                f"Photos with more than one label: {len(self.conflicts)}. They teach nothing "
                "until you choose a label in the Review panel."
            )
        lines += [
            "  " + " / ".join(f'{example.photo.name} as "{example.label}"' for example in clash)
            for clash in self.conflicts
        ]
        return "\n".join(lines)


def merge(project: Project, *others: str | os.PathLike[str] | Project) -> Merged:
    """Add other projects' labels, classes and notes, as one step. Their files are only read.

    The project keeps its own settings. A colleague's skipped photos are not skipped here.
    """
    identity = project.learner.encoder.identity
    theirs = [_saved(other) for other in others]
    theirs = [replace(s, examples=project.in_own_encoding(s), encoder=identity) for s in theirs]

    def edit(state: State) -> State:
        for saved in theirs:
            state = with_added(state, saved.examples, saved.files)
            spelled, notes = state.spellings(saved.notes), dict(state.notes)
            for label, note in saved.notes.items():
                notes[spelled[label]] = joined(notes.get(spelled[label], ClassNote()), note)
            state = replace(state, notes=notes)
        return state

    return joining_step(project, "merge", edit, sum(len(saved.examples) for saved in theirs))


def joining_step(project: Project, action: str, edit: Edit, offered: int) -> Merged:
    known, had = set(project.classes), {example.key for example in project.state.examples}
    arrived = {example.key for example in project.step(action, edit).added} - had
    added = min(offered, len(arrived))  # copies can be relabelled too
    new_classes = [label for label in project.classes if label not in known]
    return Merged(added, offered - added, new_classes, project.state.examples.conflicts)


def with_added(state: State, examples: Iterable[Example], files: dict[str, SeenFile]) -> State:
    """An example that is already there keeps how it was chosen, and only gains a missing group."""
    examples = list(examples)
    spelled = state.spellings(example.label for example in examples)
    photos = {example.photo.id: example.photo for example in state.examples}
    present = {example.key: example for example in state.examples}
    new = []
    for example in examples:
        photo = photos.setdefault(example.photo.id, example.photo)
        example = replace(example, photo=photo, label=spelled[example.label])
        there = present.setdefault(example.key, example)
        if there is example or (example.group and not there.group):
            present[example.key] = replace(there, group=example.group)
            new.append(present[example.key])
    labelled = {digest: file for digest, file in files.items() if file.photo}
    return replace(state, examples=state.examples.changed(add=new), files=state.files | labelled)


def _saved(other: str | os.PathLike[str] | Project) -> Saved:
    if isinstance(other, Project):
        return other.state.saved(other.learner.encoder.identity)
    if not isinstance(other, str | os.PathLike):
        raise InputError(f"Give each project to merge on its own, not in a {type(other).__name__}.")
    return store.load(Path(other))
