"""What a saved learner or a project holds, to and from its file. See docs/file-format.md."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from adaptshot.errors import ProjectFileError
from adaptshot.examples.example import Chosen, ClassNote, Example, KeptPhoto
from adaptshot.examples.saved import Saved, SeenFile
from adaptshot.examples.store_file import Purpose, damaged, transaction

Key = TypeVar("Key")
Value = TypeVar("Value")


NOTHING = Saved([], {}, "", {})


def save(path: str | os.PathLike[str], saved: Saved, *, known: Saved | None = None) -> None:
    """Create the file, or replace all that one of ours holds. A failure leaves it as it was.

    With `known`, a project's labels and notes that are in neither it nor `saved` are not given up.
    """
    # In place rather than by renaming a new file over it: Windows refuses that while the file
    # is open, and a journal left by a killed writer would be played into the wrong file.
    with opened(path, "create") as file:
        if known is not None and (lost := file.work_missing_from(saved, known)):
            raise ProjectFileError(
                f"{Path(path).name} is a project with {lost} labels or notes that this learner "
                "never had, so it was left as it is. Save under another name and merge the two, "
                "or discard them with replace=True."
            )
        file.clear()
        file.write(NOTHING, saved)


def load(path: str | os.PathLike[str]) -> Saved:
    with opened(path, "read") as file:
        return file.read()


@contextmanager
def opened(path: str | os.PathLike[str], purpose: Purpose) -> Iterator["OpenFile"]:
    """One transaction. Nobody else writes to the file until it ends."""
    path = Path(path).expanduser()
    with transaction(path, purpose) as database:
        yield OpenFile(database, path)


def differences(
    before: Mapping[Key, Value], after: Mapping[Key, Value]
) -> tuple[list[Key], dict[Key, Value]]:
    """The keys that went, and the entries that are new or changed."""
    gone = [key for key in before if key not in after]
    put = {
        key: value
        for key, value in after.items()
        if key not in before or (before[key] is not value and before[key] != value)
    }
    return gone, put


class OpenFile:
    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database = database
        self._path = path

    @property
    def revision(self) -> str:
        """Differs after every write, whoever made it. Empty in a file that is being created."""
        return self._meta("revision")

    def read(self, known: Saved = NOTHING) -> Saved:
        """Everything in the file. Photos that are unchanged since `known` are not read again."""
        rows = self._rows
        try:
            encoder = self._meta("encoder")
            photos = self._read_photos(_photos(known), encoder)
            examples = [
                Example(photos[photo], label, Chosen(chosen), group)
                for photo, label, chosen, group in rows("SELECT * FROM examples ORDER BY rowid")
            ]
            notes = {label: ClassNote(*note) for label, *note in rows("SELECT * FROM notes")}
            settings = {key: json.loads(text) for key, text in rows("SELECT * FROM settings")}
            files = {digest: SeenFile(*seen) for digest, *seen in rows("SELECT * FROM files")}
            saved = Saved(examples, notes, encoder, settings, files)
            if _checksum_of_the_rest(saved) != self._meta("checksum"):
                raise ValueError("the checksum of the labels does not match")
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(self._path) from error
        return saved

    def write(self, before: Saved, after: Saved) -> None:
        """Turn a file that holds `before` into one that holds `after`, touching what differs."""
        run = self._database.executemany

        gone, photos = differences(_photos(before), _photos(after))
        run("DELETE FROM photos WHERE id = ?", zip(gone))
        run("REPLACE INTO photos VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", map(_row, photos.values()))

        keys, examples = differences(_by_key(before), _by_key(after))
        run("DELETE FROM examples WHERE photo = ? AND label = ?", keys)
        run("REPLACE INTO examples VALUES (?,?,?,?)", map(_example_row, examples.values()))

        gone, notes = differences(before.notes, after.notes)
        run("DELETE FROM notes WHERE label = ?", zip(gone))
        run(
            "REPLACE INTO notes VALUES (?,?,?)",
            ((label, note.local_name, note.advice) for label, note in notes.items()),
        )

        gone, settings = differences(before.settings, after.settings)
        run("DELETE FROM settings WHERE key = ?", zip(gone))
        run("REPLACE INTO settings VALUES (?,?)", ((k, json.dumps(v)) for k, v in settings.items()))

        gone, files = differences(before.files, after.files)
        run("DELETE FROM files WHERE digest = ?", zip(gone))
        run("REPLACE INTO files VALUES (?,?,?)", ((key, *seen) for key, seen in files.items()))

        meta = {
            "encoder": after.encoder,
            "checksum": _checksum_of_the_rest(after),
            "revision": os.urandom(8).hex(),
        }
        if before is not NOTHING:
            meta["worked_on"] = "yes"
        run("REPLACE INTO meta VALUES (?,?)", meta.items())

    def work_missing_from(self, *others: Saved) -> int:
        """How many labels and notes only this file has, if people have worked on it in steps."""
        if not self._meta("worked_on"):
            return 0
        rows = self._rows
        held = {*rows("SELECT photo, label FROM examples"), *rows("SELECT * FROM notes")}
        for other in others:
            held -= _by_key(other).keys()
            held -= {(label, note.local_name, note.advice) for label, note in other.notes.items()}
        return len(held)

    def clear(self) -> None:
        for table in ("examples", "photos", "notes", "settings", "files"):
            self._database.execute(f"DELETE FROM {table}")

    def _rows(self, query: str, values: tuple[str, ...] = ()) -> list[Any]:
        """All at once: a half-read cursor in a traceback would keep the file locked."""
        return self._database.execute(query, values).fetchall()

    def _meta(self, key: str) -> str:
        row = self._database.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return row[0] if row else ""

    def _read_photos(self, known: dict[str, KeptPhoto], encoder: str) -> dict[str, KeptPhoto]:
        rows = self._rows
        if not known:
            return {row[0]: _photo(encoder, *row) for row in rows("SELECT * FROM photos")}
        photos = {}
        for id_, checksum in rows("SELECT id, checksum FROM photos"):
            if id_ in known and _row(known[id_])[8] == checksum:
                photos[id_] = known[id_]
            else:
                photos[id_] = _photo(encoder, *rows("SELECT * FROM photos WHERE id = ?", (id_,))[0])
        return photos


def _photos(saved: Saved) -> dict[str, KeptPhoto]:
    return {example.photo.id: example.photo for example in saved.examples}


def _by_key(saved: Saved) -> dict[tuple[str, str], Example]:
    return {example.key: example for example in saved.examples}


def _storable(name: str) -> str:
    """A file name that is not valid Unicode reaches Python with characters that SQLite refuses."""
    return name.encode(errors="replace").decode()


# SQLite does not notice a changed byte inside a value, nor a page of rows that has been zeroed.
def _checksum(values: Sequence[object], blobs: Sequence[bytes] = ()) -> int:
    checksum = zlib.crc32(json.dumps(values).encode())
    for blob in blobs:
        checksum = zlib.crc32(blob, checksum)
    return checksum


def _checksum_of_the_rest(saved: Saved) -> str:
    tables: list[Iterable[tuple[Any, ...]]] = [
        map(_example_row, _by_key(saved).values()),
        ((label, note.local_name, note.advice) for label, note in saved.notes.items()),
        ((key, json.dumps(value)) for key, value in saved.settings.items()),
        ((digest, *seen) for digest, seen in saved.files.items()),
    ]
    return str(_checksum([saved.encoder, *map(sorted, tables)]))


def _example_row(example: Example) -> tuple[str, ...]:
    return example.photo.id, example.label, example.chosen, _storable(example.group)


def _row(photo: KeptPhoto) -> tuple[object, ...]:
    values = (
        *(photo.id, _storable(photo.name), _storable(photo.folder), photo.file_size, photo.taken),
        # Adding zero turns -0.0, which SQLite does not keep, into 0.0.
        *(float(photo.brightness) + 0.0, float(photo.sharpness) + 0.0, len(photo.features)),
    )
    features = photo.features.astype("<i2", copy=False).tobytes()
    blobs = photo.fingerprint, features, photo.working_copy
    return *values, _checksum(values, blobs), *blobs


def _photo(encoder: str, *row: Any) -> KeptPhoto:
    id_, name, folder, file_size, taken, brightness, sharpness, views, checksum, *blobs = row
    if _checksum(row[:8], blobs) != checksum:
        raise ValueError(f"the checksum of {name} does not match")
    fingerprint, features, working_copy = blobs
    return KeptPhoto(
        id=id_,
        name=name,
        folder=folder,
        file_size=file_size,
        taken=taken,
        working_copy=working_copy,
        fingerprint=fingerprint,
        features=np.frombuffer(features, "<i2").reshape(views, -1),
        encoder=encoder,
        brightness=brightness,
        sharpness=sharpness,
    )
