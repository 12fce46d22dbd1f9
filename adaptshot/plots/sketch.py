"""Draw on an axes by name, so that drawing again moves the same artists.

The frame (titles, limits, ticks, legend) is touched only when it differs, since any change to it
makes `to_png` lay the whole figure out again.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, TypeVar, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from adaptshot.arrays import Floats
from adaptshot.errors import InputError
from adaptshot.plots.figures import KEPT, figure, is_kept
from adaptshot.plots.lettering import write

Style: TypeAlias = dict[str, Any]
Side: TypeAlias = Literal["x", "y"]
_A = TypeVar("_A", bound=Artist)

BLUE, ORANGE, INK = "#17558c", "#d9751a", "#222222"
GUIDE: Style = {"color": INK, "linestyle": (0, (4, 3)), "linewidth": 1.2}
BAND: Style = {"facecolor": "#e0e0e0", "edgecolor": "none", "zorder": 0.5}
FILLED: Style = {"facecolor": "#5b8fbd", "edgecolor": "white", "linewidth": 0.5}
HATCHED: Style = {"facecolor": "white", "edgecolor": "#666666", "hatch": "////", "linewidth": 0.6}
# Curves differ in dashes and markers as well as colour.
_CURVES: list[Style] = [
    {"color": BLUE, "linestyle": "-", "marker": "o"},
    {"color": ORANGE, "linestyle": (0, (1, 1)), "marker": "s"},
    {"color": "#2e8b57", "linestyle": "-.", "marker": "^"},
    {"color": "#7b3f98", "linestyle": (0, (6, 1.5)), "marker": "D"},
    {"color": "#777777", "linestyle": (0, (3, 1, 1, 1, 1, 1)), "marker": "v"},
]
_SMALL = 9
_LETTERS_AN_INCH = 14


class Sketch:
    """One `kind` of plot on `ax`, or on a new figure of `size`. It replaces any other kind."""

    def __init__(self, kind: str, ax: Axes | None, size: tuple[float, float] | None = None) -> None:
        if ax is not None and not isinstance(ax, Axes):
            raise InputError(f"ax is {ax!r}, but it must be one Axes, such as figure.axes[0].")
        self.ax = figure(size=size).axes[0] if ax is None else ax
        self.figure = self.ax.figure.figure
        self._prefix = f"{KEPT}{kind}."
        self._kept = {str(each.get_gid()): each for each in self.ax.get_children() if is_kept(each)}
        if not all(gid.startswith(self._prefix) for gid in self._kept):
            self.ax.clear()
            self._kept = {}
        self.is_new = not self._kept
        if self.is_new:
            self.ax.spines[["top", "right"]].set_visible(False)
            self.ax.tick_params(labelsize=_SMALL, color="#888888")

    def frame(
        self, title: str, x: str, y: str, key: Sequence[tuple[str, Style]] = (), percent: str = ""
    ) -> None:
        """Set the title, the axis labels, the legend, and which sides are in percent."""
        if self.is_new:
            self.ax.set(xlabel=x, ylabel=y)
            for side in percent:
                axis = getattr(self.ax, f"{side}axis")
                axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
                axis.set_major_formatter(PercentFormatter(1, decimals=0))
        signature, legend = repr([title, key]), self.ax.get_legend()
        if not self.is_new and self.ax.title.get_label() == signature:
            return
        self.ax.title.set_label(signature)
        inches = sum(len(label) + 7 for label, _ in key) / _LETTERS_AN_INCH
        columns = len(key) if inches * self.figure.dpi <= self.ax.bbox.width else 2
        pad = 8 + 14 * -(-len(key) // max(columns, 1))
        self.ax.set_title(title, loc="left", fontsize=11, pad=pad, parse_math=False)
        if legend:
            legend.remove()
        if key:
            self._legend(key, columns)

    def limits(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        if self.is_new or self.ax.get_xlim() != x or self.ax.get_ylim() != y:
            self.ax.set(xlim=x, ylim=y)

    def names(self, side: Side, names: Sequence[object], **style: Any) -> None:
        """Put one name at each of 0, 1, 2 and so on."""
        axis = self.ax.xaxis if side == "x" else self.ax.yaxis
        if axis.get_gid() == repr(list(names)) and not self.is_new:
            return
        axis.set_gid(repr(list(names)))
        axis.set_major_locator(FixedLocator(range(len(names))))
        labels = [tick.label1 for tick in axis.get_major_ticks(len(names))]
        for label, name in zip(labels, names, strict=True):
            write(label, name)
            label.set(**style)
        axis.set_major_formatter(FixedFormatter([label.get_text() for label in labels]))

    def line(self, name: str, x: ArrayLike, y: ArrayLike, style: Style) -> None:
        line = self._artist(name, lambda: Line2D([], [], **style))
        line.set_data(x, y)

    def upright(self, name: str, x: float | None, style: Style) -> None:
        """A line across the whole height, or none."""
        across = {**style, "transform": self.ax.get_xaxis_transform()}
        self.line(name, [] if x is None else [x, x], [] if x is None else [0, 1], across)

    def shapes(self, name: str, corners: Any, style: Style) -> PolyCollection:
        shapes = self._artist(name, lambda: PolyCollection([], **style))
        shapes.set_verts(corners)
        return shapes

    def band(self, name: str, x: Floats, low: ArrayLike, high: ArrayLike, style: Style) -> None:
        outline = np.column_stack([np.append(x, x[::-1]), np.append(low, np.flip(high))])
        self.shapes(name, [outline] if len(x) else [], style)

    def texts(self, name: str, places: Sequence[tuple[float, float, str]], **style: Any) -> None:
        """One text at each (x, y). Those left over from an earlier call are hidden."""
        style = {"fontsize": _SMALL, "color": INK, "va": "center", "zorder": 5, **style}
        for index, (x, y, words) in enumerate(places):
            text = self._artist(f"{name}.{index}", lambda: Text(clip_on=False, **style))
            text.set(position=(x, y), text=words, visible=True)
        for gid, artist in self._kept.items():
            stem, _, number = gid.rpartition(".")
            if stem == self._prefix + name and int(number) >= len(places):
                artist.set_visible(False)

    def note(self, words: str, *, corner: Literal["left", "right"] = "left") -> None:
        """A line that changes with the data, along the top."""
        place = (0.02 if corner == "left" else 0.98, 0.985, words)
        box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 1.5}
        self.texts("note", [place], transform=self.ax.transAxes, ha=corner, va="top", bbox=box)

    def curve(self, label: str, x: Floats, y: Floats, *, markers: bool = False) -> Style:
        """Draw the curve called `label`, beside any others, and return its style."""
        labels = list(self._curves())
        style = _CURVES[[*labels, label].index(label) % len(_CURVES)]
        drawn = {**style, "linewidth": 2, "markersize": 4, "zorder": 3}
        self.line(f"curve.{label}", x, y, drawn if markers else {**drawn, "marker": ""})
        return style

    def curve_key(self, unnamed: str) -> list[tuple[str, Style]]:
        """A legend entry for each curve that has points."""
        return [
            (label or unnamed, {**_CURVES[index % len(_CURVES)], "markersize": 4})
            for index, (label, line) in enumerate(self._curves().items())
            if np.size(line.get_xdata())
        ]

    def curve_points(self) -> Floats:
        """The points (k, 2) of all the curves."""
        return np.concatenate(
            [np.column_stack(each.get_data()) for each in self._curves().values()]
        )

    def _curves(self) -> dict[str, Line2D]:
        start = f"{self._prefix}curve."
        return {
            gid.removeprefix(start): cast("Line2D", line)
            for gid, line in self._kept.items()
            if gid.startswith(start)
        }

    def _artist(self, name: str, make: Callable[[], _A]) -> _A:
        gid = self._prefix + name
        if gid not in self._kept:
            artist = self._kept[gid] = make()
            artist.set(gid=gid, in_layout=False)
            self.ax.add_artist(artist)
        return cast("_A", self._kept[gid])

    def _legend(self, key: Sequence[tuple[str, Style]], columns: int) -> None:
        legend = self.ax.legend(
            [Patch(**look) if "facecolor" in look else Line2D([], [], **look) for _, look in key],
            ["-"] * len(key),
            loc="lower left",
            bbox_to_anchor=(0, 1.01),
            ncols=columns,
            frameon=False,
            fontsize=_SMALL,
            borderpad=0,
            borderaxespad=0.2,
            columnspacing=1.2,
            handletextpad=0.5,
            labelspacing=0.4,
        )
        legend.set_in_layout(False)
        for text, (label, _) in zip(legend.get_texts(), key, strict=True):
            write(text, label)


def boxes(left: ArrayLike, right: ArrayLike, bottom: ArrayLike, top: ArrayLike) -> Floats:
    """The corners (k, 4, 2) of rectangles, for `Sketch.shapes`."""
    x0, x1, y0, y1 = np.broadcast_arrays(left, right, bottom, top)
    return np.stack([x0, y0, x1, y0, x1, y1, x0, y1], axis=-1).reshape(-1, 4, 2).astype(float)


def round_down(value: float, step: float) -> float:
    """Limits move in whole steps, so that the frame stays still under a slider."""
    return float(np.floor(value / step + 1e-9) * step)


def round_up(value: float, step: float) -> float:
    return -round_down(-value, step)
