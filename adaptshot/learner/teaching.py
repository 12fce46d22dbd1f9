"""Labelled photos to collections of examples."""

import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeAlias, TypeVar

import numpy as np
from PIL import Image

from adaptshot.encoder import Encoder
from adaptshot.errors import AdaptShotWarning, InputError, PhotoError
from adaptshot.examples import Chosen, Collection, Example, KeptPhoto, clean_label, label_key
from adaptshot.examples.collection import check_size
from adaptshot.learner import intake
from adaptshot.photos import Photo

Progress: TypeAlias = Callable[[int, int], object]
Item = TypeVar("Item")


def several(items: Iterable[Item], name: str) -> Iterable[Item]:
    """Refuse one thing in place of many: a string would be read a letter at a time."""
    one_array = isinstance(items, np.ndarray) and items.ndim == 3 and items.shape[2] <= 4
    if (
        one_array
        or isinstance(items, str | bytes | os.PathLike | Image.Image)
        or not isinstance(items, Iterable)
    ):
        raise InputError(f"{name} must be a list, not one {type(items).__name__}. Put it in [ ].")
    return items


def collect(
    encoder: Encoder,
    photos: Iterable[Photo | KeptPhoto],
    labels: Iterable[str],
    groups: Iterable[object] | None,
    progress: Progress | None,
) -> Collection:
    """Read every photo. What cannot be taught is set aside with a warning."""
    names = [clean_label(label) for label in several(labels, "labels")]
    photos = list(several(photos, "photos"))
    farms = [None] * len(photos) if groups is None else list(several(groups, "groups"))
    for what, given in {"labels": names, "groups": farms}.items():
        if len(given) != len(photos):
            raise InputError(
                f"There are {len(photos)} photos and {len(given)} {what}. Give one for each photo."
            )
    if not photos:
        raise InputError("There are no photos to teach from. Give a few of each class.")
    check_size(len(photos), len(set(map(label_key, names))))
    examples, problems = [], []
    for index, kept in enumerate(intake.stream(intake.keep, encoder, photos)):
        if isinstance(kept, PhotoError):
            problems.append(str(kept))
        else:
            kept = kept if kept.name else replace(kept, name=f"photo {index + 1}")
            examples.append(Example(kept, names[index], Chosen.RANDOM, group_name(farms[index])))
        if progress:
            progress(index + 1, len(photos))
    if not examples:
        raise PhotoError(f"None of the photos could be read. {problems[0]}")
    collection = Collection(examples)
    for clash in collection.conflicts:
        where = " and ".join(f"{e.photo.name} (labelled {e.label})" for e in clash)
        problems.append(f"{where} are the same photo. Give it one label.")
    for problem in problems:
        warnings.warn(f"Set aside: {problem}", AdaptShotWarning, stacklevel=3)
    return collection


def group_name(group: object) -> str:
    missing = group is None or group != group  # NaN is an empty cell of a table
    return "" if missing else str(group).strip()


def labelled(examples: Collection, new: Example) -> Collection:
    """With the example added. A known photo is relabelled, and keeps how it was first chosen."""
    new = replace(new, label=examples.spelling(new.label))
    copies = examples.copies_of(new.photo)
    if copies:
        new = replace(new, chosen=copies[0].chosen, group=new.group or copies[0].group)
    known = {copy.photo.id: copy.photo for copy in copies}
    photos = ({new.photo.id: new.photo} | known).values()
    return examples.changed(add=[replace(new, photo=photo) for photo in photos], remove=copies)


def in_own_encoding(encoder: Encoder, examples: Collection) -> Collection:
    """Features of two encoders never mix: any other's are made again from the working copies."""
    foreign = [example for example in examples if example.photo.encoder != encoder.identity]
    if not foreign:
        return examples
    photos = intake.stream(intake.keep, encoder, (example.photo for example in foreign))
    again = []
    for example, photo in zip(foreign, photos, strict=True):
        if isinstance(photo, PhotoError):
            raise PhotoError(f"The saved copy of {example.photo.name} cannot be read. {photo}")
        again.append(replace(example, photo=photo))
    return examples.changed(add=again)
