"""People who label 60 photos, each in their own way, after a start of a few for each class.

A habit yields (example, how the Workbench would record it). `correct` is not told.
"""

import numpy as np
from field import answers, burst, covered, part, percent, resent, sizes

from adaptshot.project import Project

LABELS, FRESH_PER_CLASS, LOOKED_AT = 60, 10, 40
ALPHAS = (0.1, 0.2)


def at_random(field, learner, pool, draw):
    return ((example, "random") for example in pool)


def class_by_class(field, learner, pool, draw):
    each = LABELS // len(learner.classes)
    for label, have in learner.examples.counts.items():
        yield from [(e, "random") for e in pool if e.label == label][: each - have]


def most_uncertain(field, learner, pool, draw):
    while pool:
        some = draw.sample(pool, min(LOOKED_AT, len(pool)))
        doubtful = some[np.argmin([r.calibrated_confidence for r in answers(learner, some)])]
        pool.remove(doubtful)
        yield doubtful, "suggested"


def as_suggested(field, learner, pool, draw):
    while pool:
        some = draw.sample(pool, min(LOOKED_AT, len(pool)))
        for pick in learner.suggest([example.photo for example in some], 1):
            pool.remove(some[pick.index])
            yield some[pick.index], pick.chosen


def only_errors(field, learner, pool, draw):
    return ((e, None) for e in pool if learner.predict(e.photo).prediction != e.label)


def only_confident(field, learner, pool, draw):
    while pool:
        some = draw.sample(pool, min(LOOKED_AT, len(pool)))
        pairs = sorted(
            zip(answers(learner, some), some, strict=True),
            key=lambda p: -p[0].calibrated_confidence,
        )
        for result, example in pairs[:4]:
            pool.remove(example)
            if result.prediction == example.label:
                yield example, "confirmed"


def any_confident(field, learner, pool, draw):
    """Confirms each right guess of 70% or more, even while the learner cannot tell yet."""
    for example in pool:
        result = learner.predict(example.photo)
        if result.prediction == example.label and result.calibrated_confidence >= 0.7:
            yield example, "confirmed"


def with_repeats(field, learner, pool, draw):
    for example in pool:
        repeats = [example, field.altered(example, resent), field.altered(example, burst)]
        yield from ((shot, "random") for shot in [example, *draw.sample(repeats, 2)])


HABITS = [
    at_random,
    class_by_class,
    most_uncertain,
    as_suggested,
    only_errors,
    only_confident,
    with_repeats,
]


def measure(field, habit, *, workbench, episodes, start=3):
    """Coverage on fresh photos at each α, and the mean set size at the first."""
    results, truths = [], []
    for draw, classes in field.episodes(episodes):
        # Fresh photos are set aside first, so that they are not what a habit left over.
        fresh = part(classes, 0, FRESH_PER_CLASS)
        first = part(classes, FRESH_PER_CLASS, FRESH_PER_CLASS + start)
        pool = part(classes, FRESH_PER_CLASS + start, None)
        draw.shuffle(pool)
        project = Project(encoder=field.encoder)
        project.label_many([e.photo for e in first], [e.label for e in first], chosen="random")
        labelling = habit(field, project.learner, pool, draw)
        for _, (example, chosen) in zip(range(LABELS - len(first)), labelling, strict=False):
            if workbench:
                project.label(example.photo, example.label, chosen=chosen)
            else:
                project.learner.correct(example.photo, example.label)
        results += answers(project.learner, fresh)
        truths += fresh
    coverage = [percent(covered([r.at(alpha) for r in results], truths)) for alpha in ALPHAS]
    return *coverage, round(float(np.mean(sizes(results))), 2)
