"""Opens the files that a project writes out, without ever overwriting a photo or a project."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from adaptshot.errors import InputError, ProjectFileError


@contextmanager
def writing(path: str | os.PathLike[str], suffix: str, *, whole: bool = True) -> Iterator[TextIO]:
    """A text file. With `whole`, it replaces an older one only once it is complete."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name that ends in {suffix}.")
    if path.is_file() and path.suffix.lower() != suffix:
        raise InputError(
            f"{path.name} exists and is not a {suffix} file, so it was not overwritten. "
            f"Give a name that ends in {suffix}."
        )
    draft = path.with_name(f".{os.urandom(4).hex()}.part") if whole else path
    # Excel reads UTF-8 only after a byte-order mark, and browsers honour one too.
    with explaining(path):
        try:
            with draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
                yield file
            if whole:
                draft.replace(path)
        finally:
            if whole:
                with suppress(OSError):
                    draft.unlink()


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ProjectFileError(
            f"{path} could not be written: {error.strerror or error}. Close it if it is open in "
            "Excel, and check that its folder exists, can be written to and has room."
        ) from error
