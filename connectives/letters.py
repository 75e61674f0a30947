"""Read styled letters, such as the bold ones of social media, as the plain letters that they stand for."""

import re
import unicodedata
from functools import cache

# Modifier letters and small capitals; letterlike, circled and squared letters; full-width and mathematical
# letters and digits; underlining. Saved classifiers rest on this rule, through the signals' versions.
_STYLED = re.compile(
    "[ʰʲʳʷʸˡˢˣⁱⁿᶜᶠᶦᶻɢɪɴʀʏʙʜʟꜰꜱ\u1d00-\u1d5b\u2102-\u2134\u24b6-\u24e9\U0001f130-\U0001f189"
    "\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d7ff\u0332\u0333\u035f]"
)
_LETTER_IN_NAME = re.compile(r"(?:LATIN LETTER SMALL CAPITAL|NEGATIVE \w+ LATIN CAPITAL LETTER) ([A-Z])")
_WIDE_MARK = re.compile("[\u3000\uff01-\uff5e]")
_EAST_ASIAN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")  # whose own punctuation is full-width


def plain_letters(text: str) -> str:
    """Undo the styles. NFKC on the whole text would also rewrite "…", "m²" and Chinese punctuation.

    >>> plain_letters("Buses should 𝗻𝗲𝘃𝗲𝗿 be ｆｒｅｅ！ Nᴇᴠᴇʀ… not 1 m² of it")
    'Buses should never be free! Never… not 1 m² of it'
    """
    if text.isascii():
        return text
    text = _STYLED.sub(lambda found: _plain(found[0]), text)
    return text if _EAST_ASIAN.search(text) else _WIDE_MARK.sub(lambda found: _plain(found[0]), text)


@cache
def _plain(character: str) -> str:
    if unicodedata.combining(character):
        return ""
    plain = character if character in "™℠℡№" else unicodedata.normalize("NFKC", character)
    named = _LETTER_IN_NAME.fullmatch(unicodedata.name(plain[0], ""))
    return named[1].lower() if named else plain
