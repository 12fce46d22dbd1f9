"""MobileNetV3-Small, with each batch normalisation folded into its convolution."""

from dataclasses import dataclass
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

Weights: TypeAlias = dict[str, Tensor]

HUB_MODEL = "timm/mobilenetv3_small_100.lamb_in1k"
SIZE = 256
PIXEL_MEAN = (123.675, 116.28, 103.53)
PIXEL_SPREAD = (58.395, 57.12, 57.375)


@dataclass(frozen=True)
class Block:
    """Expand, filter each channel, excite, project. A block may lack the first or the third."""

    name: str
    side: int  # of its output
    stride: int = 1
    relu: bool = False
    residual: bool = False
    trim: int = 0  # padding left off, which shrinks every later map and so saves time


BLOCKS = (
    Block("0.0", 64, stride=2, relu=True),
    Block("1.0", 32, stride=2, relu=True),
    Block("1.1", 32, relu=True, residual=True),
    Block("2.0", 15, stride=2, trim=1),
    Block("2.1", 15, residual=True),
    Block("2.2", 15, residual=True),
    Block("3.0", 15),
    Block("3.1", 15, residual=True),
    Block("4.0", 6, stride=2, trim=2),
    Block("4.1", 6, residual=True),
    Block("4.2", 6, residual=True),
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
                    # Half of all weights. They need few digits, and with few they zip smaller.
                    weights[f"{block.name}.{layer}.{part}"] = hub[key].bfloat16()
    fold("last", "blocks.5.0.conv", "blocks.5.0.bn1")

    # The stem takes raw pixels, so that answering makes no normalised copy of the photo.
    stem = (weights["stem.weight"] / torch.tensor(PIXEL_SPREAD)[:, None, None]).half().float()
    weights["stem.weight"] = stem
    weights["stem.bias"] -= stem.sum((2, 3)) @ torch.tensor(PIXEL_MEAN)
    return {name: value.half().float() for name, value in weights.items()}


def activations(weights: Weights, pixels: Tensor) -> dict[str, Tensor]:
    """Each block's filtered maps, and the "last" ones, for uint8 photos (n, SIZE, SIZE, 3).

    All are (n, cells, channels).
    """

    def conv(x: Tensor, layer: str, stride: int = 1, trim: int = 0) -> Tensor:
        weight, bias = weights[f"{layer}.weight"], weights[f"{layer}.bias"]
        groups, padding = x.shape[1] // weight.shape[1], weight.shape[-1] // 2 - trim
        return functional.conv2d(x, weight, bias, stride, padding, groups=groups)

    x = functional.hardswish(conv(pixels.float().permute(0, 3, 1, 2), "stem", stride=2, trim=1))
    maps = {}
    for block in BLOCKS:
        name, activate = block.name, functional.relu if block.relu else functional.hardswish
        y = activate(conv(x, f"{name}.expand")) if f"{name}.expand.weight" in weights else x
        y = maps[name] = activate(conv(y, f"{name}.filter", block.stride, block.trim))
        if f"{name}.squeeze.weight" in weights:
            summary = conv(y.mean((2, 3), keepdim=True), f"{name}.squeeze").relu()
            y = y * functional.hardsigmoid(conv(summary, f"{name}.excite"))
        y = conv(y, f"{name}.project")
        x = x + y if block.residual else y
    maps["last"] = functional.hardswish(conv(x, "last"))
    return {name: value.permute(0, 2, 3, 1).flatten(1, 2) for name, value in maps.items()}
