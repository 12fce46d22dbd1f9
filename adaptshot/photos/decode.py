"""Turn whatever a user calls a photo into upright RGB pixels."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, JpegImagePlugin, UnidentifiedImageError

from adaptshot.arrays import Pixels
from adaptshot.errors import PhotoError

Photo: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

MAX_FILE_BYTES = 300_000_000
MAX_JPEG_PIXELS = 260_000_000  # a JPEG decodes at an eighth of its width and height
MAX_OTHER_PIXELS = 80_000_000  # the other formats decode whole

_TAKEN = "adaptshot date"
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1")
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def name_of(photo: object) -> str:
    """The file's name, or "" for a photo that is no file."""
    if not isinstance(photo, str | os.PathLike):
        return ""
    # A name that is not valid Unicode could be neither saved nor shown.
    return os.path.basename(photo).encode(errors="replace").decode()  # noqa: PTH119 quicker


def read_photo(photo: Photo, *, size: int = 224) -> Image.Image:
    """Upright RGB with no metadata but its date, decoded no smaller than `size` a side."""
    with _opened(photo) as image:
        # The caller's own image is never changed, and a HEIC's draft is only its thumbnail.
        if image is not photo and image.format == "JPEG":
            image.draft("RGB", (size, size))
        image.load()
        # Not `exif_transpose`: it rewrites the EXIF, and fails on the odd tags of some phones.
        turn = _UPRIGHT.get(_exif(image).get(ExifTags.Base.Orientation, 1))
        upright = _as_rgb(image).reduce(max(1, min(image.size) // (2 * size)))  # always a copy
        upright = upright if turn is None else upright.transpose(turn)
        upright.info = {_TAKEN: _date(image)}
        return upright


def to_square(image: Image.Image, size: int) -> Pixels:
    """The whole image squashed to (size, size, 3)."""
    fits = image.size == (size, size)
    return np.asarray(image if fits else image.resize((size, size), Image.Resampling.BILINEAR))


def to_jpeg(photo: Photo, *, longest: int) -> bytes:
    """An upright JPEG of at most `longest` pixels a side, with no EXIF and so no GPS."""
    image = read_photo(photo, size=longest * 3 // 4)
    image.thumbnail((longest, longest), Image.Resampling.BILINEAR)
    file = io.BytesIO()
    image.save(file, "JPEG", quality=90)
    return file.getvalue()


def date_taken(photo: Photo) -> str:
    """When the camera says that it took the photo, in ISO form, or "" if it does not say."""
    with _opened(photo) as image:
        return _date(image)


def _exif(image: Image.Image) -> Image.Exif:
    try:
        return image.getexif()
    except Exception:  # a damaged header must not cost the photo
        return Image.Exif()


def _date(image: Image.Image) -> str:
    if _TAKEN in image.info or not (exif := _exif(image)):
        return str(image.info.get(_TAKEN, ""))
    try:
        stamp = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
        stamp = stamp or exif.get(ExifTags.Base.DateTime)
        return datetime.fromisoformat(stamp[:19].replace(":", "-", 2)).isoformat() if stamp else ""
    except Exception:  # a damaged tag must not cost the photo
        return ""


@contextmanager
def _opened(photo: Photo) -> Iterator[Image.Image]:
    """The photo, not yet decoded. Whatever goes wrong with it becomes a `PhotoError`."""
    name = name_of(photo) or "The photo"
    try:
        if isinstance(photo, Image.Image | np.ndarray):
            image = photo if isinstance(photo, Image.Image) else _from_array(photo)
            _check_pixels(image, name, MAX_JPEG_PIXELS)
            yield image
        elif isinstance(photo, str | os.PathLike):
            with open(os.path.expanduser(photo), "rb") as file:  # noqa: PTH111, PTH123 quicker
                yield _open_file(file, name)
        elif isinstance(photo, io.BytesIO):
            yield _open_file(photo, name)
        elif isinstance(photo, bytes | bytearray | memoryview):
            yield _open_file(io.BytesIO(photo), name)
        else:
            raise PhotoError(
                f"A photo is a path, bytes, a PIL image or an array, not a {type(photo).__name__}."
            )
    except (PhotoError, MemoryError):
        raise
    except Exception as error:  # decoders raise all manner of things on damaged files
        raise PhotoError(_what_went_wrong(photo, name, error)) from error


def _what_went_wrong(photo: Photo, name: str, error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return f"{name} was not found. Check its name and its folder."
    if isinstance(photo, str | os.PathLike) and os.path.isdir(photo):  # noqa: PTH112 never raises
        return f"{name} is a folder, not a photo. To read all of it, give it alone, without [ ]."
    if isinstance(error, OSError) and error.strerror:
        return f"{name} cannot be opened ({error.strerror}). Check the disk and its permissions."
    if isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning):
        return _too_many_pixels(name, MAX_OTHER_PIXELS)
    if isinstance(error, UnidentifiedImageError):
        return f"{name} is not a JPEG, PNG, WebP, TIFF, BMP or HEIC photo. Save it as a JPEG."
    if isinstance(error, EOFError) or "truncated" in str(error).lower():
        return (
            f"{name} ends early, so it was probably not copied in full. "
            "Copy it from the phone again."
        )
    return f"{name} is damaged ({error}). Copy it from the phone again."


def _open_file(file: IO[bytes], name: str) -> Image.Image:
    length = file.seek(0, os.SEEK_END)
    if length > MAX_FILE_BYTES:
        raise PhotoError(
            f"{name} is {length / 1e6:.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:.0f} MB. "
            "Save a smaller copy."
        )
    file.seek(0)
    start = file.read(12)
    is_jpeg = start.startswith(b"\xff\xd8\xff")
    if not start or (is_jpeg and _stops_in_zeros(file, length)):
        raise EOFError
    file.seek(0)
    if is_jpeg:
        # Not `Image.open`, whose bomb guard refuses the photos of a 200-megapixel phone.
        image: Image.Image = JpegImagePlugin.JpegImageFile(file)
    elif start[4:8] == b"ftyp" and start[8:] in _HEIF_BRANDS:
        image = _open_heic(file, name)
    else:
        image = Image.open(file, formats=["PNG", "BMP", "WEBP", "TIFF"])
    _check_pixels(image, name, MAX_JPEG_PIXELS if is_jpeg else MAX_OTHER_PIXELS)
    return image


def _stops_in_zeros(file: IO[bytes], length: int) -> bool:
    """An interrupted copy can have its full length and end in zeros, which decode as grey."""
    file.seek(max(0, length - 1024))
    if file.read().strip(b"\0"):
        return False
    file.seek(0)
    content = file.read()
    return content.rfind(b"\xff\xd9") < content.rfind(b"\xff\xda")  # no end after the last scan


def _open_heic(file: IO[bytes], name: str) -> Image.Image:
    try:
        from pillow_heif import HeifImageFile
    except ImportError:
        raise PhotoError(
            f"{name} is a HEIC photo, which needs the 'heic' extra. In the AdaptShot Lab folder, "
            'run: pip install ".[heic]". Or set the phone to take JPEG photos.'
        ) from None
    image: Image.Image = HeifImageFile(file)  # type: ignore[no-untyped-call]
    return image


def _check_pixels(image: Image.Image, name: str, limit: int) -> None:
    if image.width * image.height > limit:
        raise PhotoError(_too_many_pixels(name, limit))
    if not image.width or not image.height:
        raise PhotoError(f"{name} has no pixels. Check how it was cropped.")


def _too_many_pixels(name: str, limit: int) -> str:
    return f"{name} has over {limit // 10**6} megapixels, the limit. Save a smaller copy as JPEG."


def _from_array(array: NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise PhotoError(
            f"The array's shape is {array.shape}. A photo is (height, width), or "
            "(height, width, 3) for RGB, or (height, width, 4) for RGBA."
        )
    return Image.fromarray(_as_eight_bit(array))


def _as_eight_bit(array: NDArray[Any]) -> Pixels:
    if array.dtype == np.uint8:
        return array
    low, high = array.min(), array.max()
    if array.dtype.kind in "fb" and high <= 1:
        white = 1
    else:
        white = 65535 if array.dtype.kind != "f" and high > 255 else 255
    if not 0 <= low <= high <= white:
        raise PhotoError(
            f"The pixels run from {low} to {high}. Give values from 0 to 255, or from 0.0 to 1.0."
        )
    return np.asarray(np.rint(array * np.float32(255 / white)), dtype=np.uint8)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # `convert` would clip these to white
        image = Image.fromarray(_as_eight_bit(np.asarray(image)))
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    clear = image.convert("RGBA")
    paper = Image.new("RGB", image.size, "white")
    paper.paste(clear, mask=clear)
    return paper
