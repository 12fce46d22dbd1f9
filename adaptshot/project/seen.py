"""Tells which files are labelled or skipped, by their content and almost without decoding."""

import hashlib
import io
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from adaptshot.errors import PhotoError
from adaptshot.examples import Example, SeenFile
from adaptshot.learner.learner import FewShotLearner
from adaptshot.project.state import State

_JPEG_START = b"\xff\xd8"
_SAMPLED_BYTES = 16_384


class FileStatus(NamedTuple):
    path: Path
    label: str | None = None  # for a photo in conflict, one of its labels
    skipped: bool = False

    @property
    def waiting(self) -> bool:
        return self.label is None and not self.skipped


def records(photos: Sequence[object], ids: Sequence[str]) -> dict[str, SeenFile]:
    """What to remember of those photos that are files, or a file's bytes."""
    files = {}
    for photo, id_ in zip(photos, ids, strict=True):
        if isinstance(photo, str | os.PathLike | bytes):
            with suppress(OSError):
                digest, size = _digest(
                    photo if isinstance(photo, bytes) else Path(photo).expanduser()
                )
                files[digest] = SeenFile(size, id_)
    return files


def recogniser(
    state: State, learner: FewShotLearner, *, leaving_out: Sequence[Example] = ()
) -> Callable[[Path], FileStatus]:
    left_out = {example.photo.id for example in leaving_out}
    labels = {e.photo.id: e.label for e in state.examples if e.photo.id not in left_out}
    # A file from `learner.save` has no digests. There only the pixels can tell, so a file of
    # exactly the size of a labelled one is decoded.
    recorded = {file.photo for file in state.files.values()}
    unrecorded = {e.photo.file_size for e in state.examples if e.photo.id not in recorded}
    sizes = {file.size for file in state.files.values()} | unrecorded

    def status(path: Path) -> FileStatus:
        with suppress(OSError, PhotoError):  # whoever opens such a file will say what is wrong
            size = path.stat().st_size
            if size in sizes and (file := state.files.get(_digest(path)[0])):
                return FileStatus(path, labels.get(file.photo), skipped=not file.photo)
            if size in unrecorded:
                return FileStatus(path, labels.get(learner.keep(path).id))
        return FileStatus(path)

    return status


def _digest(source: Path | bytes) -> tuple[str, int]:
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        start = file.read(_SAMPLED_BYTES)
        size = file.seek(0, os.SEEK_END)
        # Compression makes a JPEG's length, start and end as telling as the whole of it. In an
        # uncompressed format, two leaves on white paper can agree in all three.
        file.seek(max(0, size - _SAMPLED_BYTES) if start.startswith(_JPEG_START) else 0)
        digest = hashlib.file_digest(file, lambda: hashlib.sha256(b"%d:%b" % (size, start)))
    return digest.hexdigest()[:32], size
