"""What the explorers share: their data, their settings, and handing results to Python."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from numpy.typing import ArrayLike

from adaptshot import workshop
from adaptshot.errors import InputError
from adaptshot.language import templates
from adaptshot.workshop.packing import BUNDLED
from adaptshot.workshop.reading import Photos
from adaptshot_widgets.base import Panel, action, figure_url, without_traceback

if TYPE_CHECKING:  # matplotlib loads slowly, so not before an explorer opens
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Plot: TypeAlias = Callable[["Axes"], object]
Settings: TypeAlias = dict[str, Any]


class Explorer(Panel):
    """`data` is nothing (the bundled sets), a folder, a project, a learner, a `workshop.Data`,
    or any model's probabilities (n, C) with their `labels` and the `classes` of the columns.

    Other keywords are first values of `settings`, which `set` changes as the controls do.
    `numbers` and `figure` are what is on screen now. The same `seed` gives the same draws.
    """

    _css = Panel._css + Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    template: ClassVar[str]
    plot_size: ClassVar[tuple[float, float]]
    first_bundled: ClassVar[str] = "field"
    limited_by_data: ClassVar[tuple[str, ...]] = ()  # settings that start afresh with other data
    _settings: Settings
    _numbers: dict[str, Any]

    def __init__(
        self,
        data: workshop.Data | Photos | ArrayLike | None = None,
        labels: Iterable[Any] | None = None,
        *,
        classes: Iterable[Any] | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        super().__init__()
        self._seed, self._switchable = seed, data is None
        self._figures: list[Figure] = []
        with without_traceback():
            if data is None and labels is None:
                data = workshop.bundled(self.first_bundled)
            self._use(_as_data(data, labels, classes), settings)

    def begin(self, seed: int) -> Settings:
        """Set up the experiment on `self.data`, and give the first settings."""
        raise NotImplementedError

    def measure(self, settings: Settings) -> dict[str, Any]:
        """The numbers for these settings. It raises on a bad one, and may settle others."""
        raise NotImplementedError

    def plots(self) -> dict[str, Plot]:
        """Each plot, under the words that stand for it in a screen reader."""
        raise NotImplementedError

    @property
    def settings(self) -> Settings:
        return dict(self._settings)

    @property
    def numbers(self) -> dict[str, Any]:
        return dict(self._numbers)

    @property
    def figure(self) -> "Figure":
        """The plots side by side, in a new figure that later moves leave alone."""
        from adaptshot import plots

        drawn, (width, height) = self.plots().values(), self.plot_size
        figure = plots.figure(1, len(drawn), size=(width * len(drawn), height))
        for plot, ax in zip(drawn, figure.axes, strict=True):
            plot(ax)
        return figure

    @action
    def set(self, /, **changes: Any) -> None:
        """Change any of `settings`. A value that is refused changes nothing."""
        if unknown := sorted(changes.keys() - self._settings.keys()):
            raise InputError(f"There is no setting {unknown[0]!r}. Use {list(self._settings)}.")
        settings = self._settings | changes
        self._numbers, self._settings = self.measure(settings), settings

    @action
    def show_bundled(self, name: str) -> None:
        kept = {key: now for key, now in self._settings.items() if key not in self.limited_by_data}
        self._use(workshop.bundled(name), kept)

    def picture(self, figure: "Figure") -> str:
        return figure_url(figure)

    def render(self) -> str:
        from adaptshot import plots

        drawn = self.plots()
        self._figures = self._figures or [plots.figure(size=self.plot_size) for _ in drawn]
        pictures = {}
        for (words, plot), figure in zip(drawn.items(), self._figures, strict=True):
            plot(figure.axes[0])
            pictures[words] = self.picture(figure)
        return (
            templates(__package__)
            .get_template(self.template)
            .render(
                panel=self,
                data=self.data,
                now=self._settings,
                numbers=self._numbers,
                pictures=pictures,
                choices=BUNDLED if self._switchable else {},
                percent=_percent,
            )
        )

    def _use(self, data: workshop.Data, settings: Settings) -> None:
        self.data = data
        self._settings = self.begin(self._seed)
        self.set(**settings)


def _as_data(data: Any, labels: Any, classes: Any) -> workshop.Data:
    if labels is not None:
        return workshop.Probabilities(data, labels, classes=classes)
    if classes is not None:
        raise InputError("classes names the columns of probabilities. Give their labels too.")
    return data if isinstance(data, workshop.Data) else workshop.from_photos(data)


def _percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{share:.0%}"
