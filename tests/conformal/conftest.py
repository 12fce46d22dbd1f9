import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def draw(rng):
    """Probabilities of a calibrated model, and true labels. `decimals` makes scores tie."""

    def rows(count, classes=4, decimals=None):
        probabilities = rng.dirichlet(np.full(classes, 0.6), count)
        labels = (probabilities.cumsum(axis=1) > rng.random((count, 1))).argmax(axis=1)
        return probabilities if decimals is None else probabilities.round(decimals), labels

    return rows


@pytest.fixture
def field(rng):
    """Rows of three classes in a given mix, from a model that finds class 0 hard."""

    def rows(count, mix):
        labels = rng.choice(3, count, p=mix)
        logits = rng.normal(size=(count, 3))
        logits[np.arange(count), labels] += np.array([0.5, 3, 3])[labels]
        return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True), labels

    return rows
