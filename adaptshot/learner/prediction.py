"""One answer, and what it lets a person do."""

import math
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from adaptshot.conformal import check_alpha, labels_needed, passes
from adaptshot.learner.display import Bar, counted, html_table


class Verdict(StrEnum):
    SINGLE = "single"  # the top label alone passes the test
    SEVERAL = "several"
    CHECK = "check"  # one label, but it fails the test, or something else casts doubt on it
    TOO_FEW = "too few"  # no label can be ruled out yet
    NOVEL = "novel"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Support:
    """How many labelled leaves stand behind an answer."""

    calibrating: dict[str, float] = field(default_factory=dict)  # by class
    per_class: bool = False
    thin: dict[str, int] = field(default_factory=dict)  # photos wanted to catch up with the rest
    set_aside: list[str] = field(default_factory=list)  # labelled, but left out of every answer

    def more_needed(self, alpha: float) -> int:
        if self.per_class:
            return sum(self.wanted(alpha).values())
        return _short_by(sum(self.calibrating.values()), alpha)

    def wanted(self, alpha: float) -> dict[str, int]:
        if not self.per_class:
            return dict(self.thin)
        short = {label: _short_by(have, alpha) for label, have in self.calibrating.items()}
        return {label: count for label, count in short.items() if count}


def _short_by(have: float, alpha: float) -> int:
    return max(0, math.ceil(labels_needed(alpha) - have - 1e-9))


@dataclass(frozen=True, repr=False)
class Prediction:
    """What a learner says of one photo. Act on `prediction` alone only if no flag is set."""

    probabilities: dict[str, float]  # most probable first
    p_values: dict[str, float]
    ood_flag: bool
    alpha: float
    support: Support
    name: str = field(default="", compare=False)
    error: str | None = None  # why a photo in a batch could not be read
    odd_leaf: bool = False  # one of a plant's leaves is unlike anything taught

    @property
    def prediction(self) -> str | None:
        """The top label, or None if the photo could not be read."""
        return next(iter(self.probabilities), None)

    @property
    def calibrated_confidence(self) -> float:
        """The probability of the top label, supposing that the photo is of a taught class."""
        return next(iter(self.probabilities.values()), 0.0)

    @property
    def conformal_set(self) -> list[str]:
        """The top label and all that cannot be ruled out, most plausible first."""
        return [label for label in self.probabilities if label in (self.prediction, *self._passing)]

    @property
    def uncertainty_flag(self) -> bool:
        return self.verdict is not Verdict.SINGLE

    @property
    def more_needed(self) -> int:
        """Photos to label, picked at random, before every class can be ruled out."""
        return 0 if self.error else self.support.more_needed(self.alpha)

    @property
    def thin_classes(self) -> dict[str, int]:
        """The classes that lack photos, and how many more each wants."""
        return self.support.wanted(self.alpha)

    @cached_property
    def verdict(self) -> Verdict:
        if self.error:
            return Verdict.UNREADABLE
        if len(self.p_values) < 2 or (
            self.more_needed and len(self._passing) == len(self.p_values)
        ):
            return Verdict.TOO_FEW
        if self.ood_flag:
            return Verdict.NOVEL
        if len(self.conformal_set) > 1:
            return Verdict.SEVERAL
        doubted = not self._passing or self.odd_leaf or self.support.set_aside
        return Verdict.CHECK if doubted else Verdict.SINGLE

    @property
    def message(self) -> str:
        """The verdict in plain words."""
        if self.error:
            return self.error
        if len(self.p_values) < 2:
            return f"Cannot tell yet: only {self.prediction} is taught. Teach another class too."
        *first, last = self.conformal_set
        more = f"{counted(self.more_needed, 'more photo')} at random, each of another plant"
        words = {
            Verdict.SINGLE: f"{last}, of the {len(self.p_values)} classes taught.",
            Verdict.SEVERAL: f"{', '.join(first)} or {last}: take another photo, or ask an expert.",
            Verdict.CHECK: f"Probably {last}, but check it.",
            Verdict.TOO_FEW: f"Cannot tell yet: it could be any class. Label {more}.",
            Verdict.NOVEL: "Unlike anything taught: take another photo, or ask an expert.",
        }[self.verdict]
        if self.support.set_aside:
            missing = " and ".join(self.support.set_aside)
            words += f" Not taught, since their photos also have other labels: {missing}."
        wanted = ", ".join(f"{count} of {label}" for label, count in self.thin_classes.items())
        return f"{words} More photos are wanted: {wanted}." if wanted else words

    def at(self, alpha: float) -> "Prediction":
        """The answer for the same photo at another level."""
        return replace(self, alpha=check_alpha(alpha))

    @cached_property
    def _passing(self) -> list[str]:
        kept = passes(np.array(list(self.p_values.values())), self.alpha)
        return [label for label, keep in zip(self.p_values, kept, strict=True) if keep]

    def __repr__(self) -> str:
        return f"{self.name}: {self.message}" if self.name and not self.error else self.message

    def _repr_html_(self) -> str:
        kept = self.conformal_set
        rows = [
            (label, "✓ possible" if label in kept else "✗ ruled out", Bar(chance))
            for label, chance in self.probabilities.items()
        ]
        # Among taught classes only, so they would mislead for a photo of something else.
        shown = [] if self.verdict is Verdict.NOVEL else rows[: max(8, len(kept))]
        return html_table(repr(self), ["Class", "In the set", "Probability"], shown)
