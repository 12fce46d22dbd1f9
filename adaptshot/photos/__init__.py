"""Find photo files, decode them, and spot repeats."""

from adaptshot.photos.decode import Photo, date_taken, name_of, read_photo, to_jpeg, to_square
from adaptshot.photos.find import find_labelled, find_photos

__all__ = [
    "Photo",
    "date_taken",
    "find_labelled",
    "find_photos",
    "name_of",
    "read_photo",
    "to_jpeg",
    "to_square",
]
