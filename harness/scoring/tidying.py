"""One spelling for the text around a gap, however it was typed. A stray space or accent changes a score by nats."""

import re
import unicodedata

from connectives.dataset_scripts import arabic

TIDYING = 2
"""In signatures. Results without it are from before the right side was tokenised in its place."""

# Soft hyphens, zero-width spaces and direction marks: unseen in an editor, yet tokens to a model.
_INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")

_ENDS_IN_PUNCTUATION = re.compile(r"[,;:.!?…،؛؟][\"')\]”’»]*$")
# Thai to Myanmar, Khmer, and Chinese and Japanese, which put no space between words.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_NEAR = 8  # characters


def tidy_text(text: str) -> str:
    """Composed letters and single plain spaces, with those at the ends kept."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))


def tidy_sides(left: str, right: str, in_arabic: bool) -> tuple[str, str]:
    left, right = tidy_text(left).lstrip(), tidy_text(right).rstrip()
    near = left[-_NEAR:]
    # Without the space, the connective would be read as the inside of a word.
    if _ENDS_IN_PUNCTUATION.search(near) and not _UNSPACED.search(near):
        left += " "
    return (arabic.fold_persian(left), arabic.fold_persian(right)) if in_arabic else (left, right)


def touches_latin_letter(left: str, right: str) -> bool:
    """Arabic clitics and Chinese need a mask inside a word. In Latin script it is nearly always a slip."""
    return any(letter.isalpha() and "LATIN" in unicodedata.name(letter, "") for letter in left[-1:] + right[:1])
