"""Labelled examples, and the one SQLite file that stores them."""

from adaptshot.examples.collection import Collection
from adaptshot.examples.example import Chosen, ClassNote, EncodedPhoto, Example, KeptPhoto
from adaptshot.examples.labels import clean_label, label_key
from adaptshot.examples.saved import Saved, SeenFile

__all__ = [
    "Chosen",
    "ClassNote",
    "Collection",
    "EncodedPhoto",
    "Example",
    "KeptPhoto",
    "Saved",
    "SeenFile",
    "clean_label",
    "label_key",
]
