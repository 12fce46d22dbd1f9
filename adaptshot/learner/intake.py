"""Photos to `EncodedPhoto`s and `KeptPhoto`s, one at a time or as a stream on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from PIL import Image

from adaptshot.arrays import Features, Pixels
from adaptshot.digest import digest
from adaptshot.encoder import Encoder
from adaptshot.errors import PhotoError
from adaptshot.examples import EncodedPhoto, KeptPhoto
from adaptshot.photos import Photo, date_taken, name_of, read_photo, to_jpeg, to_square
from adaptshot.photos.quality import brightness_and_sharpness
from adaptshot.photos.repeats import fingerprint

AnyPhoto: TypeAlias = Photo | EncodedPhoto
Item = TypeVar("Item")
Result = TypeVar("Result")

WORKING_COPY_PIXELS = 448


def features_of(encoder: Encoder, photo: AnyPhoto) -> Features:
    """All that an answer needs, and nothing else: this is the fast path."""
    if isinstance(photo, EncodedPhoto):
        return np.asarray(encode(encoder, photo).features[0])
    return encoder.features(_pixels(encoder, photo))


def encode(encoder: Encoder, photo: AnyPhoto) -> EncodedPhoto:
    if isinstance(photo, KeptPhoto):
        return keep(encoder, photo)
    if not isinstance(photo, EncodedPhoto):
        pixels = _pixels(encoder, photo)
        features = encoder.features(pixels)[None]
        return EncodedPhoto(name=name_of(photo), features=features, **_measured(encoder, pixels))
    if photo.encoder != encoder.identity:
        raise PhotoError(f"{photo.name} was encoded by another encoder. Give the photo itself.")
    return photo


def keep(encoder: Encoder, photo: Photo | KeptPhoto, pool: Executor | None = None) -> KeptPhoto:
    """A `pool` encodes the extra views meanwhile. Another encoder's photo is encoded again."""
    if isinstance(photo, KeptPhoto):
        if photo.encoder == encoder.identity:
            return photo
        features = [encoder.features(view) for view in _views(_pixels(encoder, photo.working_copy))]
        return replace(photo, features=np.stack(features), encoder=encoder.identity)
    image = read_photo(photo, size=encoder.size)
    pixels, *extra = _views(to_square(image, encoder.size))
    extra_features = (pool.map if pool else map)(encoder.features, extra)
    working_copy = to_jpeg(image, longest=WORKING_COPY_PIXELS)
    path = Path(photo).expanduser().absolute() if isinstance(photo, str | os.PathLike) else None
    return KeptPhoto(
        id=digest(working_copy),
        name=name_of(path),
        folder=name_of(path and path.parent),
        file_size=path.stat().st_size if path else 0,
        taken=date_taken(photo),
        working_copy=working_copy,
        **_measured(encoder, pixels),
        features=np.stack([encoder.features(pixels), *extra_features]),
    )


def _pixels(encoder: Encoder, photo: Photo) -> Pixels:
    return to_square(read_photo(photo, size=encoder.size), encoder.size)


def _views(pixels: Pixels) -> list[Pixels]:
    """A labelled photo also teaches turned, since a leaf has no right way up."""
    return [pixels, np.asarray(Image.fromarray(pixels).transpose(Image.Transpose.ROTATE_90))]


def _measured(encoder: Encoder, pixels: Pixels) -> dict[str, Any]:
    brightness, sharpness = brightness_and_sharpness(pixels)
    return {
        "encoder": encoder.identity,
        "fingerprint": fingerprint(pixels),
        "brightness": brightness,
        "sharpness": sharpness,
    }


def in_batches(
    work: Callable[[Encoder, Item], Result],
    encoder: Encoder,
    photos: Iterable[Item],
    executor: Executor | None = None,
) -> Iterator[list[tuple[Item, Result | PhotoError]]]:
    """Each photo with its result, in order, with only a bounded number in flight."""
    # Batches start small, so that a few photos still spread over the cores.
    largest, in_flight = (32, 256) if executor else (8, 2 * encoder.threads)
    waiting = iter(photos)
    pending: deque[tuple[list[Item], Future[list[Result | PhotoError]]]] = deque()
    with ExitStack() as stack:
        pool = executor or stack.enter_context(ThreadPoolExecutor(encoder.threads))
        stack.callback(lambda: [future.cancel() for _, future in pending])
        sent = 0
        while True:
            batch = list(islice(waiting, min(largest, 1 + sent // (4 * encoder.threads))))
            if batch:
                pending.append((batch, pool.submit(each, work, encoder, batch)))
                sent += len(batch)
            if not pending:
                return
            if not batch or len(pending) > in_flight:
                done, future = pending.popleft()
                yield list(zip(done, future.result(), strict=True))


def stream(
    work: Callable[[Encoder, Item], Result], encoder: Encoder, photos: Iterable[Item]
) -> Iterator[Result | PhotoError]:
    return (result for batch in in_batches(work, encoder, photos) for _, result in batch)


def each(
    work: Callable[[Encoder, Item], Result], encoder: Encoder, photos: list[Item]
) -> list[Result | PhotoError]:
    results: list[Result | PhotoError] = []
    for photo in photos:
        try:
            results.append(work(encoder, photo))
        except PhotoError as error:
            results.append(PhotoError(str(error)))  # a traceback would keep the pixels alive
    return results
