"""Pictures travel inside a panel's HTML, so showing one creates no widget."""

from base64 import b64encode
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def jpeg_url(jpeg: bytes) -> Markup:
    return _data_url("jpeg", jpeg)


def figure_url(figure: "Figure") -> Markup:
    """For an `<img class="figure">`, which the dark theme inverts."""
    from adaptshot.plots import to_png  # matplotlib loads slowly, so not before it is needed

    return _data_url("png", to_png(figure))


def _data_url(kind: str, content: bytes) -> Markup:
    return Markup(f"data:image/{kind};base64,{b64encode(content).decode()}")
