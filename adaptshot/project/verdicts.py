"""How an answer is sorted and named, so that the panels, the report and the table agree."""

from dataclasses import replace

from adaptshot.examples import ClassNote, label_key
from adaptshot.language import translations
from adaptshot.learner.prediction import Prediction, Verdict

SOMETHING_ELSE = "something else"
FOR_AN_EXPERT = ("novel", "several", "check", "too_few")


def is_something_else(label: str) -> bool:
    return label_key(label) == SOMETHING_ELSE


def as_shown(answer: Prediction) -> Prediction:
    """A single answer of "something else" is no diagnosis: the photo is unlike the conditions."""
    if answer.verdict is Verdict.SINGLE and is_something_else(str(answer.prediction)):
        return replace(answer, ood_flag=True)
    return answer


def kind_of(answer: Prediction, label: str | None = None) -> str:
    """The verdict's name, or "labelled", since the user's own label outranks the model."""
    return "labelled" if label is not None else as_shown(answer).verdict.name.lower()


def class_title(label: str, note: ClassNote, language: str) -> str:
    """A class as the user knows it."""
    name = translations(language).gettext("something else") if is_something_else(label) else label
    return f"{note.local_name} ({name})" if note.local_name else name
