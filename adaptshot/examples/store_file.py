"""The SQLite file itself: its tables, one safe transaction on it, and what can go wrong."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from adaptshot.errors import ProjectFileError

APPLICATION_ID = int.from_bytes(b"AdSh")
FORMAT_VERSION = 1
LOCK_WAIT_SECONDS = 10.0

_TABLES = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    "CREATE TABLE settings (key TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE notes (
        label TEXT PRIMARY KEY, local_name TEXT NOT NULL, advice TEXT NOT NULL) WITHOUT ROWID""",
    """CREATE TABLE photos (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, folder TEXT NOT NULL, file_size INTEGER NOT NULL,
        taken TEXT NOT NULL, brightness REAL NOT NULL, sharpness REAL NOT NULL,
        views INTEGER NOT NULL, checksum INTEGER NOT NULL,
        fingerprint BLOB NOT NULL, features BLOB NOT NULL, working_copy BLOB NOT NULL)""",
    """CREATE TABLE examples (
        photo TEXT NOT NULL REFERENCES photos, label TEXT NOT NULL, chosen TEXT NOT NULL,
        group_name TEXT NOT NULL, PRIMARY KEY (photo, label))""",
    """CREATE TABLE files (
        digest TEXT PRIMARY KEY, size INTEGER NOT NULL, photo TEXT NOT NULL) WITHOUT ROWID""",
)

# The journal mode stays at DELETE: WAL keeps commits in a second file, which a copy would miss.
_EVERY_TIME = """
    PRAGMA trusted_schema = OFF;
    PRAGMA secure_delete = ON;   -- a removed photo is overwritten, not just unlisted
    PRAGMA synchronous = EXTRA;  -- a commit outlives a flat battery
    PRAGMA fullfsync = ON;       -- on macOS too
"""
_WHEN_NEW = "PRAGMA page_size = 8192; PRAGMA auto_vacuum = FULL;"

Purpose = Literal["read", "write", "create"]


@contextmanager
def transaction(path: Path, purpose: Purpose) -> Iterator[sqlite3.Connection]:
    """Commit the block whole or not at all. "create" also writes to a file that is already ours.

    The file is open only inside the block, so between steps a USB stick can be ejected and
    Windows lets the file be copied or renamed.
    """
    absent = not os.path.exists(path)  # noqa: PTH110 - Path.exists raises in a forbidden folder
    if absent and purpose != "create":
        raise ProjectFileError(
            f"{path} was not found. Check the name, and that its drive is plugged in."
        )
    try:
        # SQLite takes a file of one byte for an empty one, and would write over it.
        if not absent and path.stat().st_size == 1:
            raise _not_ours(path)
        with closing(_connect(path, purpose)) as database:
            database.executescript(_EVERY_TIME)
            if purpose == "create" and not _pragma(database, "page_count"):
                database.executescript(_WHEN_NEW)
                database.execute("BEGIN EXCLUSIVE")
                _create_tables(database)
            else:
                database.execute("BEGIN" if purpose == "read" else "BEGIN IMMEDIATE")
            _check_format(database, path)
            yield database
            database.execute("COMMIT")  # closing without it rolls back
    except BaseException as error:
        if absent:
            _remove_if_blank(path)
        if isinstance(error, sqlite3.Error):
            raise _explained(error, path, purpose) from error
        if isinstance(error, UnicodeDecodeError):  # SQLite's complaint quotes the damaged bytes
            raise damaged(path) from error
        if isinstance(error, UnicodeEncodeError):
            raise ProjectFileError(
                f"{path.name} was left as it was: {error.object!a} is not valid text. Retype it."
            ) from error
        raise


def damaged(path: Path) -> ProjectFileError:
    return ProjectFileError(
        f"{path.name} is damaged, or was not copied in full. It was left as it is. "
        "Copy it again, or use a backup."
    )


def _connect(path: Path, purpose: Purpose) -> sqlite3.Connection:
    # Readers ask for "rw" as well, to roll back what a killed writer left half done.
    # SQLite falls back to reading when the file is write-protected.
    mode = "rwc" if purpose == "create" else "rw"
    address = f"file:{quote(os.fsencode(path), safe='')}?mode={mode}"
    return sqlite3.connect(address, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None)


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _create_tables(database: sqlite3.Connection) -> None:
    if database.execute("SELECT 1 FROM sqlite_master").fetchone():
        return  # another process got the lock first
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    for table in _TABLES:
        database.execute(table)


def _remove_if_blank(path: Path) -> None:
    with suppress(OSError, sqlite3.Error):
        with closing(_connect(path, "read")) as database:
            blank = not database.execute("SELECT 1 FROM sqlite_master").fetchone()
        if blank:
            path.unlink()


def _check_format(database: sqlite3.Connection, path: Path) -> None:
    if _pragma(database, "application_id") != APPLICATION_ID:
        if not path.stat().st_size:
            raise ProjectFileError(
                f"{path.name} is empty, so it was probably not copied in full. "
                "Copy it again, or delete it to start afresh."
            )
        raise _not_ours(path)
    version = _pragma(database, "user_version")
    if version > FORMAT_VERSION:
        raise ProjectFileError(
            f"{path.name} was saved by a newer AdaptShot Lab (format {version}; this one reads "
            f"format {FORMAT_VERSION}). It was left as it is. Update AdaptShot Lab to open it."
        )


def _not_ours(path: Path) -> ProjectFileError:
    return ProjectFileError(
        f"{path.name} is not an AdaptShot file, or is damaged. It was left as it is. "
        "Choose another file."
    )


def _explained(error: sqlite3.Error, path: Path, purpose: Purpose) -> ProjectFileError:
    # Errors that Python raises itself, such as for text that is not UTF-8, carry no code.
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    match code:
        case sqlite3.SQLITE_NOTADB:
            return _not_ours(path)
        case sqlite3.SQLITE_FULL:
            cause = "the disk is full. Free some space and try again."
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            cause = "another program is using it. Wait or close that program, then try again."
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            if os.path.isdir(path):  # noqa: PTH112
                cause = "it is a folder. Give the name of a file."
            elif not os.path.isdir(path.parent):  # noqa: PTH112
                cause = f"the folder {path.parent} does not exist. Create it, or choose another."
            else:
                cause = "it or its folder is read-only. Use a folder that you can write to."
        case sqlite3.SQLITE_IOERR:
            cause = "the drive failed. Check that it is plugged in and has room, then try again."
        case _:
            return damaged(path)
    failed = "read" if purpose == "read" else "saved, and was left as it was"
    return ProjectFileError(f"{path.name} could not be {failed}: {cause}")
