"""From a fit's numbers to `Prediction`s."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from adaptshot.arrays import Features
from adaptshot.conformal import passes
from adaptshot.examples import Chosen, KeptPhoto
from adaptshot.learner.fit import Fit
from adaptshot.learner.habits import SURE_LEAD
from adaptshot.learner.left_out import margins
from adaptshot.learner.prediction import Prediction, Support, Verdict

_NOVEL = 0.05


def support_of(fit: Fit, per_class: bool) -> Support:
    calibrating = dict(zip(fit.classes, fit.class_weights.round(9).tolist(), strict=True))
    return Support(calibrating, per_class, {fit.classes[y]: n for y, n in fit.thin.items()})


def answer(
    fit: Fit, features: Features, names: Sequence[str], alpha: float, per_class: bool
) -> list[Prediction]:
    """One prediction for each row of features (q, d)."""
    evidence = fit.judge(features, per_class=per_class)
    support = support_of(fit, per_class)
    # With under 19 examples no rank reaches 5%, so the strangest rank has to do.
    strangest = 1 / (fit.class_weights.sum() + 1)
    novel = ~passes(evidence.novelty_p, max(_NOVEL, strangest)) & (strangest < 1)
    results = []
    rows = zip(evidence.probabilities.tolist(), evidence.p_values.tolist(), strict=True)
    for (chances, p), is_novel, name in zip(rows, novel.tolist(), names, strict=True):
        order = sorted(range(len(p)), key=chances.__getitem__, reverse=True)
        probabilities = {fit.classes[y]: round(chances[y], 8) for y in order}
        ranks = {fit.classes[y]: p[y] for y in order}
        results.append(Prediction(probabilities, ranks, is_novel, alpha, support, name))
    return results


def answer_plant(fit: Fit, leaves: Features, alpha: float, per_class: bool) -> Prediction:
    """The answer for the mean of the leaves (n, d), ranked as if it were one leaf.

    That is exact when the leaves are all alike, and cautious when each adds something new.
    """
    features = np.vstack([leaves.mean(axis=0).round().astype(np.int16), leaves])
    plant, *each = answer(fit, features, [""] * len(features), alpha, per_class)
    ranks = dict(plant.p_values)
    for leaf in each:  # healthy leaves must not outvote a leaf that is clearly sick
        if leaf.verdict is Verdict.SINGLE and leaf.prediction:
            ranks[leaf.prediction] = max(ranks[leaf.prediction], leaf.p_values[leaf.prediction])
    novel = 2 * sum(leaf.ood_flag for leaf in each) >= len(each)
    return replace(plant, p_values=ranks, ood_flag=novel)


def unreadable(name: str, error: str, alpha: float) -> Prediction:
    return Prediction({}, {}, False, alpha, Support(), name, error)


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
