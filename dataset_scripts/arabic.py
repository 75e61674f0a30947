"""One spelling for Arabic however it was typed: a tokenizer cuts لكن into six pieces once it has diacritics."""

import re
import unicodedata

NORMALISATION = "arabic-1"

_LETTER = re.compile("[\u0621-\u064a\ufb50-\ufdff\ufe70-\ufefc]")
_PRESENTATION_FORMS = re.compile("[\ufb50-\ufdff\ufe70-\ufefc]+")
# Madda and hamza (U+0653 to U+0655) stay: they are halves of decomposed letters.
_DIACRITICS = "\u0610-\u061a\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06ed"
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff"
_DROPPED = re.compile(f"[{_DIACRITICS}\u0640{_DIRECTION_MARKS}]")


def has_arabic(text: str) -> bool:
    return _LETTER.search(text) is not None


def normalise(text: str) -> str:
    """Drop diacritics, tatweel and direction marks, and compose letters."""
    text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", _DROPPED.sub("", text)))
