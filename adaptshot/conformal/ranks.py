"""P-values, the one primitive, and the exact comparisons that turn them into sets."""

import math
from numbers import Real

import numpy as np

from adaptshot.arrays import Bools, Floats
from adaptshot.errors import InputError

# Far below any 1 / (n + 1), and far above the rounding error in an α such as 1 - 0.9.
_ROUNDING = 1e-12


def check_alpha(alpha: float) -> float:
    """Return `alpha` as a float, if it is a share strictly between 0 and 1."""
    if not isinstance(alpha, Real) or not 0 < float(alpha) < 1:
        raise InputError(
            f"alpha is {alpha!r}, but it must lie between 0 and 1. Use 0.1 for 90% coverage."
        )
    return float(alpha)


def p_values(calibration: Floats, scores: Floats, *, weights: Floats | None = None) -> Floats:
    """Share of the calibration scores at least as strange as each of `scores`, itself counted.

    `calibration` is (n,) with `scores` of any shape, or (n, k) with `scores` (k,) when each
    score has a column of its own. `weights` (n,) are relative to the new score's weight of 1.
    """
    weights = np.ones(len(calibration)) if weights is None else weights
    if calibration.ndim == 2:
        stranger = weights @ (calibration >= scores)
    else:
        order = np.argsort(calibration)
        from_the_top = np.append(np.cumsum(weights[order][::-1])[::-1], 0.0)
        stranger = from_the_top[np.searchsorted(calibration[order], scores, side="left")]
    return np.asarray((stranger + 1) / (weights.sum() + 1))


def passes(p: Floats | float, alpha: float) -> Bools:
    """Where `p > alpha`, so that the label stays in the set. Exact when they are equal."""
    return np.asarray(p) > alpha + _ROUNDING


def labels_needed(alpha: float) -> int:
    """The fewest calibration examples with which a label can be ruled out at `alpha`."""
    return math.ceil(1 / (check_alpha(alpha) + _ROUNDING)) - 1
