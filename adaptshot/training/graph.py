"""Writes the network as ONNX nodes, in the forms that onnxruntime runs fastest."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from adaptshot.training.network import BLOCKS, PIXEL_MEAN, PIXEL_SPREAD, Weights

OPSET, IR_VERSION = 13, 8


class Graph:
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

    def conv(self, x: str, layer: str, stride: int = 1) -> str:
        channels, inputs, _, width = self.weights[f"{layer}.weight"].shape
        return self.add(
            "Conv",
            x,
            self.weight(f"{layer}.weight"),
            self.weight(f"{layer}.bias"),
            strides=[stride] * 2,
            pads=[width // 2] * 4,
            group=channels if inputs == 1 else 1,
        )

    def hardsigmoid(self, x: str) -> str:
        return self.add("HardSigmoid", x, alpha=1 / 6, beta=0.5)

    def hardswish(self, x: str) -> str:
        return self.add("Mul", x, self.hardsigmoid(x))

    def relu(self, x: str) -> str:
        return self.add("Relu", x)

    def model(self, features: str, *, size: int, length: int) -> onnx.ModelProto:
        graph = helper.make_graph(
            [*self._nodes, helper.make_node("Identity", [features], ["features"])],
            "encoder",
            [helper.make_tensor_value_info("photo", TensorProto.UINT8, [1, size, size, 3])],
            [helper.make_tensor_value_info("features", TensorProto.FLOAT, [1, length])],
            list(self._stored.values()),
        )
        opset = helper.make_opsetid("", OPSET)
        return helper.make_model(graph, opset_imports=[opset], ir_version=IR_VERSION)


def add_network(graph: Graph) -> dict[str, str]:
    """The nodes for `network.activations`, which returns the same keys."""
    x = graph.add("Cast", graph.add("Transpose", "photo", perm=[0, 3, 1, 2]), to=TensorProto.FLOAT)
    x = graph.add("Sub", x, graph.constant(np.reshape(PIXEL_MEAN, (3, 1, 1))))
    x = graph.add("Mul", x, graph.constant(1 / np.reshape(PIXEL_SPREAD, (3, 1, 1))))
    x = graph.hardswish(graph.conv(x, "stem", 2))
    maps = {}
    for block in BLOCKS:
        name, activate = block.name, graph.relu if block.relu else graph.hardswish
        y = x
        if f"{name}.expand.weight" in graph.weights:
            y = activate(graph.conv(x, f"{name}.expand"))
        y = maps[f"{name}.filter"] = activate(graph.conv(y, f"{name}.filter", block.stride))
        if f"{name}.squeeze.weight" in graph.weights:
            summary = graph.relu(graph.conv(graph.add("GlobalAveragePool", y), f"{name}.squeeze"))
            y = graph.add("Mul", y, graph.hardsigmoid(graph.conv(summary, f"{name}.excite")))
        y = graph.conv(y, f"{name}.project")
        x = maps[name] = graph.add("Add", y, x) if block.residual else y
    maps["last"] = graph.hardswish(graph.conv(x, "last"))
    return maps
