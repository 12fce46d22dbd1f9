"""Class names as people type them."""

import unicodedata

from adaptshot.errors import InputError

MAX_LABEL_LENGTH = 200


def clean_label(text: str) -> str:
    """The name in one Unicode form, on one line, without outer or doubled spaces."""
    if not isinstance(text, str):
        raise InputError(
            f"The label {text!r} is not text. Name each class, or use [str(x) for x in labels]."
        )
    label = " ".join(unicodedata.normalize("NFC", text.encode(errors="replace").decode()).split())
    if not label:
        raise InputError("A label is empty. Give the class a name.")
    if len(label) > MAX_LABEL_LENGTH:
        raise InputError(
            f"The label {label[:30]!r}… has {len(label)} characters. "
            f"Shorten it to {MAX_LABEL_LENGTH} or fewer."
        )
    return label


def label_key(label: str) -> str:
    """Equal for names that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())
