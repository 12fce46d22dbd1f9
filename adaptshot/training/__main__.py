"""Build the untrained encoder: python -m adaptshot.training PHOTOS OUTPUT."""

import sys
from pathlib import Path

import numpy as np
import onnx
import torch
from PIL import Image

from adaptshot.training.graph import Graph, add_network
from adaptshot.training.network import BLOCKS, activations, hub_weights

SIZE = 224
TAPS = [f"{block.name}.filter" for block in BLOCKS[3:]] + ["last"]


def centre_weights(side: int) -> torch.Tensor:
    line = torch.exp(-(((torch.arange(side) + 0.5) * 2 / side - 1) ** 2) / (2 * 0.6**2))
    return torch.outer(line, line) / line.mean() ** 2


def main(folder: str, output: str) -> None:
    weights = hub_weights()
    photos = [
        np.asarray(Image.open(path).convert("RGB").resize((SIZE, SIZE), Image.Resampling.BILINEAR))
        for path in sorted(Path(folder).rglob("*.jpg"))[::10]
    ]
    maps = activations(weights, torch.from_numpy(np.stack(photos)))
    graph = Graph(weights)
    values = add_network(graph)
    parts, length = [], 0
    for tap in TAPS:
        centre = centre_weights(maps[tap].shape[-1])
        mean = (maps[tap] * centre).mean((2, 3), keepdim=True)
        variance = (maps[tap] ** 2 * centre).mean((2, 3), keepdim=True) - mean**2
        spread = (variance.relu() + 1e-6).sqrt()
        weighted = graph.add("Mul", values[tap], graph.constant(centre.numpy()))
        first = graph.add("GlobalAveragePool", weighted)
        second = graph.add("GlobalAveragePool", graph.add("Mul", weighted, values[tap]))
        second = graph.relu(graph.add("Sub", second, graph.add("Mul", first, first)))
        second = graph.add("Sqrt", graph.add("Add", second, graph.constant(1e-6)))
        for x, seen in ((first, mean), (second, spread)):
            seen = (seen.sign() * seen.abs().sqrt()).flatten(1)
            x = graph.add("Flatten", x)
            x = graph.add("Mul", graph.add("Sign", x), graph.add("Sqrt", graph.add("Abs", x)))
            x = graph.add("Sub", x, graph.constant(seen.mean(0).numpy()))
            x = graph.add("Div", x, graph.constant(seen.std(0).numpy() + 1e-3))
            parts.append(graph.add("LpNormalization", x))
            length += seen.shape[1]
    features = graph.add("LpNormalization", graph.add("Concat", *parts, axis=1))
    model = graph.model(features, size=SIZE, length=length)
    onnx.helper.set_model_props(model, {"temperature": "0.12"})
    onnx.save(model, output)


if __name__ == "__main__":
    main(*sys.argv[1:])
