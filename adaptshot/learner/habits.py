"""Which examples may calibrate, given how people choose what to label.

Photos picked at random always do. The rest must make up a believable sample between them: people
who only confirm the model, or only settle its doubts, hide its sure mistakes. So each corrected
mistake vouches for a few confirmed photos, and each of those for a doubtful one.
"""

from typing import NamedTuple

import numpy as np

from adaptshot.arrays import Bools, Floats
from adaptshot.encoder import Encoder
from adaptshot.examples import Chosen, Collection

SURE_LEAD = 0.2  # a top output this far ahead of the next is an answer, and not a doubt
_CONFIRMED_PER_CORRECTED = 3
_HARMLESS_SHARE = 0.05


class Roles(NamedTuple):
    """For each taught example."""

    weights: Floats  # in calibration; the members of a group share a weight of 1
    at_random: Bools  # a fair sample on its own, so estimates may rest on it
    shapes_sets: Bools  # False if it only helps to pick the top label


def roles(examples: Collection, encoder: Encoder) -> Roles:
    groups = np.array(examples.groups)
    trained = encoder.was_trained_on([example.photo.trace for example in examples.taught])
    unseen = np.bincount(groups, trained)[groups] == 0
    chosen = np.array([example.chosen for example in examples.taught], dtype=object)

    def first(how: Chosen, count: float = np.inf) -> Bools:
        # Taught examples are in the order of their digests, so the first are a random few.
        matching = unseen & (chosen == how)
        return np.asarray(matching & (matching.cumsum() <= count))

    at_random, sure = first(Chosen.RANDOM), first(Chosen.CORRECTED)
    sure |= first(Chosen.CONFIRMED, _CONFIRMED_PER_CORRECTED * sure.sum())
    calibrates = at_random | sure | first(Chosen.SUGGESTED, sure.sum())
    weights = calibrates / np.maximum(np.bincount(groups, calibrates), 1)[groups]
    # Confirmed photos echo the calibrating labels, and would flatter their leave-one-out scores.
    echoes = (chosen == Chosen.CONFIRMED) & ~calibrates
    harmless = echoes.mean() <= _HARMLESS_SHARE or echoes.all()
    return Roles(weights, at_random, ~echoes | harmless)
