"""Which examples may calibrate, given how people choose what to label."""

import numpy as np

from adaptshot.arrays import Floats
from adaptshot.encoder import Encoder
from adaptshot.examples import Chosen, Collection


def calibration_weights(examples: Collection, encoder: Encoder) -> Floats:
    """For each taught example, how much it counts. The members of a group share a weight of 1."""
    groups = np.array(examples.groups)
    seen = encoder.was_trained_on([example.photo.trace for example in examples.taught])
    fair = np.array([example.chosen is Chosen.RANDOM for example in examples.taught])
    fair &= np.bincount(groups, seen)[groups] == 0
    return np.asarray(fair / np.maximum(np.bincount(groups, fair), 1)[groups])


def infer_chosen(fit, photo, label, alpha, per_class):
    from adaptshot.learner.answering import answer

    if fit is None or label not in fit.classes:
        return Chosen.RANDOM
    (result,) = answer(fit, photo.features[:1], [""], alpha, per_class)
    if result.more_needed:
        return Chosen.RANDOM
    return Chosen.CONFIRMED if result.prediction == label else Chosen.CORRECTED
