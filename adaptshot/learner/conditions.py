"""Whether new photos were taken in conditions like those of the labelled ones."""

import random
from collections.abc import Iterable
from typing import Literal

import numpy as np

from adaptshot.conformal import DriftResult, detect_drift
from adaptshot.errors import PhotoError
from adaptshot.examples import EncodedPhoto
from adaptshot.learner.fit import Fit
from adaptshot.photos.repeats import Repeats, Trace, clusters

_MUCH_DARKER, _MUCH_SOFTER = 0.6, 0.6  # shares of the labelled photos' median


def retake_limits(fit: Fit) -> tuple[float, float]:
    """The brightness and sharpness that are far from usual, and below nearly all examples'."""
    taught = np.array([(e.photo.brightness, e.photo.sharpness) for e in fit.examples.taught])
    lowest, usual = np.quantile(taught, [0.05, 0.5], axis=0)
    dark, soft = np.minimum(lowest, usual * [_MUCH_DARKER, _MUCH_SOFTER])
    return dark, soft


def retake_reason(fit: Fit, photo: EncodedPhoto) -> Literal["dark", "blurred"] | None:
    dark, soft = retake_limits(fit)
    if photo.brightness < dark:
        return "dark"
    return "blurred" if photo.sharpness < soft else None


def drift(fit: Fit, photos: Iterable[EncodedPhoto], *, shuffle: bool, seed: int) -> DriftResult:
    """Watch three scores of each new leaf: its novelty, its darkness and its blur."""
    scores: dict[Trace, tuple[float, float, float]] = {}
    for photo in photos:
        _, (variance,) = fit.tested.ridge.project(photo.features[:1])
        scores.setdefault(photo.trace, _strangeness(photo, variance))
    if not scores:
        raise PhotoError("No photo could be read, so there is nothing to compare. Check them.")
    # Repeats would count one surprise many times, and a folder's order groups like with like.
    labelled = [example.photo.trace for example in fit.examples]
    leaf = clusters(Repeats([*labelled, *scores]).pairs())
    seen = {leaf.get(trace, trace) for trace in labelled}
    stream = []
    for trace, row in scores.items():
        if leaf.get(trace, trace) not in seen:
            seen.add(leaf.get(trace, trace))
            stream.append(row)
    if shuffle:
        stream.sort()
        random.Random(seed).shuffle(stream)
    known = [fit.examples.taught[i].photo for i in fit.checkable]
    reference = list(map(_strangeness, known, fit.left_out(fit.checkable)[1]))
    return detect_drift(np.reshape(reference, (-1, 3)), np.reshape(stream, (-1, 3)), seed=seed)


def _strangeness(photo: EncodedPhoto, variance: float) -> tuple[float, float, float]:
    return variance, -photo.brightness, -photo.sharpness
