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

_PERSIAN_FORMS = str.maketrans("کی", "كي")
# What Arabic has and Persian or Urdu lacks, once those two letters are folded, and the reverse.
_ARABIC_SIGNS = re.compile(
    r"ة\b|[أإ]|\b[وفب]?(?:ال\w{3,}|في|على|عل?شان|كد[ها]|لكن\w*|اللي|"
    r"الذي|التي|هذا|هذه|مش|لسه|كتير|[اأ]نا|احنا|كان[تو]\w?)\b"
)
_OTHER_SIGNS = re.compile(
    r"[گژٹڈڑںھہۀےێۆڵڕټډړږښګڼ\u200c]|\b(?:است|را|كه|از|اين|آن|در|مي|نمي|با|بود|"
    r"شد|براي|ولي|هست|نيست|كرد|دارد|خيلي|اور|كي|كا|كو)\b"
)


def has_arabic(text: str) -> bool:
    return not text.isascii() and _LETTER.search(text) is not None


def normalise(text: str) -> str:
    """Drop diacritics, tatweel and direction marks, and compose letters."""
    text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", _DROPPED.sub("", text)))


def is_evidently_arabic(text: str) -> bool:
    """Whether normalised text is in the Arabic language, and not only in its script."""
    folded = fold_persian(text)
    return len(_ARABIC_SIGNS.findall(folded)) > 3 * len(_OTHER_SIGNS.findall(folded))


def fold_persian(text: str) -> str:
    """Arabic as typed on a Persian keyboard, whose kaf and yeh look the same and are other letters."""
    return text.translate(_PERSIAN_FORMS)


def is_arabic(text: str) -> bool:
    """Whether the text begins in Arabic script or is mostly in it, so that a Latin brand name changes nothing."""
    letters = [unicodedata.bidirectional(character) == "AL" for character in text if character.isalpha()]
    return bool(letters) and (letters[0] or 2 * sum(letters) >= len(letters))
