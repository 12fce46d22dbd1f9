"""Split conformal prediction: calibrate on labelled rows that the model was not trained on."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from adaptshot.arrays import Bools, Floats, Ints
from adaptshot.conformal.checks import as_numbers, check_count
from adaptshot.conformal.classes import Classes, labelled, rows_by_group
from adaptshot.conformal.ranks import Ranking, check_alpha, exceeds
from adaptshot.conformal.scores import Seed, aps, lac, margin, raps
from adaptshot.errors import InputError

_SCORES: dict[str, Callable[[ArrayLike, Seed], ArrayLike]] = {
    "lac": lambda table, _: lac(table),
    "aps": lambda table, seed: aps(table, seed=seed),
    "raps": lambda table, seed: raps(table, seed=seed),
    "margin": lambda table, _: margin(table),
    "precomputed": lambda table, _: table,
}
_Rows: TypeAlias = Ints | slice


class SplitConformal:
    """Sets that hold the true label at least 1 − α of the time, for the output of any model.

    `score` is "lac", "aps", "raps", "margin", "precomputed" (you pass scores, larger is stranger)
    or a function from (n, C) outputs to (n, C) scores. `classes` names the columns. `per_class`
    makes the guarantee hold within every class. A `seed` randomises APS and RAPS and splits ties,
    which makes coverage exactly 1 − α; the same call still gives the same answer.

    `class_mix` is each class's share of the new rows, when that differs from the calibration rows.
    `calibration_mix` is the mix that those were drawn from; by default it is counted.
    """

    def __init__(
        self,
        score: str | Callable[[Floats], ArrayLike] = "lac",
        *,
        classes: Iterable[Any] | None = None,
        per_class: bool = False,
        class_mix: Mapping[Any, float] | None = None,
        calibration_mix: Mapping[Any, float] | None = None,
        seed: int | None = None,
    ) -> None:
        if not callable(score) and (not isinstance(score, str) or score not in _SCORES):
            raise InputError(f"score is {score!r}. Use one of {list(_SCORES)}, or a function.")
        if per_class and class_mix is not None:
            raise InputError("per_class=True holds for every class mix, so leave class_mix out.")
        if class_mix is None and calibration_mix is not None:
            raise InputError("calibration_mix only has a meaning beside class_mix. Give both.")
        self._score, self._names, self._per_class = score, classes, per_class
        self._class_mix, self._calibration_mix = class_mix, calibration_mix
        self._seed = None if seed is None else check_count(seed, "seed")
        # For each group (None without groups), the ranking that each column is judged by.
        self._rankings: dict[Any, list[Ranking]] = {}

    def calibrate(
        self, outputs: ArrayLike, labels: Iterable[Any], *, groups: Iterable[Any] | None = None
    ) -> Self:
        """Learn the scores of `outputs` (n, C) at their true `labels` (n,), in place of any before.

        With `groups` (n,), such as the farm or the phone, the guarantee holds within each group.
        """
        scores, _ = self._scored(outputs, stage=0)
        classes, columns = labelled(scores, "outputs", labels, self._names, outputs)
        if not len(scores):
            raise InputError("There are no calibration rows. Give at least one.")
        if groups is not None and self._class_mix is not None:
            raise InputError("class_mix cannot be used with groups. Use per_class=True instead.")
        own = self._class_weights(classes, columns)
        true = scores[np.arange(len(scores)), columns]
        self._rankings = {
            group: self._rank(true[rows], columns[rows], own)
            for group, rows in _split(groups, scores).items()
        }
        self._classes, self._own = classes, own
        self.classes_: list[Any] = classes.names
        self.scores_: Floats = true
        return self

    def p_values(self, outputs: ArrayLike, *, groups: Iterable[Any] | None = None) -> Floats:
        """The p-value (m, C) of each label for each row. The set at α is where `p > α`."""
        scores, draws = self._new(outputs)
        p = np.empty(scores.shape)
        for rows, rankings in self._by_group(groups, scores):
            p[rows] = self._p_values(rankings, scores[rows], None if draws is None else draws[rows])
        return p

    def predict_set(
        self,
        outputs: ArrayLike,
        alpha: float | Mapping[Any, float] = 0.1,
        *,
        groups: Iterable[Any] | None = None,
        keep_top: bool = False,
    ) -> Bools:
        """Which labels (m, C) are in each row's set.

        With `per_class`, `alpha` may be a dict that gives each class its own rate of misses.
        `keep_top` adds the least strange label, so that no set is empty.
        """
        scores, draws = self._new(outputs)
        levels = self._levels(alpha)
        sets = np.empty(scores.shape, dtype=bool)
        for rows, rankings in self._by_group(groups, scores):
            block = scores[rows]
            inside = block <= self._thresholds(rankings, levels)
            if draws is not None:
                # The draws decide only the few scores at the threshold.
                edge = inside & (block >= self._thresholds(rankings, levels, surely=True))
                unsure = np.unique(np.flatnonzero(edge) // len(levels))
                p = self._p_values(rankings, block[unsure], draws[rows][unsure])
                inside[unsure] = exceeds(p, levels)
            sets[rows] = inside
        if keep_top:
            sets[np.arange(len(sets)), scores.argmin(axis=1)] = True
        return sets

    def _p_values(self, rankings: list[Ranking], scores: Floats, draws: Floats | None) -> Floats:
        columns = zip(rankings, scores.T, self._own.tolist(), strict=True)
        return np.column_stack([each.p_values(new, own, draws) for each, new, own in columns])

    def _thresholds(
        self, rankings: list[Ranking], levels: Floats, *, surely: bool = False
    ) -> Floats:
        cells = list(zip(rankings, levels.tolist(), self._own.tolist(), strict=True))
        found = {cell: cell[0].threshold(*cell[1:], surely=surely) for cell in set(cells)}
        return np.array([found[cell] for cell in cells])

    def _new(self, outputs: ArrayLike) -> tuple[Floats, Floats | None]:
        if not self._rankings:
            raise InputError("Nothing is calibrated yet. Call calibrate(outputs, labels) first.")
        scores, draws = self._scored(outputs, stage=1)
        self._classes.check_columns(scores, outputs)
        return scores, draws

    def _scored(self, outputs: ArrayLike, *, stage: int) -> tuple[Floats, Floats | None]:
        """Scores (n, C), and one uniform draw for each row when there is a seed."""
        table = as_numbers(outputs, "outputs", 2)
        generator = None
        if self._seed is not None:
            # Seeding by content too gives rows that arrive one call at a time their own draws.
            content = zlib.crc32(np.ascontiguousarray(table).data)
            generator = np.random.default_rng([self._seed, stage, content])
        if callable(self._score):
            scores = as_numbers(self._score(table), "The score function's result", 2)
            if scores.shape != table.shape:
                raise InputError(
                    f"The score function turned shape {table.shape} into {scores.shape}. "
                    "It must return one score for each row and class."
                )
        else:
            scores = np.asarray(_SCORES[self._score](table, generator))
        return scores, None if generator is None else 1 - generator.random(len(table))

    def _rank(self, true: Floats, columns: Ints, own: Floats) -> list[Ranking]:
        if self._per_class:
            return [Ranking(true[columns == column]) for column in range(len(own))]
        return [Ranking(true, None if self._class_mix is None else own[columns])] * len(own)

    def _class_weights(self, classes: Classes, columns: Ints) -> Floats:
        """How much commoner each class is among the new rows than among the calibration rows."""
        if self._class_mix is None:
            return np.ones(len(classes.names))
        wanted = classes.spread(self._class_mix, "class_mix", None)
        counts = np.bincount(columns, minlength=len(wanted)).astype(float)
        mix = self._calibration_mix
        drawn = counts if mix is None else classes.spread(mix, "calibration_mix", None)
        if unseen := [classes.names[i] for i in np.flatnonzero((wanted > 0) & (drawn == 0))]:
            raise InputError(f"class_mix expects {unseen}, which calibration lacks. Label some.")
        if not wanted @ counts:
            raise InputError("No calibration row has a class that class_mix gives a share above 0.")
        return np.divide(wanted, drawn, out=np.zeros(len(wanted)), where=drawn > 0)

    def _levels(self, alpha: float | Mapping[Any, float]) -> Floats:
        if not isinstance(alpha, Mapping):
            return np.full(len(self._own), check_alpha(alpha))
        if not self._per_class:
            raise InputError("An alpha for each class needs SplitConformal(per_class=True).")
        checked = {label: check_alpha(level) for label, level in alpha.items()}
        return self._classes.spread(checked, "alpha", None)

    def _by_group(
        self, groups: Iterable[Any] | None, scores: Floats
    ) -> Iterator[tuple[_Rows, list[Ranking]]]:
        if (groups is None) != (None in self._rankings):
            raise InputError("Give groups= both when calibrating and when predicting, or never.")
        for group, rows in _split(groups, scores).items():
            if group not in self._rankings:
                raise InputError(
                    f"The group {group!r} has no calibration rows. Check its spelling, or "
                    "calibrate with some of its rows."
                )
            yield rows, self._rankings[group]


def _split(groups: Iterable[Any] | None, scores: Floats) -> Mapping[Any, _Rows]:
    if groups is None:
        return {None: slice(None)}
    return rows_by_group(groups, scores)
