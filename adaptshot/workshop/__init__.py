"""The experiments behind the explorers, on bundled features, your photos or any model's output."""

from adaptshot.workshop.breaking import Breakage, Outcome
from adaptshot.workshop.data import Data, Probabilities
from adaptshot.workshop.drawing import Redraws
from adaptshot.workshop.packing import bundled
from adaptshot.workshop.photo_set import PhotoSet
from adaptshot.workshop.reading import from_photos
from adaptshot.workshop.trading import Trial, Trials

__all__ = [
    "Breakage",
    "Data",
    "Outcome",
    "PhotoSet",
    "Probabilities",
    "Redraws",
    "Trial",
    "Trials",
    "bundled",
    "from_photos",
]
