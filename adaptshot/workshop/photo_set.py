"""Photos as bare features, from which the learner's own fit is made again and again."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from adaptshot.arrays import Features, Floats, Ints
from adaptshot.encoder import Encoder
from adaptshot.examples import Collection, Example, KeptPhoto
from adaptshot.learner import answering, conditions
from adaptshot.learner.fit import Fit
from adaptshot.learner.temperature import softmax
from adaptshot.photos.align import SIDE
from adaptshot.workshop.data import Data, Judged, Labelled

_NO_PIXELS = bytes(SIDE * SIDE * 3)


class PhotoSet(Data):
    """`features` (rows, d), and each row's brightness and sharpness in `looks` (rows, 2)."""

    noun, teaches = "photo", True

    def __init__(
        self,
        name: str,
        classes: list[str],
        labels: Ints,
        forms: dict[str, Ints],
        *,
        features: Features,
        looks: Floats,
        encoder: Encoder,
    ) -> None:
        super().__init__(name, classes, labels, forms)
        self.features, self.looks, self.encoder = features, looks, encoder
        self._photo = cache(self._make_photo)

    def shuffled(self, rng: np.random.Generator) -> Ints:
        """One photo of each class, so that every class is taught, and then the rest at random."""
        order = rng.permutation(len(self))
        first = np.unique(self.labels[order], return_index=True)[1]
        return np.append(order[first], rng.permutation(np.delete(order, first)))

    def probabilities(self, taught: Ints, asked: Ints) -> Floats:
        fit = self._fit(self.labelled(taught))
        chances = softmax(fit.whole.outputs(self.features[asked]), fit.temperature)
        return self._in_columns(fit, chances)[:, :-1]

    def p_values(self, known: Labelled, asked: Ints, *, per_class: bool) -> Floats:
        """The learner's own (q, C), for which every labelled photo both teaches and calibrates."""
        fit = self._fit(known)
        evidence = fit.judge(self.features[asked], per_class=per_class)
        return self._in_columns(fit, evidence.p_values)[:, :-1]

    def judge(self, known: Labelled, asked: Ints, *, per_class: bool) -> Judged:
        fit, features, looks = self._fit(known), self.features[asked], self.looks[asked]
        answers = answering.answer(fit, features, [""] * len(asked), 0.1, per_class)
        p_values = np.array([[each.p_values[y] for y in fit.classes] for each in answers])
        retake = (looks < conditions.retake_limits(fit)).any(axis=1)
        return Judged(
            self._in_columns(fit, p_values),
            np.logical_or(retake, [each.ood_flag for each in answers]),
            np.column_stack(
                [fit.left_out(fit.checkable)[1], -self.looks[known.rows[fit.checkable]]]
            ),
            np.column_stack([fit.tested.ridge.project(features)[1], -looks]),
        )

    def _fit(self, known: Labelled) -> Fit:
        seen: dict[int, int] = {}
        examples = []
        for row, label in zip(known.rows.tolist(), known.labels.tolist(), strict=True):
            seen[row] = seen.get(row, 0) + 1
            examples.append(Example(self._photo(row, seen[row]), str(label)))
        return Fit(_AsGiven(examples, known.groups.tolist()), self.encoder, None)

    def _in_columns(self, fit: Fit, table: Floats) -> Floats:
        """With a column for every class and for another crop. One that was not taught gets 0."""
        wide = np.zeros((len(table), len(self.classes) + 1))
        wide[:, list(map(int, fit.classes))] = table
        return wide

    def _make_photo(self, row: int, copy: int) -> KeptPhoto:
        brightness, sharpness = self.looks[row].tolist()
        return KeptPhoto(
            id=f"{row}.{copy}",
            features=self.features[row : row + 1],
            brightness=brightness,
            sharpness=sharpness,
            fingerprint=_NO_PIXELS,
            encoder=self.encoder.identity,
            working_copy=b"",
            name="",
            folder="",
            file_size=0,
            taken="",
        )


class _AsGiven(Collection):
    """Looks for no repeats, so that an experiment can show what they do when nobody notices."""

    def __init__(self, examples: Sequence[Example], groups: Sequence[int]) -> None:
        super().__init__()
        self.taught, self.groups = list(examples), list(groups)
