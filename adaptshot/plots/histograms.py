"""Histograms that show why the guarantee holds."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from adaptshot import conformal
from adaptshot.conformal.checks import as_numbers, as_shares
from adaptshot.errors import InputError
from adaptshot.plots.sketch import (
    FILLED,
    GUIDE,
    HATCHED,
    INK,
    ORANGE,
    Sketch,
    Style,
    boxes,
    round_down,
    round_up,
)

_MOST_TICKS = 500
_NEW: Style = {"color": ORANGE, "marker": "v", "markeredgecolor": INK, "linestyle": ""}


def scores(
    calibration: ArrayLike, *, alpha: float, new: float | None = None, ax: Axes | None = None
) -> Figure:
    """The calibration scores (n,), the threshold at `alpha`, and where a `new` score falls."""
    known = as_numbers(calibration, "calibration", 1)
    fresh = np.empty(0) if new is None else as_numbers(new, "new", 0).reshape(1)
    both = np.append(known, fresh)
    if np.isinf(both).any():
        raise InputError("An infinite score cannot be drawn. Clip the scores first.")
    limit = conformal.threshold(known, alpha)
    left, right = (both.min(), both.max()) if len(both) else (0, 1)
    step = 10.0 ** round(math.log10(right - left or 1) - 0.3) / 2
    left = round_down(left, step)
    right = max(round_up(right, step), left + step)
    edges = np.linspace(left, right, 21 if len(known) < 200 else 41)
    placed = np.clip(known, left, right)
    inside, total = (np.histogram(each, edges)[0] for each in (placed[known <= limit], placed))
    tallest = total.max(initial=1)

    sketch = Sketch("scores", ax)
    sketch.shapes("inside", boxes(edges[:-1], edges[1:], 0, inside / tallest), FILLED)
    outside = boxes(edges[:-1], edges[1:], inside / tallest, total / tallest)
    sketch.shapes("outside", outside[total > inside], HATCHED)
    ticks = known if len(known) <= _MOST_TICKS else known[:0]
    rug = {"color": INK, "marker": "|", "markersize": 8, "markeredgewidth": 0.7, "linestyle": ""}
    sketch.line("each", ticks, np.full(len(ticks), -0.05), rug)
    sketch.upright("threshold", limit if math.isfinite(limit) else None, {**GUIDE, "linewidth": 2})
    sketch.line("stem", np.repeat(fresh, 2), [-0.1, 1.05] * len(fresh), {"color": ORANGE})
    sketch.line("new", fresh, [1.05] * len(fresh), {**_NEW, "markersize": 10})
    words = f"Threshold {limit:.3g}, from {len(known):,} scores"
    if math.isinf(limit):
        words = f"No threshold: it takes {conformal.labels_needed(alpha)} scores, not {len(known)}"
    if new is not None:
        verdict = "in the set" if new <= limit else "ruled out"
        words += f"\nNew score: p = {conformal.p_values(known, new):.2f}, {verdict}"
    sketch.note(words)
    sketch.names("y", [])
    sketch.limits((left - (right - left) / 50, right + (right - left) / 50), (-0.1, 1.5))
    key = [
        ("within", FILLED),
        ("beyond", HATCHED),
        ("threshold", GUIDE),
        *[("new", _NEW)] * len(fresh),
    ]
    sketch.frame("Calibration scores", "Score (larger is stranger)", "How many", key)
    return sketch.figure


def coverage_law(
    coverages: ArrayLike, *, n: int, alpha: float, tested: int | None = None, ax: Axes | None = None
) -> Figure:
    """The coverage (draws,) of repeated calibration sets of `n` rows, against its Beta law.

    Give `tested` if each coverage was measured on that many rows, which widens the law.
    """
    drawn, law = as_shares(coverages, "coverages", 1), conformal.CoverageLaw(n, alpha)
    lowest = drawn.min(initial=min(law.interval(0.999, tested=tested)[0], 1 - alpha, 0.8))
    left = round_down(lowest, 0.2)
    width, right = (1 - left) / 40, 1.0
    if tested is not None:  # Each bin holds equally many of the shares that can be measured.
        width, right = math.ceil(width * tested) / tested, 1 + 0.5 / tested
    edges = right - width * np.arange(math.ceil((right - left) / width), -1, -1)
    expected = law.chances(edges, tested=tested)
    seen = np.histogram(drawn, edges)[0] / max(len(drawn), 1)
    tallest = max(expected.max(), seen.max())
    outline: Style = {"color": INK, "linewidth": 1.6, "zorder": 3}

    sketch = Sketch("law", ax)
    sketch.shapes("seen", boxes(edges[:-1], edges[1:], 0, seen / tallest), FILLED)
    heights = np.pad(np.repeat(expected / tallest, 2), 1)
    sketch.line("law", np.repeat(edges, 2), heights, outline)
    sketch.upright("target", 1 - alpha, GUIDE)
    measured = f"; {len(drawn):,} drawn, mean {drawn.mean():.1%}" if len(drawn) else ""
    sketch.note(f"Expected mean {law.mean:.1%}{measured}")
    sketch.names("y", [])
    sketch.limits((left, max(right, 1.01)), (0, 1.18))
    key = [("drawn", FILLED), ("Beta law", outline), ("target", GUIDE)]
    sketch.frame("Coverage varies with the calibration set", "Coverage", "How often", key, "x")
    return sketch.figure
