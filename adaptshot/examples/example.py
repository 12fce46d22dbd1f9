"""One labelled photo, and what is kept about it."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from adaptshot.arrays import Features
from adaptshot.photos.repeats import Trace


class Chosen(StrEnum):
    """How a photo came to be labelled. It decides whether the photo may calibrate."""

    RANDOM = "random"  # without the model's help
    SUGGESTED = "suggested"  # the model asked about it because it was unsure
    CONFIRMED = "confirmed"  # the user agreed with the model's answer
    CORRECTED = "corrected"  # the user overruled the model's answer


@dataclass(frozen=True, eq=False, kw_only=True)
class EncodedPhoto:
    """All that an answer needs of a photo, in about 10 KB."""

    name: str  # the file's name; never its whole path, which would travel with a shared project
    fingerprint: bytes = field(repr=False)  # for spotting repeats
    features: Features = field(repr=False)  # (views, d); the first view is the photo
    encoder: str = field(repr=False)  # the identity of the encoder that made the features
    brightness: float
    sharpness: float

    @cached_property
    def trace(self) -> Trace:
        return Trace.of(self.fingerprint, self.features[0])


@dataclass(frozen=True, eq=False, kw_only=True)
class KeptPhoto(EncodedPhoto):
    """All that a learner keeps of a labelled photo. The original file is never needed again."""

    id: str  # a digest of the working copy, so it survives renaming and moving
    folder: str  # the name of the folder that held it
    file_size: int  # bytes, or 0 when it did not come from a file
    taken: str  # ISO date and time, or "" when unknown
    working_copy: bytes = field(repr=False)  # a small upright JPEG without EXIF


@dataclass(frozen=True)
class Example:
    photo: KeptPhoto
    label: str
    chosen: Chosen = Chosen.RANDOM
    group: str = ""  # the plant or farm, when the user named one

    @property
    def key(self) -> tuple[str, str]:
        """Unique in a collection. One photo can stand under two labels, as a conflict."""
        return self.photo.id, self.label


@dataclass(frozen=True)
class ClassNote:
    """The user's own words about a class."""

    local_name: str = ""
    advice: str = ""
