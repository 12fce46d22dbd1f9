"""Ridge outputs to probabilities."""

import numpy as np

from adaptshot.arrays import Floats, Ints

_STEPS = np.linspace(-1.5, 1.5, 31)  # logarithms of the temperature, relative to the default
_SPREAD = 0.35  # how far the fitted logarithm is expected to lie from the default
_ENOUGH = 400


def softmax(outputs: Floats, temperature: float | Floats) -> Floats:
    odds = np.exp((outputs - outputs.max(axis=-1, keepdims=True)) / temperature)
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def fit_temperature(outputs: Floats, labels: Ints, default: float) -> float:
    """The posterior mean for leave-one-out `outputs` (n, classes), with a prior at `default`.

    Without the prior it would collapse to zero whenever leave-one-out makes no mistake.
    """
    some = slice(None, None, 1 + len(labels) // _ENOUGH)
    outputs, labels = outputs[some], labels[some]
    chances = softmax(outputs, default * np.exp(_STEPS)[:, None, None])
    # The floor keeps one wrong label from deciding the temperature.
    fits = np.log(chances[:, np.arange(len(labels)), labels] + 1e-3).sum(axis=1)
    posterior = softmax(fits - 0.5 * (_STEPS / _SPREAD) ** 2, 1.0)
    return float(default * np.exp(posterior @ _STEPS))
