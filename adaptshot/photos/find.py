"""List the photos in folders as people really keep them."""

import os
from pathlib import Path

from adaptshot.errors import PhotoError

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".heif"}
)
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
    depth = len(top.parts)
    paths = [path for path in find_photos(top) if len(path.parts) > depth + 1]
    if not paths:
        raise PhotoError(
            f"{top} has no sub-folders with photos. Put the photos of each class in a folder "
            f"named after it, such as {top / 'rust'} and {top / 'healthy'}."
        )
    return paths, [path.parts[depth] for path in paths]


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
