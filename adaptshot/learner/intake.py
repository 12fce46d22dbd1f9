"""Photos to `EncodedPhoto`s and `KeptPhoto`s."""

import os
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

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


def keep(encoder: Encoder, photo: AnyPhoto, pool: Executor | None = None) -> KeptPhoto:
    """Another encoder's photo is encoded again, from its working copy."""
    if isinstance(photo, KeptPhoto):
        if photo.encoder == encoder.identity:
            return photo
        pixels = _pixels(encoder, photo.working_copy)
        features = np.stack([encoder.features(pixels), _turned(encoder, pixels)])
        return replace(photo, features=features, encoder=encoder.identity)
    if isinstance(photo, EncodedPhoto):
        raise PhotoError(f"To label {photo.name}, give the photo itself or `learner.keep(photo)`.")
    image = read_photo(photo, size=encoder.size)
    pixels = to_square(image, encoder.size)
    turned = (pool.map if pool else map)(_turned, [encoder], [pixels])  # meanwhile, with a pool
    working_copy = to_jpeg(image, longest=WORKING_COPY_PIXELS)
    path = Path(photo).expanduser().absolute() if isinstance(photo, str | os.PathLike) else None
    return KeptPhoto(
        id=digest(working_copy),
        name=name_of(path),
        folder=name_of(path and path.parent),
        file_size=path.stat().st_size if path else 0,
        taken=date_taken(image),
        working_copy=working_copy,
        **_measured(encoder, pixels),
        features=np.stack([encoder.features(pixels), *turned]),
    )


def _pixels(encoder: Encoder, photo: Photo) -> Pixels:
    return to_square(read_photo(photo, size=encoder.size), encoder.size)


def _turned(encoder: Encoder, pixels: Pixels) -> Features:
    """A labelled photo also teaches turned, since a leaf has no right way up."""
    return encoder.features(
        np.asarray(Image.fromarray(pixels).transpose(Image.Transpose.ROTATE_90))
    )


def _measured(encoder: Encoder, pixels: Pixels) -> dict[str, Any]:
    brightness, sharpness = brightness_and_sharpness(pixels)
    return {
        "encoder": encoder.identity,
        "fingerprint": fingerprint(pixels),
        "brightness": brightness,
        "sharpness": sharpness,
    }
