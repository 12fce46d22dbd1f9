import numpy as np
import pytest


@pytest.fixture
def model():
    """`(probabilities, labels)` of an honest model whose classes are far from equally common."""

    def output(rows=1500, classes=4, seed=0):
        rng = np.random.default_rng(seed)
        probabilities = rng.dirichlet(1 / np.arange(1, classes + 1), rows)
        drawn = (probabilities.cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1)
        return probabilities, np.minimum(drawn, classes - 1)

    return output
