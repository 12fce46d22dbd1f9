"""Weights to an ONNX file and back, in the forms that onnxruntime runs fastest."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from adaptshot.training.network import BLOCKS, SIZE, Weights
from adaptshot.training.pooling import PARTS, ROOT_SOFTENING, TAPS, centre

OPSET, IR_VERSION = 13, 8


def to_onnx(weights: Weights, notes: dict[str, str]) -> bytes:
    """An encoder file. It computes what `network` and `pooling` do, for one photo."""
    graph = _Graph(weights)
    model = graph.model(_features(graph, _pooled(graph, _activations(graph))))
    helper.set_model_props(model, notes)
    return bytes(model.SerializeToString())


def read_weights(path: Path) -> Weights:
    """All that further training starts from: every weight but the list of kept features."""
    stored = onnx.load_from_string(path.read_bytes()).graph.initializer
    return {
        tensor.name: torch.tensor(numpy_helper.to_array(tensor), dtype=torch.float32)
        for tensor in stored
        if tensor.data_type == TensorProto.FLOAT16
    }


class _Graph:
    """Collects nodes. Every method returns the name of the value that it added."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._stored: dict[str, TensorProto] = {}

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"v{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, value: ArrayLike, dtype: type[np.generic] = np.float32) -> str:
        name = f"c{len(self._stored)}"
        self._stored[name] = numpy_helper.from_array(np.asarray(value, dtype), name)
        return name

    def weight(self, name: str) -> str:
        """Stored as float16 under its own name, and widened once as the session opens."""
        self._stored[name] = numpy_helper.from_array(self.weights[name].half().numpy(), name)
        return self.add("Cast", name, to=TensorProto.FLOAT)

    def reshape(self, x: str, *shape: int) -> str:
        return self.add("Reshape", x, self.constant(shape, np.int64))

    def split(self, x: str, sizes: list[int]) -> list[str]:
        parts = [f"{x}.{index}" for index in range(len(sizes))]
        inputs = [x, self.constant(sizes, np.int64)]
        self._nodes.append(helper.make_node("Split", inputs, parts, axis=1))
        return parts

    def conv(self, x: str, layer: str, stride: int = 1, trim: int = 0) -> str:
        channels, inputs, _, width = self.weights[f"{layer}.weight"].shape
        return self.add(
            "Conv",
            x,
            self.weight(f"{layer}.weight"),
            self.weight(f"{layer}.bias"),
            strides=[stride] * 2,
            pads=[width // 2 - trim] * 4,
            group=channels if inputs == 1 else 1,
        )

    def spread(self, x: str, side: int) -> str:
        """One cell repeated over a map. Broadcasting would cost two changes of memory layout."""
        modes = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return self.add("Resize", x, "", self.constant([1, 1, side, side]), **modes)

    def hardsigmoid(self, x: str) -> str:
        return self.add("HardSigmoid", x, alpha=1 / 6, beta=0.5)

    def hardswish(self, x: str) -> str:
        return self.add("Mul", x, self.hardsigmoid(x))

    def relu(self, x: str) -> str:
        return self.add("Relu", x)

    def model(self, features: str) -> onnx.ModelProto:
        length = len(self.weights["kept"])
        graph = helper.make_graph(
            [*self._nodes, helper.make_node("Identity", [features], ["features"])],
            "encoder",
            [helper.make_tensor_value_info("photo", TensorProto.UINT8, [1, SIZE, SIZE, 3])],
            [helper.make_tensor_value_info("features", TensorProto.FLOAT, [1, length])],
            list(self._stored.values()),
        )
        opset = helper.make_opsetid("", OPSET)
        return helper.make_model(graph, opset_imports=[opset], ir_version=IR_VERSION)


def _activations(graph: _Graph) -> dict[str, str]:
    # Read as one channel with rows of R, G, B, R, G, B, the photo needs no transposing.
    rows = graph.add("Cast", graph.reshape("photo", 1, 1, SIZE, -1), to=TensorProto.FLOAT)
    stem = graph.add("Transpose", graph.weight("stem.weight"), perm=[0, 2, 3, 1])
    stem = graph.reshape(stem, -1, 1, 3, 9)
    x = graph.hardswish(graph.add("Conv", rows, stem, graph.weight("stem.bias"), strides=[2, 6]))
    maps = {}
    for block in BLOCKS:
        name, activate = block.name, graph.relu if block.relu else graph.hardswish
        y = x
        if f"{name}.expand.weight" in graph.weights:
            y = activate(graph.conv(x, f"{name}.expand"))
        y = maps[name] = activate(graph.conv(y, f"{name}.filter", block.stride, block.trim))
        if f"{name}.squeeze.weight" in graph.weights:
            summary = graph.relu(graph.conv(graph.add("GlobalAveragePool", y), f"{name}.squeeze"))
            gate = graph.hardsigmoid(graph.conv(summary, f"{name}.excite"))
            y = graph.add("Mul", y, graph.spread(gate, block.side))
        y = graph.conv(y, f"{name}.project")
        x = graph.add("Add", y, x) if block.residual else y
    maps["last"] = graph.hardswish(graph.conv(x, "last"))
    return maps


def _pooled(graph: _Graph, maps: dict[str, str]) -> str:
    averages = []
    for name, side, channels in TAPS:
        cells = graph.reshape(maps[name], channels, -1)
        attention = graph.reshape(graph.weight(f"{name}.attention"), 1, -1)
        middle = graph.constant(centre(side)[None].numpy())
        prior = graph.add("Mul", graph.weight(f"{name}.centring"), middle)
        interest = graph.add("Gemm", attention, cells, prior, alpha=10 / channels**0.5)
        # Two products with one row each are quicker than one with two rows.
        for where in (interest, middle):
            averages.append(graph.add("Gemm", graph.add("Softmax", where), cells, transB=1))
    joined = graph.add("Concat", *averages, axis=1)
    size = graph.add("Add", graph.add("Abs", joined), graph.constant(ROOT_SOFTENING))
    return graph.add("Div", joined, graph.add("Sqrt", size))


def _features(graph: _Graph, roots: str) -> str:
    centred = graph.add("Sub", roots, graph.weight("mean"))
    parts = graph.split(graph.add("Mul", centred, graph.add("Exp", graph.weight("gains"))), PARTS)
    joined = graph.add("Concat", *(graph.add("LpNormalization", part) for part in parts), axis=1)
    part_of = graph.constant(np.repeat(np.arange(len(PARTS)), PARTS), np.int32)
    shares = graph.add("Gather", graph.add("Exp", graph.weight("shares")), part_of)
    places = graph.constant(graph.weights["kept"][None].numpy(), np.int32)
    kept = graph.add("GatherElements", graph.add("Mul", joined, shares), places, axis=1)
    nuisance = graph.weight("nuisance")
    amounts = graph.add("Gemm", kept, nuisance, transB=1)
    return graph.add("LpNormalization", graph.add("Gemm", amounts, nuisance, kept, alpha=-1.0))
