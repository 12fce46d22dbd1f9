"""Maps to features: where in the photo to look, and how much each channel counts."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from adaptshot.training.network import Weights, activations


class Tap(NamedTuple):
    """A map of the network that is pooled."""

    name: str
    side: int
    channels: int


TAPS = (
    Tap("2.0", 15, 96),
    Tap("2.1", 15, 240),
    Tap("2.2", 15, 240),
    Tap("3.0", 15, 120),
    Tap("3.1", 15, 144),
    Tap("4.0", 6, 288),
    Tap("4.1", 6, 576),
    Tap("4.2", 6, 576),
    Tap("last", 6, 576),
)
# Each tap is averaged twice: where attention points, then over the middle of the photo.
PARTS = [tap.channels for tap in TAPS for _ in range(2)]
ROOT_SOFTENING = 0.02  # keeps the square root's slope finite at zero


def centre(side: int) -> Tensor:
    """Logarithms (cells,) of Gaussian weights, with σ at 0.6 of the half-width."""
    squares = ((torch.arange(side) + 0.5) * 2 / side - 1) ** 2
    return -(squares[:, None] + squares).flatten() / (2 * 0.6**2)


def untrained() -> Weights:
    """The weights that gradients change, at their start."""
    weights = {"gains": torch.zeros(sum(PARTS)), "shares": torch.zeros(len(PARTS))}
    for tap in TAPS:
        weights[f"{tap.name}.attention"] = torch.zeros(tap.channels)
        weights[f"{tap.name}.centring"] = torch.ones(1)
    return weights


def pooled(weights: Weights, maps: dict[str, Tensor]) -> Tensor:
    """Signed square roots (n, d) of each channel's two averages."""
    averages = []
    for name, side, channels in TAPS:
        interest = maps[name] @ weights[f"{name}.attention"] * (10 / channels**0.5)
        interest = interest + weights[f"{name}.centring"] * centre(side)
        where = torch.stack([interest, centre(side).expand_as(interest)], dim=1).softmax(2)
        averages.append((where @ maps[name]).flatten(1))
    joined = torch.cat(averages, dim=1)
    return joined / (joined.abs() + ROOT_SOFTENING).sqrt()


def balanced(weights: Weights, roots: Tensor) -> Tensor:
    """Centred and weighted (n, d), so that each part has a fixed length."""
    scaled = (roots - weights["mean"]) * weights["gains"].exp()
    parts = zip(torch.split(scaled, PARTS, dim=1), weights["shares"].exp(), strict=True)
    return torch.cat([functional.normalize(part) * share for part, share in parts], dim=1)


def features(weights: Weights, pixels: Tensor) -> Tensor:
    """Unit vectors for uint8 photos: the numbers worth keeping, less the nuisance directions."""
    kept = balanced(weights, pooled(weights, activations(weights, pixels)))[:, weights["kept"]]
    return functional.normalize(kept - kept @ weights["nuisance"].T @ weights["nuisance"])
