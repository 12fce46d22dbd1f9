"""MobileNetV3-Small, frozen, with each batch normalisation folded into its convolution."""

from dataclasses import dataclass
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

Weights: TypeAlias = dict[str, Tensor]

HUB_MODEL = "timm/mobilenetv3_small_100.lamb_in1k"
PIXEL_MEAN = (123.675, 116.28, 103.53)
PIXEL_SPREAD = (58.395, 57.12, 57.375)


@dataclass(frozen=True)
class Block:
    """Expand, filter each channel, excite, project. A block may lack the first or the third."""

    name: str
    stride: int = 1
    relu: bool = False
    residual: bool = False


BLOCKS = (
    Block("0.0", stride=2, relu=True),
    Block("1.0", stride=2, relu=True),
    Block("1.1", relu=True, residual=True),
    Block("2.0", stride=2),
    Block("2.1", residual=True),
    Block("2.2", residual=True),
    Block("3.0"),
    Block("3.1", residual=True),
    Block("4.0", stride=2),
    Block("4.1", residual=True),
    Block("4.2", residual=True),
)


def hub_weights() -> Weights:
    """Download the ImageNet weights, rounded as an encoder file stores them."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    hub = load_file(hf_hub_download(HUB_MODEL, "model.safetensors"))
    weights: Weights = {}

    def fold(name: str, conv: str, norm: str) -> None:
        scale = hub[f"{norm}.weight"] / (hub[f"{norm}.running_var"] + 1e-5).sqrt()
        weights[f"{name}.weight"] = hub[f"{conv}.weight"] * scale[:, None, None, None]
        weights[f"{name}.bias"] = hub[f"{norm}.bias"] - hub[f"{norm}.running_mean"] * scale

    fold("stem", "conv_stem", "bn1")
    for block in BLOCKS:
        source = f"blocks.{block.name}"
        layers = [("expand", "conv_pw"), ("filter", "conv_dw"), ("project", "conv_pwl")]
        if f"{source}.conv_pwl.weight" not in hub:
            layers = [("filter", "conv_dw"), ("project", "conv_pw")]
        for number, (layer, conv) in enumerate(layers, start=1):
            fold(f"{block.name}.{layer}", f"{source}.{conv}", f"{source}.bn{number}")
        for layer, conv in (("squeeze", "conv_reduce"), ("excite", "conv_expand")):
            for part in ("weight", "bias"):
                if (key := f"{source}.se.{conv}.{part}") in hub:
                    weights[f"{block.name}.{layer}.{part}"] = hub[key]
    fold("last", "blocks.5.0.conv", "blocks.5.0.bn1")
    return {name: value.half().float() for name, value in weights.items()}


def activations(weights: Weights, pixels: Tensor) -> dict[str, Tensor]:
    """Maps (n, channels, g, g) of square uint8 photos (n, S, S, 3).

    A block gives "<name>.filter", its texture, and "<name>", its output. The top is "last".
    """

    def conv(x: Tensor, layer: str, stride: int = 1) -> Tensor:
        weight, bias = weights[f"{layer}.weight"], weights[f"{layer}.bias"]
        groups = x.shape[1] // weight.shape[1]
        return functional.conv2d(x, weight, bias, stride, weight.shape[-1] // 2, groups=groups)

    x = ((pixels - torch.tensor(PIXEL_MEAN)) / torch.tensor(PIXEL_SPREAD)).permute(0, 3, 1, 2)
    x = functional.hardswish(conv(x, "stem", 2))
    maps = {}
    for block in BLOCKS:
        name, activate = block.name, functional.relu if block.relu else functional.hardswish
        y = activate(conv(x, f"{name}.expand")) if f"{name}.expand.weight" in weights else x
        y = maps[f"{name}.filter"] = activate(conv(y, f"{name}.filter", block.stride))
        if f"{name}.squeeze.weight" in weights:
            summary = conv(y.mean((2, 3), keepdim=True), f"{name}.squeeze").relu()
            y = y * functional.hardsigmoid(conv(summary, f"{name}.excite"))
        y = conv(y, f"{name}.project")
        x = maps[name] = x + y if block.residual else y
    maps["last"] = functional.hardswish(conv(x, "last"))
    return maps
