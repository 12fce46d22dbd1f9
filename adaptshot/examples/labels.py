"""Class names as people type them."""

import re
import unicodedata

from adaptshot.errors import InputError

MAX_LABEL_LENGTH = 200
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufeff]")  # they come with pasted text


def clean_label(text: str) -> str:
    """The name in one Unicode form, on one line, without outer or doubled spaces."""
    if not isinstance(text, str):
        raise InputError(
            f"The label {text!r} is not text. Name each class, or use [str(x) for x in labels]."
        )
    visible = _INVISIBLE.sub(" ", text.encode(errors="replace").decode())
    label = " ".join(unicodedata.normalize("NFC", visible).split())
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
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub(" ", label)).casefold().split())
