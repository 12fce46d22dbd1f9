"""The one collection of examples from which all that a learner knows derives."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from adaptshot.errors import InputError
from adaptshot.examples.example import EncodedPhoto, Example
from adaptshot.examples.labels import clean_label, label_key
from adaptshot.photos.repeats import Repeats, clusters, find_among

MAX_EXAMPLES = 10_000  # the fit holds a matrix of this size squared
MAX_CLASSES = 500


def check_size(examples: int, classes: int) -> None:
    if examples > MAX_EXAMPLES:
        raise InputError(
            f"That makes {examples:,} labelled photos, and the limit is {MAX_EXAMPLES:,}. "
            "Teach from a random sample: a few hundred of each class are plenty."
        )
    if classes > MAX_CLASSES:
        raise InputError(
            f"That makes {classes:,} classes, and the limit is {MAX_CLASSES}. "
            "Check that the labels are class names, or keep one project for each crop."
        )


class Collection:
    """Immutable. It keeps every example given, and works out which of them are taught."""

    def __init__(self, examples: Iterable[Example] = ()) -> None:
        self._examples: dict[tuple[str, str], Example] = {}
        self._earlier: Repeats | None = None
        self._add(examples)

    def changed(self, add: Iterable[Example] = (), remove: Iterable[Example] = ()) -> "Collection":
        """A collection without `remove` and with `add`, which replace any with the same key."""
        other = Collection()
        other._examples = dict(self._examples)
        other._earlier = self.__dict__.get("_links", self._earlier)
        for example in remove:
            other._examples.pop(example.key, None)
        other._add(add)
        return other

    def __iter__(self) -> Iterator[Example]:
        return iter(self._examples.values())

    def __len__(self) -> int:
        return len(self._examples)

    def __repr__(self) -> str:
        return f"Collection({len(self)} examples of {len(self.classes)} classes)"

    @cached_property
    def taught(self) -> list[Example]:
        """One example for each distinct photo without a conflict, in a fixed order."""
        agreed = (same for same in self._copies.values() if not _disagree(same))
        return sorted((same[0] for same in agreed), key=lambda example: example.photo.id)

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(sorted(Counter(example.label for example in self.taught).items()))

    @property
    def classes(self) -> list[str]:
        return list(self.counts)

    @property
    def conflicts(self) -> list[tuple[Example, ...]]:
        """Each photo that stands under several labels, and so is not taught."""
        return [tuple(same) for same in self._copies.values() if _disagree(same)]

    @property
    def repeats(self) -> list[tuple[Example, ...]]:
        """Each set of copies, or of shots of one leaf."""
        return [
            tuple(same) for same in self._joined(clusters(self._links.pairs())).values() if same[1:]
        ]

    @cached_property
    def groups(self) -> list[int]:
        """For each taught example, a number shared by its burst and by its named plant or farm."""
        named = [(e.photo.trace, label_key(e.group).encode()) for e in self if e.group]
        first = clusters([*self._links.pairs(), *named])
        numbers: dict[bytes, int] = {}
        traces = (example.photo.trace for example in self.taught)
        return [numbers.setdefault(first.get(trace, trace), len(numbers)) for trace in traces]

    @property
    def independent(self) -> list[Example]:
        """One taught example of each group."""
        return [self.taught[i] for i in self.one_of_each_group(range(len(self.taught)))]

    def one_of_each_group(self, among: Iterable[int]) -> list[int]:
        """Of these indices into `taught`."""
        return list({self.groups[index]: index for index in among}.values())

    @cached_property
    def set_aside(self) -> list[str]:
        """Classes of several photos that are not taught, because each photo has another label."""
        labels = Counter(example.label for clash in self.conflicts for example in clash)
        return sorted(label for label in labels if labels[label] > 1 and label not in self.counts)

    def spelling(self, label: str) -> str:
        """The class that `label` names, or else `label` cleaned."""
        label = clean_label(label)
        return self._spellings().get(label_key(label), label)

    def copies_of(self, photo: EncodedPhoto) -> list[Example]:
        """The examples that are this photo, perhaps at another size or quality."""
        traces = list(dict.fromkeys(example.photo.trace for example in self))
        (links,) = find_among([photo.trace], traces)
        found = {photo.trace, *(link.other for link in links if link.is_copy)}.intersection(traces)
        firsts = sorted({self._first_copy.get(trace, trace) for trace in found})
        return [example for first in firsts for example in self._copies[first]]

    def _add(self, examples: Iterable[Example]) -> None:
        examples = list(examples)
        spellings = self._spellings()
        typed = Counter(example.label for example in examples)
        chosen = {}
        for label in sorted(typed, key=lambda label: (-typed[label], label)):
            cleaned = clean_label(label)
            chosen[label] = spellings.setdefault(label_key(cleaned), cleaned)
        for example in examples:
            if example.label != chosen[example.label]:
                example = replace(example, label=chosen[example.label])
            self._examples[example.key] = example
        check_size(len(self), len(spellings))

    def _spellings(self) -> dict[str, str]:
        return {label_key(label): label for label in {key[1] for key in self._examples}}

    @cached_property
    def _links(self) -> Repeats:
        return Repeats((example.photo.trace for example in self), earlier=self._earlier)

    @cached_property
    def _first_copy(self) -> dict[bytes, bytes]:
        return clusters(self._links.pairs(copies_only=True))

    @cached_property
    def _copies(self) -> dict[bytes, list[Example]]:
        return self._joined(self._first_copy)

    def _joined(self, first: dict[bytes, bytes]) -> dict[bytes, list[Example]]:
        """The examples of each cluster, the most detailed first, as it is likely the original."""
        joined = defaultdict(list)
        for example in sorted(
            self, key=lambda e: (-len(e.photo.working_copy), e.photo.id, e.label)
        ):
            joined[first.get(example.photo.trace, example.photo.trace)].append(example)
        return dict(joined)


def _disagree(examples: list[Example]) -> bool:
    return len(examples) > 1 and len({example.label for example in examples}) > 1
