"""What to label next."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from adaptshot.encoder import Encoder
from adaptshot.errors import PhotoError
from adaptshot.examples import Chosen, Collection, EncodedPhoto
from adaptshot.learner import batches, intake
from adaptshot.learner.fit import Fit
from adaptshot.learner.intake import AnyPhoto
from adaptshot.learner.left_out import margins
from adaptshot.photos.repeats import Trace, find_among

_RANDOM_SHARE = 1 / 3
_RANDOM_EARLY = 20  # until there are this many, every other photo is random
_CANDIDATES = 500


class Suggestion(NamedTuple):
    """Pass `chosen` on to `correct`, so that the photos drawn at random calibrate."""

    index: int  # type: ignore[assignment]
    photo: AnyPhoto
    chosen: Chosen


def suggest(
    photos: Sequence[AnyPhoto],
    count: int,
    *,
    encoder: Encoder,
    examples: Collection,
    fit: Fit | None,
    more_needed: int,
    seed: int,
) -> list[Suggestion]:
    """Random photos until they can calibrate, and after that mostly the most doubtful ones."""
    shuffled = list(range(len(photos)))
    random.Random(f"{seed}/{len(examples)}").shuffle(shuffled)
    encoded: dict[int, EncodedPhoto | PhotoError] = {}
    taken: list[Trace] = [example.photo.trace for example in examples]

    def first_new(order: list[int]) -> int | None:
        while order:
            index = order.pop()
            if index not in encoded:
                (encoded[index],) = batches.each(intake.encode, encoder, [photos[index]])
            photo = encoded[index]
            if (
                isinstance(photo, EncodedPhoto)
                and photo.trace not in taken
                and not find_among([photo.trace], taken)[0]
            ):
                taken.append(photo.trace)
                return index
        return None

    at_random = count
    if fit and len(fit.classes) > 1:
        total = len(examples.taught) + count
        behind = max(_RANDOM_SHARE * total, min(total / 2, _RANDOM_EARLY)) - len(fit.checkable)
        at_random = min(count, max(more_needed, round(behind), 0))
    picks = [(first_new(shuffled), Chosen.RANDOM) for _ in range(min(at_random, len(photos)))]
    if fit and count > at_random:
        pool = shuffled[-max(_CANDIDATES, count) :]
        read = batches.stream(intake.encode, encoder, (photos[index] for index in pool))
        encoded.update(zip(pool, read, strict=True))
        readable = {i: p for i in pool if isinstance(p := encoded[i], EncodedPhoto)}
        order = _least_doubtful_first(fit, readable)
        picks += [
            (first_new(order), Chosen.SUGGESTED) for _ in range(min(count - at_random, len(order)))
        ]
    return [Suggestion(index, photos[index], how) for index, how in picks if index is not None]


def _least_doubtful_first(fit: Fit, photos: dict[int, EncodedPhoto]) -> list[int]:
    if not photos:
        return []
    outputs = fit.whole.outputs(np.stack([photo.features[0] for photo in photos.values()]))
    return [list(photos)[i] for i in np.argsort(margins(outputs).min(axis=1), kind="stable")]
