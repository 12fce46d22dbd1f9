"""One HTML file, pictures included, that a supervisor can read or print."""

import base64
import datetime
import io
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from adaptshot.errors import PhotoError
from adaptshot.language import templates
from adaptshot.learner.prediction import Prediction
from adaptshot.learner.teaching import Progress
from adaptshot.photos import Photo, find_photos, read_photo
from adaptshot.project.output import writing
from adaptshot.project.project import Project
from adaptshot.project.table import Origin, Result, origin
from adaptshot.project.verdicts import FOR_AN_EXPERT, class_title, kind_of

MOST_PICTURES = 600  # about 6 MB, which can still be sent from a phone
_PICTURE_SIDE = 240
_PICTURES_PER_CLASS = 4
# The order of the report: what needs a person comes first, and so is the last to lose its picture.
_KINDS = (*FOR_AN_EXPERT, "single", "labelled", "unreadable")


@dataclass
class Entry:
    photo: Photo
    where: Origin
    result: Prediction
    label: str | None  # the user's own, which outranks the model's answer
    picture: str = ""

    @property
    def kind(self) -> str:
        return kind_of(self.result, self.label)

    @property
    def answer(self) -> str:
        """The one class that this photo is counted under, if any."""
        return self.label or (self.kind == "single" and self.result.prediction) or ""


@dataclass(frozen=True)
class Tally:
    photos: int
    answers: list[tuple[str, int]]  # in alphabetical order
    unsure: int
    unreadable: int


def write_report(
    project: Project,
    path: str | os.PathLike[str],
    results: Iterable[Result] = (),
    *,
    root: str | os.PathLike[str] | None = None,
    language: str = "en",
    drifted: bool = False,
    progress: Progress | None = None,
) -> None:
    """Report on (photo, prediction) pairs, or without any, on what the project was taught.

    Sub-folders are given relative to `root`. `drifted` adds the warning that these photos do not
    look like the labelled ones.
    """
    template = templates("adaptshot.project", language).get_template("report.html")
    with writing(path, ".html") as file:
        results = list(results)
        labels = project.labels_of(photo for photo, _ in results)
        entries = [
            Entry(result[0], origin(result, root), result[1], label)
            for result, label in zip(results, labels, strict=True)
        ]
        entries.sort(key=lambda entry: (_KINDS.index(entry.kind), entry.answer, entry.where[1:]))
        readable = [entry for entry in entries if entry.kind != "unreadable"]
        _add_pictures(readable[:MOST_PICTURES], progress)
        learner = project.learner
        alpha = max((entry.result.alpha for entry in entries), default=learner.conformal_alpha)
        page = template.generate(
            language=language,
            project=project,
            title_of=lambda label: class_title(label, project.note(label), language),
            today=datetime.date.today().isoformat(),
            folder=Path(root).absolute().name if root is not None else "",
            drifted=drifted,
            entries=entries,
            unsure_kinds=FOR_AN_EXPERT,
            without_picture=len(readable[MOST_PICTURES:]),
            total=_tally(entries),
            by_folder=_tallies(entries, lambda entry: entry.where.folder),
            by_day=_tallies(entries, lambda entry: entry.where.date),
            found=_found(entries),
            alpha=alpha,
            checks=learner.calibration_report().at(alpha) if learner.classes else None,
            samples=_samples(project),
        )
        file.writelines(page)


def report_folder(
    project: Project,
    path: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    language: str = "en",
    progress: Progress | None = None,
) -> None:
    """Diagnose every photo in `folder`, check them for drift, and write the report."""
    learner, photos = project.learner, find_photos(folder)
    if not photos:
        raise PhotoError(f"There are no photos in {folder}. Choose another folder.")
    steps = len(photos) + min(len(photos), MOST_PICTURES)
    results, encoded = [], []
    for photo, found in zip(photos, learner.encode_stream(photos), strict=True):
        if isinstance(found, PhotoError):
            results.append((photo, next(learner.predict_stream([photo]))))
        else:
            results.append((photo, learner.predict(found)))
            encoded.append(found)
        if progress:
            progress(len(results), steps)
    write_report(
        project,
        path,
        results,
        root=folder,
        language=language,
        drifted=bool(encoded) and learner.drift(encoded).drifted,
        progress=progress and (lambda done, total: progress(steps - total + done, steps)),
    )


def _tally(entries: list[Entry]) -> Tally:
    return Tally(
        len(entries),
        sorted(Counter(entry.answer for entry in entries if entry.answer).items()),
        sum(entry.kind in FOR_AN_EXPERT for entry in entries),
        sum(entry.kind == "unreadable" for entry in entries),
    )


def _found(entries: list[Entry]) -> list[tuple[str, int, int]]:
    """Short lists count too: a new disease with few examples may never be the one answer."""
    answered = Counter(entry.answer for entry in entries if entry.answer)
    listed = (entry for entry in entries if entry.kind in ("several", "check"))
    possible = Counter(label for entry in listed for label in entry.result.conformal_set)
    return [(c, answered[c], possible[c]) for c, _ in (answered + possible).most_common()]


def _tallies(entries: list[Entry], key: Callable[[Entry], str]) -> dict[str, Tally]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return {name: _tally(groups[name]) for name in sorted(groups, key=lambda n: (not n, n))}


def _samples(project: Project) -> dict[str, list[str]]:
    pictures: dict[str, list[str]] = {label: [] for label in project.classes}
    for example in project.state.examples.taught:
        if len(pictures.setdefault(example.label, [])) < _PICTURES_PER_CLASS:
            pictures[example.label].append(_picture(example.photo.working_copy, _PICTURE_SIDE // 2))
    return pictures


def _add_pictures(entries: list[Entry], progress: Progress | None) -> None:
    pool = ThreadPoolExecutor(2)
    try:
        pictures = pool.map(_picture, (entry.photo for entry in entries))
        for done, (entry, picture) in enumerate(zip(entries, pictures, strict=True), 1):
            entry.picture = picture
            if progress:
                progress(done, len(entries))
    finally:
        pool.shutdown(cancel_futures=True)


def _picture(photo: Photo, side: int = _PICTURE_SIDE) -> str:
    """Made from the pixels alone, so no EXIF and no GPS come along."""
    try:
        image = read_photo(photo, size=side)
    except PhotoError:
        return ""  # moved since it was diagnosed; the answer still stands
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=70, optimize=True)
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
