"""Pictures travel inside a panel's HTML, so showing one creates no widget."""

from base64 import b64encode
from io import BytesIO
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def jpeg_url(jpeg: bytes) -> Markup:
    return _data_url("jpeg", jpeg)


def figure_url(figure: "Figure") -> Markup:
    """For an `<img class="figure">`, which the dark theme inverts."""
    png = BytesIO()
    figure.savefig(png, format="png", transparent=True, pil_kwargs={"compress_level": 1})
    return _data_url("png", png.getvalue())


def _data_url(kind: str, content: bytes) -> Markup:
    return Markup(f"data:image/{kind};base64,{b64encode(content).decode()}")
