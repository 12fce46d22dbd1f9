"""Which part of a photo decided its answer, found by covering each part in turn."""

import base64
from dataclasses import dataclass
from html import escape

import numpy as np
from PIL import Image, ImageFilter

from adaptshot.arrays import Features, Floats
from adaptshot.encoder import Encoder
from adaptshot.examples import Example
from adaptshot.learner import batches
from adaptshot.learner.fit import Fit
from adaptshot.learner.left_out import margins
from adaptshot.photos import Photo, read_photo, to_jpeg, to_square

_GRID = 8  # each cover is two cells wide and two high


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    label: str
    heat: Floats  # (8, 8) over the photo, from 0 to 1 where covering cost the label the most
    image: Image.Image
    similar: list[Example]

    def overlay(self) -> Image.Image:
        """The photo, dimmed but for the parts that decided, the strongest of them outlined."""
        heat = Image.fromarray((255 * self.heat).astype(np.uint8))
        heat = heat.resize(self.image.size, Image.Resampling.BICUBIC)
        dimmed = self.image.point(lambda level: level * 3 // 10)
        shown = Image.composite(self.image, dimmed, heat.point(lambda h: min(255, h * 3 // 2)))
        hot = heat.point(lambda level: 255 * (level > 170))
        edge = np.asarray(hot.filter(ImageFilter.MaxFilter(5))) - np.asarray(hot)
        shown.paste("white", mask=Image.fromarray(edge))
        return shown

    def __repr__(self) -> str:
        row, column = (3 * i // _GRID for i in divmod(int(self.heat.argmax()), _GRID))
        place = f"{('top', 'middle', 'bottom')[row]} {('left', 'centre', 'right')[column]}"
        return f"The {place} of the photo speaks most for {self.label}."

    def _repr_html_(self) -> str:
        def figure(jpeg: bytes, caption: str, height: int) -> str:
            source = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
            return (
                '<div style="display:inline-block;margin-right:8px;vertical-align:bottom">'
                f'<img src="{source}" height="{height}" alt=""><br>{escape(caption)}</div>'
            )

        figures = [figure(to_jpeg(self.overlay(), longest=320), repr(self), 240)] + [
            figure(to_jpeg(e.photo.working_copy, longest=128), f"Like: {e.label}", 120)
            for e in self.similar
        ]
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(figures)}</div>'


def similar(fit: Fit, features: Features, count: int) -> list[Example]:
    """The labelled photos most like these features (d,), nearest first."""
    alike = fit.whole.ridge.kernel(features)[fit.whole.rows]
    return [fit.examples.taught[i] for i in np.argsort(-alike, kind="stable")[:count]]


def explain(fit: Fit, encoder: Encoder, photo: Photo) -> Explanation:
    image = read_photo(photo, size=encoder.size)
    pixels = to_square(image, encoder.size)
    # A smear of the photo itself hides spots without adding an edge that looks like a lesion.
    smear = to_square(image.resize((_GRID, _GRID), Image.Resampling.BOX), encoder.size)
    edges = np.linspace(0, encoder.size, _GRID + 1).astype(int)
    corners = [(row, column) for row in range(_GRID - 1) for column in range(_GRID - 1)]

    def covered(encoder: Encoder, corner: tuple[int, int]) -> Features:
        part = tuple(slice(edges[start], edges[start + 2]) for start in corner)
        changed = pixels.copy()
        changed[part] = smear[part]
        return encoder.features(changed)

    whole = encoder.features(pixels)
    scores = margins(
        fit.whole.outputs(np.array([whole, *batches.stream(covered, encoder, corners)]))
    )
    top = int(scores[0].argmin())
    total, covers = np.zeros((2, _GRID, _GRID))
    for (row, column), loss in zip(corners, scores[1:, top] - scores[0, top], strict=True):
        total[row : row + 2, column : column + 2] += loss
        covers[row : row + 2, column : column + 2] += 1
    heat = np.maximum(total / covers, 0)
    image.thumbnail((640, 640))
    return Explanation(fit.classes[top], heat / (heat.max() or 1), image, similar(fit, whole, 3))
