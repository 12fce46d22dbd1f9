"""All that a saved learner or a project holds."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from adaptshot.examples.example import ClassNote, Example


class SeenFile(NamedTuple):
    """A photo file that a project has dealt with, so that it is known again without decoding."""

    size: int
    photo: str  # the id of the labelled photo, or "" when the file was skipped


@dataclass(frozen=True)
class Saved:
    examples: list[Example]
    notes: dict[str, ClassNote]  # an empty note keeps a class that has no photos yet
    encoder: str  # the identity of the encoder that made the features
    settings: dict[str, Any]  # JSON values
    files: dict[str, SeenFile] = field(default_factory=dict)  # by a digest of the file's bytes
