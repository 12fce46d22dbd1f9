"""Labelled photos to collections of examples."""

import warnings
from collections.abc import Callable, Iterable, Sized
from dataclasses import replace
from typing import TypeAlias

from adaptshot.encoder import Encoder
from adaptshot.errors import AdaptShotWarning, InputError, PhotoError
from adaptshot.examples import Chosen, Collection, Example, KeptPhoto, clean_label, label_key
from adaptshot.examples.collection import check_size
from adaptshot.learner import batches, intake
from adaptshot.learner.arguments import group_name, in_order
from adaptshot.photos import Photo

Progress: TypeAlias = Callable[[int, int], object]


def collect(
    encoder: Encoder,
    photos: Iterable[Photo | KeptPhoto],
    labels: Iterable[str],
    groups: Iterable[object] | None,
    progress: Progress | None,
) -> Collection:
    """Read every photo. What cannot be taught is set aside with a warning."""
    names = [clean_label(label) for label in in_order(labels, "labels")]
    farms = [None] * len(names) if groups is None else list(in_order(groups, "groups"))
    check_size(len(names), len(set(map(label_key, names))))
    photos = in_order(photos, "photos")
    _check_counts(len(photos) if isinstance(photos, list | tuple) else len(names), names, farms)
    examples, problems = [], []
    read = batches.stream(intake.keep, encoder, photos)
    for index, (name, farm, kept) in enumerate(zip(names, farms, read, strict=False), 1):
        if isinstance(kept, PhotoError):
            problems.append(str(kept))
        else:
            kept = kept if kept.name else replace(kept, name=f"photo {index}")
            examples.append(Example(kept, name, Chosen.RANDOM, group_name(farm)))
        if progress:
            progress(index, len(names))
    _check_counts(len(examples) + len(problems) + (next(read, None) is not None), names, farms)
    if not examples:
        raise PhotoError(f"None of the photos could be read. {problems[0]}")
    collection = Collection(examples)
    for clash in collection.conflicts:
        where = " and ".join(f"{e.photo.name} (labelled {e.label})" for e in clash)
        problems.append(f"{where} are the same photo. Give it one label.")
    for lost in sorted({collection.spelling(name) for name in names} - set(collection.classes)):
        if names.count(lost) > 1:
            problems.append(f"the whole class {lost}, which no answer can then name.")
    for problem in problems:
        warnings.warn(f"Set aside: {problem}", AdaptShotWarning, stacklevel=3)
    return collection


def _check_counts(photos: int, labels: Sized, groups: Sized) -> None:
    for what, given in {"labels": labels, "groups": groups}.items():
        if len(given) != photos:
            raise InputError(
                f"There are {photos} photos and {len(given)} {what}. Give one for each photo."
            )
    if not photos:
        raise InputError("There are no photos to teach from. Give a few of each class.")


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
    photos = batches.stream(intake.keep, encoder, (example.photo for example in foreign))
    again = []
    for example, photo in zip(foreign, photos, strict=True):
        if isinstance(photo, PhotoError):
            raise PhotoError(f"The saved copy of {example.photo.name} cannot be read. {photo}")
        again.append(replace(example, photo=photo))
    return examples.changed(add=again)
