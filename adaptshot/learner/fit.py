"""A collection of examples, fitted: probabilities and full conformal p-values."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from adaptshot.arrays import Bools, Features, Floats, Ints
from adaptshot.conformal.ranks import by_column, exceeds
from adaptshot.encoder import Encoder
from adaptshot.examples import Collection
from adaptshot.learner.habits import roles
from adaptshot.learner.left_out import joined_margins, margins
from adaptshot.learner.regression import Regression
from adaptshot.learner.temperature import default_temperature, fit_temperature, softmax

_TIE = 1e-9  # scores this close differ only by rounding, and a tie keeps the label
_A_FEW = 50  # examples are enough to tell how alike the classes look
_NOVEL = 0.05
_THIN_SHARE = 0.6  # of the largest class's leaves
_ENOUGH_LEAVES = 10  # no more are asked for
_THIN_HINT = 0.3  # of the output that a thin class's own photos get


class Evidence(NamedTuple):
    """About q queries. Nothing here depends on α."""

    probabilities: Floats  # (q, classes)
    p_values: Floats  # (q, classes)
    novelty_p: Floats  # (q,)


def is_novel(novelty_p: Floats, calibrating: float) -> Bools:
    """With under 19 examples no rank reaches 5%, so the strangest rank has to do."""
    if calibrating <= 0:
        return np.zeros(len(novelty_p), bool)
    return ~exceeds(novelty_p, max(_NOVEL, 1 / (calibrating + 1)))


class Fit:
    """Never changed once built, so any number of threads can ask it.

    `whole` gives the top label and the probabilities, and `tested` gives the sets. They are one
    regression unless some examples must stay out of the sets; see `habits`.
    """

    def __init__(self, examples: Collection, encoder: Encoder, earlier: "Fit | None") -> None:
        self.examples, self.classes = examples, examples.classes
        number = {label: index for index, label in enumerate(self.classes)}
        self.labels = np.array([number[example.label] for example in examples.taught])
        self._groups = np.array(examples.groups)
        self._roles = roles(examples, encoder)
        self.class_weights = np.bincount(self.labels, self._roles.weights).round(9).tolist()

        everything = np.arange(len(self.labels))
        self._tested = np.flatnonzero(self._roles.shapes_sets)
        self.leaves = self._leaves(everything)
        self.whole: Regression = self._regression(everything, earlier.whole if earlier else None)
        self.tested: Regression = self.whole
        if len(self._tested) < len(everything):
            self.tested = self._regression(self._tested, earlier.tested if earlier else None)
        some = np.flatnonzero(self._roles.weights)
        self._calibrating = self._rows(some), self.labels[some], self._roles.weights[some]

        few = np.stack([example.photo.features[0] for example in examples.taught[:_A_FEW]])
        default = default_temperature(few, self.labels[:_A_FEW], self.leaves, encoder.temperature)
        (outputs, _), labels = self.left_out(self.checkable), self.labels[self.checkable]
        self.temperature = fit_temperature(outputs, labels, self.leaves, default)

    @cached_property
    def checkable(self) -> Ints:
        """One example of each group that was picked at random."""
        return np.array(self.examples.one_of_each_group(np.flatnonzero(self._roles.at_random)), int)

    @cached_property
    def thin(self) -> list[int]:
        """The classes with far fewer leaves than another, among those that shape the sets."""
        leaves = self._leaves(self._tested)
        return [int(y) for y in np.flatnonzero(leaves < _THIN_SHARE * leaves.max())]

    @cached_property
    def wanted(self) -> dict[str, int]:
        """How many more photos the thinnest classes want."""
        short = min(_ENOUGH_LEAVES, (self.leaves.max() + 1) // 2) - self.leaves
        return {label: int(n) for label, n in zip(self.classes, short, strict=True) if n > 0}

    def left_out(self, examples: Ints) -> tuple[Floats, Floats]:
        """The outputs and variances of these examples, each with its group left out."""
        rows, left_out = self._rows(examples), self.tested.left_out
        return left_out.outputs[rows], left_out.variances[rows]

    def combined(
        self, outputs: Floats, pooled: Floats, own_test: Callable[[int], Floats], per_class: bool
    ) -> Floats:
        """The p-values (q, classes) that count, from the test among all examples or a class's own.

        The ridge underrates a thin class, and the other classes' scores would rule it out. So
        where `outputs` hint at one, its own test must rule it out too.
        """
        if per_class:
            return np.stack([own_test(y) for y in range(len(self.classes))], axis=1)
        for y, level in self._hint_levels.items():
            if (hinted := outputs[:, y] > level).any():
                pooled[:, y] = np.maximum(pooled[:, y], own_test(y) * hinted)
        return pooled

    def judge(self, queries: Features, *, per_class: bool = False) -> Evidence:
        """Rank each query (q, d), under each label, among the calibrating examples."""
        v, variance = self.tested.ridge.project(queries)
        outputs, others, pull, variances = self.tested.left_out.joined(v, variance)
        rows, labels, weights = self._calibrating
        scores = joined_margins(others[:, rows], pull[:, rows], labels).transpose(1, 0, 2)
        own = margins(outputs) - _TIE

        def own_test(y: int) -> Floats:
            return by_column(scores[labels == y, :, y], own[:, y], weights[labels == y])

        pooled = by_column(scores.reshape(len(rows), own.size), own.ravel(), weights)
        p = self.combined(outputs, pooled.reshape(own.shape), own_test, per_class)
        novelty_p = by_column(variances[:, rows].T, variance - _TIE, weights)
        if self.whole is not self.tested:
            outputs = self.whole.outputs(queries)
        return Evidence(softmax(outputs, self.temperature), p, novelty_p)

    @cached_property
    def _hint_levels(self) -> dict[int, float]:
        levels = {}
        for y in self.thin:
            outputs, _ = self.left_out(self._tested[self.labels[self._tested] == y])
            levels[y] = _THIN_HINT * outputs[:, y].mean() if len(outputs) else -np.inf
        return levels

    def _leaves(self, examples: Ints) -> Ints:
        """How many groups of these examples each class has: a leaf's burst is one."""
        pairs = set(
            zip(self.labels[examples].tolist(), self._groups[examples].tolist(), strict=True)
        )
        return np.bincount([label for label, _ in pairs], minlength=len(self.classes))

    def _rows(self, examples: Ints) -> Ints:
        return np.asarray(self.tested.rows[np.searchsorted(self._tested, examples)])

    def _regression(self, examples: Ints, earlier: Regression | None) -> Regression:
        photos = [self.examples.taught[i].photo for i in examples.tolist()]
        targets = np.eye(len(self.classes))[self.labels[examples]]
        return Regression(
            photos, targets, self._groups[examples], earlier.ridge if earlier else None
        )
