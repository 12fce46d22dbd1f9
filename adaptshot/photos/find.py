"""List the photos in folders as people really keep them."""

import os
import warnings
from pathlib import Path

from adaptshot.errors import AdaptShotWarning, PhotoError

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".heif"}
)
_SPLITS = frozenset({"train", "training", "test", "testing", "val", "valid", "validation"})
_SYSTEM_FOLDERS = frozenset({"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir"})


def find_photos(folder: str | os.PathLike[str]) -> list[Path]:
    """Every photo in `folder` and below it, sorted. Hidden files and other kinds are skipped."""
    top = Path(folder).expanduser()
    if not top.is_dir():
        raise PhotoError(f"{top} is not a folder. Give the folder that holds the photos.")
    found: list[Path] = []
    for parent, folders, files in os.walk(top, onerror=_refuse, followlinks=True):
        here = Path(parent)
        folders[:] = sorted(name for name in folders if _worth_entering(here / name))
        found += [
            here / name
            for name in sorted(files)
            if not name.startswith(".") and name[name.rfind(".") :].lower() in SUFFIXES
        ]
    return found


def find_labelled(folder: str | os.PathLike[str]) -> tuple[list[Path], list[str]]:
    """The photos in the sub-folders of `folder`, each labelled with its sub-folder's name."""
    top = Path(folder).expanduser()
    below = [path.relative_to(top) for path in find_photos(top)]
    paths = [path for path in below if len(path.parts) > 1]
    labels = [path.parts[0] for path in paths]
    if not paths:
        raise PhotoError(
            f"{top} has no sub-folders with photos. Put the photos of each class in a folder "
            f"named after it, such as {top / 'rust'} and {top / 'healthy'}."
        )
    if splits := [p.parts[0] for p in paths if len(p.parts) > 2 and p.parts[0].lower() in _SPLITS]:
        raise PhotoError(
            f"{splits[0]} looks like a part of a data set, not a class. "
            f"Give the folder that holds the classes, such as {top / splits[0]}."
        )
    # A class that is left out unnoticed gets sure and wrong answers.
    if loose := len(below) - len(paths):
        _warn(f"{loose} photos lie in {top.name} itself and have no class. Move them into folders.")
    for empty in sorted(
        {child.name for child in top.iterdir() if child.is_dir() and _worth_entering(child)}
        - set(labels)
    ):
        _warn(f"The folder {empty} has no JPEG, PNG, WebP, TIFF, BMP or HEIC photo to learn from.")
    return [top / path for path in paths], labels


def _warn(problem: str) -> None:
    warnings.warn(f"Set aside: {problem}", AdaptShotWarning, stacklevel=4)


def _worth_entering(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _SYSTEM_FOLDERS:
        return False
    # A link back to a folder above it would be followed for ever.
    return not (folder.is_symlink() and any(map(folder.samefile, folder.parents)))


def _refuse(error: OSError) -> None:
    raise PhotoError(
        f"The folder {error.filename} cannot be opened ({error.strerror}). "
        "Check its permissions, or move it out of the way."
    ) from error
