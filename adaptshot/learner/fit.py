"""A collection of examples, fitted: outputs, probabilities and full conformal p-values."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adaptshot.arrays import Floats, Ints
from adaptshot.conformal import p_values
from adaptshot.encoder import Encoder
from adaptshot.examples import Collection
from adaptshot.learner.habits import calibration_weights
from adaptshot.learner.left_out import LeftOut, joined_margins, margins
from adaptshot.learner.ridge import Ridge, kernel
from adaptshot.learner.temperature import fit_temperature, softmax

_TIE = 1e-9  # scores this close differ only by rounding, and a tie keeps the label
_FEW_EXAMPLES = 128  # past this, extra views of a photo cost more than they give


class Evidence(NamedTuple):
    """About q queries. Nothing here depends on α."""

    probabilities: Floats  # (q, classes)
    p_values: Floats  # (q, classes)
    variance: Floats  # (q,), larger for a photo unlike the examples
    novelty_p: Floats  # (q,)


class Fit:
    """Never changed once built, so any number of threads can ask it."""

    def __init__(
        self, examples: Collection, encoder: Encoder, earlier: "Fit | None" = None
    ) -> None:
        taught = examples.taught
        self.examples = examples
        self.classes = examples.classes
        number = {label: index for index, label in enumerate(self.classes)}
        self.labels = np.array([number[example.label] for example in taught])
        self.groups = np.array(examples.groups)
        self.weights = calibration_weights(examples, encoder)

        views = min(len(e.photo.features) for e in taught) if len(taught) <= _FEW_EXAMPLES else 1
        owner = {(e.photo.id, view): i for view in range(views) for i, e in enumerate(taught)}
        rows: dict[Hashable, NDArray[np.int16]]
        rows = {key: taught[i].photo.features[key[1]] for key, i in owner.items()}
        self.ridge = Ridge.of(rows, earlier=earlier.ridge if earlier else None)
        row = {key: index for index, key in enumerate(self.ridge.keys)}
        self._rows = np.array([row[example.photo.id, 0] for example in taught])
        owners = np.empty(len(row), int)
        owners[[row[key] for key in owner]] = list(owner.values())
        self._targets = np.eye(len(self.classes))[self.labels[owners]]
        self._left_out = LeftOut(self.ridge.inverse, self._targets, self.groups[owners])

        self.left_out_outputs = self._left_out.outputs[self._rows]
        self.left_out_variances = self._left_out.variances[self._rows]
        self.calibrating = np.flatnonzero(self.weights)
        self.class_weights = np.bincount(self.labels, self.weights)
        # Left out, the only leaf of a class is always wrong, which says nothing of new photos.
        leaves = np.bincount(
            [label for label, _ in set(zip(self.labels.tolist(), examples.groups, strict=True))]
        )
        self.leaves = leaves
        telling = np.flatnonzero(self.weights * (leaves[self.labels] > 1))
        self.temperature = fit_temperature(
            self.left_out_outputs[telling],
            self.labels[telling],
            self.weights[telling],
            encoder.temperature,
        )

    @property
    def independent(self) -> Ints:
        """One calibrating example of each group."""
        return np.array(list({self.groups[i]: i for i in self.calibrating}.values()), dtype=int)

    def likeness(self, features: NDArray[np.int16]) -> Floats:
        """The kernel between features (d,) and each taught example."""
        return kernel(features.astype(np.float32), self.ridge.features)[self._rows]

    def outputs(self, features: NDArray[np.generic]) -> Floats:
        """Ridge outputs (q, classes) for features (q, d)."""
        return self.ridge.project(features.astype(np.float32))[0] @ self._targets

    def judge(self, features: NDArray[np.generic], *, per_class: bool = False) -> Evidence:
        """Rank each query (q, d), under each label, among the calibrating examples."""
        v, variance = self.ridge.project(features.astype(np.float32))
        outputs, others, pull, variances = self._left_out.joined(v, variance)
        rows, labels = self._rows[self.calibrating], self.labels[self.calibrating]
        weights = self.weights[self.calibrating]
        scores = joined_margins(others[:, rows], pull[:, rows], labels).transpose(1, 0, 2)
        own = margins(outputs) - _TIE
        if per_class:
            by_class = [
                p_values(scores[labels == y, :, y], own[:, y], weights=weights[labels == y])
                for y in range(len(self.classes))
            ]
            p = np.stack(by_class, axis=1)
        else:
            p = p_values(scores.reshape(len(rows), own.size), own.ravel(), weights=weights)
        novelty_p = p_values(variances[:, rows].T, variance - _TIE, weights=weights)
        return Evidence(
            softmax(outputs, self.temperature), p.reshape(own.shape), variance, novelty_p
        )
