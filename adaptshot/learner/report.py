"""How well the labels predict each other."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from adaptshot.arrays import Bools, Floats, Ints
from adaptshot.conformal import Estimate, check_alpha, p_values, passes, share
from adaptshot.learner.display import counted, coverage_target, html_table
from adaptshot.learner.fit import Fit, is_novel
from adaptshot.learner.left_out import margins
from adaptshot.learner.prediction import Support
from adaptshot.learner.temperature import softmax


@dataclass(frozen=True)
class ClassReport:
    photos: int
    checked: int
    accuracy: Estimate
    set_size: float
    confused_with: dict[str, int]  # most often first


@dataclass(frozen=True, eq=False, repr=False)
class CalibrationReport:
    """Each leaf that was picked at random, answered as if it had not been labelled.

    It gives no coverage: on the photos that calibrate, coverage holds by construction.
    """

    photos: dict[str, int]
    labels: Ints  # (n,), indices into `classes`
    probabilities: Floats  # (n, classes)
    p_values: Floats  # (n, classes)
    novel: Bools  # (n,)
    alpha: float
    support: Support = field(default_factory=Support)
    conflicts: int = 0

    @classmethod
    def of(cls, fit: Fit, alpha: float, support: Support) -> "CalibrationReport":
        rows = fit.checkable
        labels, (outputs, variances) = fit.labels[rows], fit.left_out(rows)
        scores = margins(outputs)
        own = scores[np.arange(len(rows)), labels]
        novelty_p = _among_the_others(variances, variances, labels >= 0)

        def own_test(y: int) -> Floats:
            return _among_the_others(own, scores[:, y], labels == y)

        pooled = np.stack([_among_the_others(own, column, labels >= 0) for column in scores.T], 1)
        p = fit.combined(outputs, pooled, own_test, support.per_class)
        novel = is_novel(novelty_p, len(rows) - 1)
        chances = softmax(outputs, fit.temperature)
        conflicts = len(fit.examples.conflicts)
        return cls(fit.examples.counts, labels, chances, p, novel, alpha, support, conflicts)

    def at(self, alpha: float) -> "CalibrationReport":
        return replace(self, alpha=check_alpha(alpha))

    @property
    def classes(self) -> list[str]:
        return list(self.photos)

    @property
    def checked(self) -> int:
        return len(self.labels)

    @property
    def accuracy(self) -> Estimate:
        return _share(self._right)

    @property
    def alone(self) -> Estimate:
        """The share of photos that get a single answer."""
        return _share(self._alone)

    @property
    def wrong_when_alone(self) -> Estimate:
        return _share(~self._right[self._alone])

    @property
    def set_size(self) -> float:
        return _mean(self._sizes)

    @cached_property
    def by_class(self) -> dict[str, ClassReport]:
        reports = {}
        for y, (label, photos) in enumerate(self.photos.items()):
            mine = self.labels == y
            mistakes = Counter(self.classes[top] for top in self._top[mine & ~self._right])
            accuracy, size = _share(self._right[mine]), _mean(self._sizes[mine])
            confusions = dict(mistakes.most_common())
            reports[label] = ClassReport(photos, int(mine.sum()), accuracy, size, confusions)
        return reports

    @property
    def weakest(self) -> str | None:
        """The class that is missed most often, or None if none was missed."""
        missed = {label: c.accuracy.value for label, c in self.by_class.items() if c.confused_with}
        return min(missed, key=missed.__getitem__, default=None)

    @property
    def advice(self) -> list[str]:
        """What to do next, most urgent first."""
        advice = []
        if len(self.photos) < 2:
            advice.append("Teach a second class, such as healthy leaves.")
        if needed := self.support.more_needed(self.alpha):
            advice.append(f"Label {counted(needed, 'more photo')}, picked at random.")
        for label, count in self.support.wanted(self.alpha).items():
            advice.append(f"Label {counted(count, 'more photo')} of {label}.")
        if self.conflicts:
            advice.append(f"Settle {counted(self.conflicts, 'photo')} with more than one label.")
        if self.weakest:
            rival = next(iter(self.by_class[self.weakest].confused_with))
            advice.append(
                f"{self.weakest} is most often taken for {rival}: "
                "check the labels of both, and add photos of them."
            )
        if not needed and self.checked < 50:
            advice.append("These figures are rough. More photos picked at random will firm them.")
        return advice

    @cached_property
    def _top(self) -> Ints:
        return np.asarray(self.probabilities.argmax(axis=1))

    @cached_property
    def _right(self) -> Bools:
        return np.asarray(self._top == self.labels)

    @cached_property
    def _top_passes(self) -> Bools:
        return passes(self.p_values[np.arange(self.checked), self._top], self.alpha)

    @cached_property
    def _sizes(self) -> Ints:
        return np.asarray(passes(self.p_values, self.alpha).sum(axis=1) + ~self._top_passes)

    @cached_property
    def _alone(self) -> Bools:
        single = (self._sizes == 1) & self._top_passes & (len(self.photos) > 1)
        return np.asarray(single & ~self.novel & (not self.support.set_aside))

    def _headline(self) -> list[str]:
        if not self.checked:
            return ["No photo was picked at random, so nothing can be checked yet."]
        lines = [
            f"Checked on {counted(self.checked, 'photo')}, each left out in turn (95% intervals).",
            f"Top label right: {self.accuracy}",
            f"Mean set size for {coverage_target(self.alpha)}: {self.set_size:.2f}",
            f"Single answers: {self.alone}",
        ]
        return lines + [f"Wrong among those: {self.wrong_when_alone}"] * bool(self._alone.any())

    def _rows(self) -> list[tuple[str, int, str, str, str]]:
        return [
            (
                label,
                c.photos,
                str(c.accuracy) if c.checked else "unchecked",
                f"{c.set_size:.1f}" if c.checked else "unknown",
                ", ".join(f"{other} ({count})" for other, count in c.confused_with.items()),
            )
            for label, c in self.by_class.items()
        ]

    def __repr__(self) -> str:
        classes = [
            f"  {label}: {counted(photos, 'photo')}, right {right}, set size {size}"
            + (f", taken for {rivals}" if rivals else "")
            for label, photos, right, size, rivals in self._rows()
        ]
        return "\n".join([*self._headline(), *classes, *self.advice])

    def _repr_html_(self) -> str:
        title, *figures = self._headline()
        header = ["Class", "Photos", "Right", "Set size", "Taken for"]
        return html_table(title, header, self._rows(), [" · ".join(figures), *self.advice])


def _among_the_others(own: Floats, scores: Floats, peers: Bools) -> Floats:
    """The p-value of each photo's score among the own scores of its peers, but for itself."""
    stranger = p_values(own[peers], scores) * (peers.sum() + 1) - (peers & (own >= scores))
    return np.asarray(stranger / (peers.sum() + 1 - peers))


def _share(hits: Bools) -> Estimate:
    return share(int(hits.sum()), len(hits))


def _mean(sizes: Ints) -> float:
    return float(sizes.mean()) if len(sizes) else float("nan")
