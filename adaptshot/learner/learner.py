"""The learner: examples in, honest answers out."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from adaptshot.conformal import DriftResult, check_alpha, labels_needed
from adaptshot.conformal.checks import check_count
from adaptshot.encoder import Encoder
from adaptshot.errors import AdaptShotWarning, InputError, PhotoError
from adaptshot.examples import (
    Chosen,
    ClassNote,
    Collection,
    EncodedPhoto,
    Example,
    KeptPhoto,
    Saved,
)
from adaptshot.learner import answering, batches, intake, teaching
from adaptshot.learner.arguments import Place, check_switch, group_name, photos_in, several
from adaptshot.learner.display import counted, coverage_target, html_table
from adaptshot.learner.fit import Fit
from adaptshot.learner.intake import AnyPhoto
from adaptshot.learner.prediction import Prediction
from adaptshot.learner.teaching import Progress
from adaptshot.photos import Photo, find_labelled, name_of

# What teaching and answering do not need is imported by its method, for a quicker first answer.
if TYPE_CHECKING:
    from adaptshot.learner import explain, report, suggest, suspects

SAVED_OPTIONS = ("conformal_alpha", "per_class")


class FewShotLearner:
    """Learns classes from a few photos of each, and answers with a set of labels.

    Over photos that arrive at random like the labelled ones, the set holds the right label at
    least 1 − `conformal_alpha` of the time; with `per_class`, for each class on its own.
    """

    def __init__(
        self,
        *,
        conformal_alpha: float = 0.1,
        per_class: bool = False,
        encoder: Place | Encoder | None = None,
        device: str = "cpu",
        threads: int | None = None,
        gpu_memory_limit_mb: int | None = None,
        allow_cpu_fallback: bool = False,
    ) -> None:
        self.conformal_alpha = conformal_alpha
        self.per_class = per_class
        if not isinstance(encoder, Encoder):
            encoder = Encoder(
                encoder,
                device=device,
                threads=threads,
                gpu_memory_limit_mb=gpu_memory_limit_mb,
                allow_cpu_fallback=allow_cpu_fallback,
            )
        elif device != "cpu" or threads or gpu_memory_limit_mb or allow_cpu_fallback:
            raise InputError("That Encoder has its device already. Give these options to it.")
        self._encoder = encoder
        self.notes: dict[str, ClassNote] = {}
        self._examples = Collection()
        self._fit: Fit | None = None
        # The file as last read or written. Saving keeps the settings that a project put there.
        self.origin = Saved([], {}, "", {})
        self._teaching = threading.RLock()

    @property
    def conformal_alpha(self) -> float:
        return self._alpha

    @conformal_alpha.setter
    def conformal_alpha(self, alpha: float) -> None:
        self._alpha = check_alpha(alpha)

    @property
    def per_class(self) -> bool:
        return self._per_class

    @per_class.setter
    def per_class(self, per_class: bool) -> None:
        self._per_class = check_switch(per_class, "per_class")

    @property
    def encoder(self) -> Encoder:
        return self._encoder

    @property
    def device(self) -> str:
        """Where the network really runs."""
        return self._encoder.device

    @property
    def examples(self) -> Collection:
        """All that the learner knows. Assign another collection and it refits."""
        return self._examples

    @examples.setter
    def examples(self, examples: Iterable[Example]) -> None:
        examples = examples if isinstance(examples, Collection) else Collection(examples)
        examples = teaching.in_own_encoding(self._encoder, examples)
        with self._teaching:
            self._fit = Fit(examples, self._encoder, self._fit) if examples.taught else None
            self._examples = examples

    @property
    def classes(self) -> list[str]:
        return self._examples.classes

    @property
    def more_needed(self) -> int:
        """Photos to label, picked at random, before every class can be ruled out."""
        if self._fit is None:
            return labels_needed(self._alpha)
        return answering.support_of(self._fit, self.per_class).more_needed(self._alpha)

    # Teaching

    def load_support_images(
        self,
        photos: Iterable[Photo | KeptPhoto],
        labels: Iterable[str],
        *,
        groups: Iterable[object] | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Learn from these photos in place of any earlier ones. `groups` name plants or farms."""
        self.examples = teaching.collect(self._encoder, photos, labels, groups, progress)

    def load_folder(self, folder: Place, *, progress: Progress | None = None) -> None:
        """Learn from a folder that holds a folder for each class."""
        self.examples = teaching.collect(self._encoder, *find_labelled(folder), None, progress)

    def correct(
        self,
        photo: Photo | KeptPhoto,
        true_label: str,
        *,
        chosen: str | None = None,
        group: str = "",
    ) -> None:
        """Add one labelled photo, or relabel a known one.

        Pass `chosen="random"` if the photo was picked without a look at the learner's answers.
        """
        kept = self.keep(photo)
        with self._teaching:
            self.examples = self.with_label(kept, true_label, chosen=chosen, group=group)

    def with_label(
        self,
        photo: Photo | KeptPhoto,
        label: str,
        *,
        chosen: str | None = None,
        group: str = "",
        examples: Collection | None = None,
    ) -> Collection:
        """What `correct` would make of `examples`, by default the learner's. Changes nothing."""
        examples = self._examples if examples is None else examples
        label, kept = examples.spelling(label), self.keep(photo)
        if chosen is None:
            chosen = answering.infer_chosen(self._fit, kept, label, self._alpha, self.per_class)
        elif chosen not in list(Chosen):
            raise InputError(f"chosen is {chosen!r}. Use one of: {', '.join(Chosen)}.")
        new = Example(kept, label, Chosen(chosen), group_name(group))
        return teaching.labelled(examples, new)

    def suggest(
        self, photos: Iterable[AnyPhoto] | Place, n: int = 1, *, seed: int = 0
    ) -> list[suggest.Suggestion]:
        """Up to `n` photos to label next, leaving out broken ones and repeats of labelled ones."""
        from adaptshot.learner import suggest

        return suggest.suggest(
            list(photos_in(photos)),
            check_count(n, "n"),
            encoder=self._encoder,
            examples=self._examples,
            fit=self._fit,
            more_needed=self.more_needed,
            seed=seed,
        )

    # Answering. None of these changes the learner, and any thread may call them.

    def predict(self, photo: AnyPhoto) -> Prediction:
        fit, features = self._fitted(), intake.features_of(self._encoder, photo)
        return answering.answer(fit, features[None], [_name(photo)], self._alpha, self.per_class)[0]

    def predict_many(
        self, photos: Iterable[AnyPhoto] | Place, *, executor: Executor | None = None
    ) -> list[Prediction]:
        """One result for each photo, in order. That of a broken photo has `error` set."""
        results = list(self.predict_stream(photos, executor=executor))
        if errors := [result.error for result in results if result.error]:
            note = (
                f"{len(errors)} of {len(results)} photos could not be read. {' '.join(errors[:5])}"
            )
            warnings.warn(note, AdaptShotWarning, stacklevel=2)
        return results

    def predict_stream(
        self, photos: Iterable[AnyPhoto] | Place, *, executor: Executor | None = None
    ) -> Iterator[Prediction]:
        """Like `predict_many`, but lazy, in constant memory, and with no warning."""
        fit, alpha, per_class = self._fitted(), self._alpha, self.per_class
        photos = photos_in(photos)
        for batch in batches.in_batches(intake.features_of, self._encoder, photos, executor):
            named = [(_name(photo), features) for photo, features in batch]
            yield from answering.answer_batch(fit, named, alpha, per_class)

    def predict_plant(self, photos: Iterable[AnyPhoto] | Place) -> Prediction:
        """One answer from several leaves of one plant."""
        fit = self._fitted()
        leaves = [intake.features_of(self._encoder, photo) for photo in photos_in(photos)]
        if not leaves:
            raise InputError("There are no photos. Give one or more leaves of the plant.")
        return answering.answer_plant(fit, np.array(leaves), self._alpha, self.per_class)

    def explain(self, photo: Photo) -> explain.Explanation:
        """A heat map of what decided the top label, and the most similar labelled photos."""
        from adaptshot.learner import explain

        return explain.explain(self._fitted(), self._encoder, photo)

    def similar(self, photo: AnyPhoto, n: int = 3) -> list[Example]:
        from adaptshot.learner import explain

        features = intake.features_of(self._encoder, photo)
        return explain.similar(self._fitted(), features, check_count(n, "n"))

    def retake_reason(self, photo: AnyPhoto) -> Literal["dark", "blurred"] | None:
        """Whether the photo is much darker or more blurred than the labelled ones."""
        from adaptshot.learner import conditions

        return conditions.retake_reason(self._fitted(), self.encode(photo))

    def drift(
        self, photos: Iterable[AnyPhoto] | Place, *, shuffle: bool = True, seed: int = 0
    ) -> DriftResult:
        """Whether these photos no longer look like the labelled ones.

        Pass `shuffle=False` only for photos in an order of arrival that is itself random.
        """
        from adaptshot.learner import conditions

        read = (p for p in self.encode_stream(photos) if not isinstance(p, PhotoError))
        return conditions.drift(
            self._fitted(), read, shuffle=shuffle, seed=check_count(seed, "seed")
        )

    def calibration_report(self) -> report.CalibrationReport:
        from adaptshot.learner import report

        fit = self._fitted()
        return report.CalibrationReport.of(
            fit, self._alpha, answering.support_of(fit, self.per_class)
        )

    def suspects(self) -> list[suspects.Suspect]:
        """The examples, those with the likeliest wrong label first."""
        from adaptshot.learner import suspects

        return suspects.suspects(self._fit) if self._fit else []

    # Reading photos once, to use them many times

    def encode(self, photo: AnyPhoto) -> EncodedPhoto:
        return intake.encode(self._encoder, photo)

    def encode_stream(
        self, photos: Iterable[AnyPhoto] | Place
    ) -> Iterator[EncodedPhoto | PhotoError]:
        return batches.stream(intake.encode, self._encoder, photos_in(photos))

    def keep(self, photo: Photo | KeptPhoto) -> KeptPhoto:
        """Like `encode`, with the working copy that a labelled photo needs."""
        with ThreadPoolExecutor(1) as pool:
            return intake.keep(self._encoder, photo, pool if self._encoder.threads > 1 else None)

    def keep_stream(self, photos: Iterable[Photo | KeptPhoto]) -> Iterator[KeptPhoto | PhotoError]:
        return batches.stream(intake.keep, self._encoder, several(photos, "photos"))

    # Saving

    def save(self, path: Place, *, replace: bool = False) -> None:
        """Without `replace`, it refuses to discard a project's labels that it has never had."""
        from adaptshot.examples import store

        saved = self.to_saved()
        store.save(path, saved, known=None if replace else self.origin)
        self.origin = saved

    @classmethod
    def load(cls, path: Place, **options: Any) -> Self:
        """`options` are the constructor's. Under another encoder, the photos are encoded again."""
        from adaptshot.examples import store

        return cls.from_saved(store.load(path), **options)

    def to_saved(self) -> Saved:
        examples = list(self._examples)
        settings = self.origin.settings | {key: getattr(self, key) for key in SAVED_OPTIONS}
        ids = {"", *(example.photo.id for example in examples)}
        files = {digest: seen for digest, seen in self.origin.files.items() if seen.photo in ids}
        return Saved(examples, dict(self.notes), self._encoder.identity, settings, files)

    @classmethod
    def from_saved(cls, saved: Saved, **options: Any) -> Self:
        stored = {key: saved.settings[key] for key in SAVED_OPTIONS if key in saved.settings}
        learner = cls(**stored | options)
        learner.examples, learner.notes = Collection(saved.examples), dict(saved.notes)
        learner.origin = saved
        return learner

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(self.from_saved, encoder=self._encoder), (self.to_saved(),)

    def _fitted(self) -> Fit:
        if (fit := self._fit) is None:
            raise InputError(
                "Nothing is taught yet. Call load_folder, or use FewShotLearner.load(file)."
            )
        return fit

    def __repr__(self) -> str:
        photos = counted(len(self._examples.taught), "photo")
        classes = counted(len(self.classes), "class")
        target = coverage_target(self._alpha) + " per class" * self.per_class
        return f"FewShotLearner({photos} of {classes}, {target}, {self.device})"

    def _repr_html_(self) -> str:
        return html_table(repr(self), ["Class", "Photos"], self._examples.counts.items())


def _name(photo: AnyPhoto) -> str:
    return photo.name if isinstance(photo, EncodedPhoto) else name_of(photo)
