"""From a fit's numbers to `Prediction`s."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from adaptshot.arrays import Features
from adaptshot.errors import PhotoError
from adaptshot.examples import Chosen, KeptPhoto
from adaptshot.learner.fit import Fit, is_novel
from adaptshot.learner.habits import SURE_LEAD
from adaptshot.learner.left_out import margins
from adaptshot.learner.prediction import Prediction, Support

_LEAVES_AT_ONCE = 8


def support_of(fit: Fit, per_class: bool) -> Support:
    calibrating = dict(zip(fit.classes, fit.class_weights, strict=True))
    return Support(calibrating, per_class, fit.wanted, fit.examples.set_aside)


def answer(
    fit: Fit, features: Features, names: Sequence[str], alpha: float, per_class: bool
) -> list[Prediction]:
    """One prediction for each row of features (q, d)."""
    evidence = fit.judge(features, per_class=per_class)
    support = support_of(fit, per_class)
    novel = is_novel(evidence.novelty_p, sum(fit.class_weights))
    results = []
    rows = zip(evidence.probabilities.tolist(), evidence.p_values.tolist(), strict=True)
    for (chances, p), unlike, name in zip(rows, novel.tolist(), names, strict=True):
        order = sorted(range(len(p)), key=chances.__getitem__, reverse=True)
        probabilities = {fit.classes[y]: round(chances[y], 8) for y in order}
        ranks = {fit.classes[y]: p[y] for y in order}
        results.append(Prediction(probabilities, ranks, unlike, alpha, support, name))
    return results


def answer_plant(fit: Fit, leaves: Features, alpha: float, per_class: bool) -> Prediction:
    """The answer for the mean of the leaves (n, d), ranked as if it were one leaf.

    That is exact when the leaves are all alike, and cautious when each adds something new.
    """
    mean = leaves.mean(axis=0, keepdims=True).round().astype(np.int16)
    (plant,) = answer(fit, mean, [""], alpha, per_class)
    batches = np.array_split(leaves, range(_LEAVES_AT_ONCE, len(leaves), _LEAVES_AT_ONCE))
    each = [r for some in batches for r in answer(fit, some, [""] * len(some), alpha, per_class)]
    ranks = dict(plant.p_values)
    for leaf in each:
        if plant.prediction not in leaf.conformal_set:  # healthy leaves must not outvote a sick one
            ranks |= {y: max(ranks[y], leaf.p_values[y]) for y in leaf.conformal_set}
    novel = sum(leaf.ood_flag for leaf in each)
    return replace(plant, p_values=ranks, ood_flag=2 * novel >= len(each), odd_leaf=novel > 0)


def answer_batch(
    fit: Fit, batch: Sequence[tuple[str, Features | PhotoError]], alpha: float, per_class: bool
) -> list[Prediction]:
    """One prediction for each (name, features), with a photo that failed in its own place."""
    names = [name for name, row in batch if not isinstance(row, PhotoError)]
    rows = np.array([row for _, row in batch if not isinstance(row, PhotoError)])
    answers = iter(answer(fit, rows, names, alpha, per_class) if names else ())
    return [
        Prediction({}, {}, False, alpha, Support(), name, str(row))
        if isinstance(row, PhotoError)
        else next(answers)
        for name, row in batch
    ]


def infer_chosen(
    fit: Fit | None, photo: KeptPhoto, label: str, alpha: float, per_class: bool
) -> Chosen:
    """How a photo was probably chosen, going by what the learner would have said of it."""
    if fit is None or label not in fit.classes:
        return Chosen.RANDOM
    support = support_of(fit, per_class)
    # The learner has no answer to react to yet, and is asking for random photos.
    if label in support.wanted(alpha) if per_class else support.more_needed(alpha):
        return Chosen.RANDOM
    (scores,) = margins(fit.whole.outputs(photo.features[:1]))
    if -scores.min() < SURE_LEAD:
        return Chosen.SUGGESTED
    return Chosen.CONFIRMED if fit.classes[scores.argmin()] == label else Chosen.CORRECTED
