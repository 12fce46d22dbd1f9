"""How strange each label would be: (n, C) probabilities in, (n, C) scores out, larger is stranger.

A `seed` is an int or a NumPy generator. Give calibration rows and new rows different seeds.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from adaptshot.arrays import Floats, Ints
from adaptshot.conformal.checks import as_numbers, as_shares, as_weights, check_count
from adaptshot.errors import InputError

Seed: TypeAlias = "int | np.random.Generator | None"


def lac(probabilities: ArrayLike) -> Floats:
    """One minus the label's probability. It gives the smallest sets on average."""
    return 1 - as_shares(probabilities, "probabilities", 2)


def margin(outputs: ArrayLike) -> Floats:
    """The best other label's output minus the label's own. Logits and decision values work too."""
    table = as_numbers(outputs, "outputs", 2)
    if table.shape[1] < 2 or np.isinf(table).any():
        raise InputError("The margin needs finite outputs for two classes or more.")
    rows, top = np.arange(len(table)), table.argmax(axis=1)
    best = table[rows, top]
    scores: Floats = best[:, None] - table
    others = table.copy()
    others[rows, top] = -np.inf
    scores[rows, top] = others[rows, others.argmax(axis=1)] - best
    return scores


def aps(probabilities: ArrayLike, *, seed: Seed = None) -> Floats:
    """The probability of the likelier labels plus the label's own, so hard rows get larger sets.

    With a `seed`, a uniform share of the label's own probability counts. Tied labels score alike.
    """
    return raps(probabilities, penalty=0.0, seed=seed)


def raps(
    probabilities: ArrayLike, *, penalty: float = 0.01, free: int = 1, seed: Seed = None
) -> Floats:
    """`aps`, plus `penalty` for each place past the first `free`, which cuts long tails off."""
    table = as_shares(probabilities, "probabilities", 2)
    as_weights([penalty], "penalty")
    free = check_count(free, "free")
    rows, width = table.shape
    order = (np.argsort(-table, axis=1) + width * np.arange(rows)[:, None]).ravel()
    falling = table.ravel()[order].reshape(rows, width)
    ahead = np.zeros_like(falling)
    np.cumsum(falling[:, :-1], axis=1, out=ahead[:, 1:])
    place: Ints = np.arange(width)
    tied = falling[:, 1:] == falling[:, :-1]
    if tied.any():
        place = np.maximum.accumulate(np.insert(~tied, 0, True, axis=1) * place, axis=1)
        ahead = np.take_along_axis(ahead, place, axis=1)
    if seed is not None:
        falling *= np.random.default_rng(seed).random((rows, 1))
    ahead += falling
    if penalty:
        ahead += penalty * np.maximum(place + 1 - free, 0)
    scores = np.empty(table.size)
    scores[order] = ahead.ravel()
    return scores.reshape(rows, width)
