"""A ridge fitted to some examples, with one row for each view of each photo."""

from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np

from adaptshot.arrays import Features, Floats, Ints
from adaptshot.examples import KeptPhoto
from adaptshot.learner.left_out import LeftOut
from adaptshot.learner.ridge import Ridge

_FEW_PHOTOS = 128  # past this, extra views cost more than they give


class Regression:
    def __init__(
        self, photos: Sequence[KeptPhoto], targets: Floats, groups: Ints, earlier: Ridge | None
    ) -> None:
        """One-hot `targets` (n, classes) and `groups` (n,) go with the photos."""
        views = min(len(photo.features) for photo in photos) if len(photos) <= _FEW_PHOTOS else 1
        rows: dict[Hashable, Features] = {
            (photo, view): photo.features[view] for view in range(views) for photo in photos
        }
        self.ridge = Ridge.of(rows, earlier=earlier)
        place = {key: index for index, key in enumerate(self.ridge.keys)}
        places = np.array([place[key] for key in rows])
        owners = np.argsort(places) % len(photos)
        self.rows = places[: len(photos)]  # where each photo's own view is
        self._targets, self._groups = targets[owners], groups[owners]

    @cached_property
    def left_out(self) -> LeftOut:
        return LeftOut(self.ridge.inverse, self._targets, self._groups)

    @property
    def left_out_outputs(self) -> Floats:
        return np.asarray(self.left_out.outputs[self.rows])

    def outputs(self, queries: Features) -> Floats:
        """(q, classes) for queries (q, d)."""
        return self.ridge.kernel(queries) @ self._weights

    @cached_property
    def _weights(self) -> Floats:
        return self.ridge.inverse @ self._targets
