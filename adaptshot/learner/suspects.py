"""Which labels look wrong."""

from typing import NamedTuple

import numpy as np

from adaptshot.examples import Example
from adaptshot.learner.fit import Fit
from adaptshot.learner.left_out import margins


class Suspect(NamedTuple):
    example: Example
    looks_like: str
    margin: float  # above 0, the other examples outvote its label


def suspects(fit: Fit) -> list[Suspect]:
    if len(fit.classes) < 2:
        return []
    own = np.arange(len(fit.labels)), fit.labels
    others = fit.whole.left_out_outputs
    scores = margins(others)[own]
    others[own] = -np.inf
    rivals = others.argmax(axis=1)
    # The only leaf of a class is outvoted whether or not its label is right.
    return [
        Suspect(fit.examples.taught[i], fit.classes[rivals[i]], float(scores[i]))
        for i in np.argsort(-scores, kind="stable")
        if fit.leaves[fit.labels[i]] > 1
    ]
