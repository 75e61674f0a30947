"""Whether a clause keeps its first capital in the middle of a sentence, as a name or a German noun does."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from connectives.dataset_scripts.masking import lower_first

# A word after another word or a comma. After a full stop, a colon or a quotation mark, a capital says nothing.
_INNER_WORD = re.compile(r"(?:(?<=[\w,;] )|(?<=\b[DM][rs]\. )|(?<=\bMrs\. ))[^\W\d_]+")
_FIRST_WORD = re.compile(r"\W*([^\W\d_]+)")


@dataclass(frozen=True)
class Casing:
    capitals: frozenset[str] = frozenset()
    keep_all: bool = False

    @classmethod
    def of(cls, texts: Iterable[str], keep_all: bool = False) -> "Casing":
        """From an item's or a file's texts: the words that have a capital inside a sentence more often than not.

        >>> casing = Casing.of(["We flew to Paris.", "The Case For The Ban", "I read the case in the paper."])
        >>> casing.inside("Paris was grey."), casing.inside("The sky was grey.")
        ('Paris was grey.', 'the sky was grey.')
        """
        # A headline in title case says nothing either.
        prose = (text for text in texts if not (len(text.split()) > 3 and text.istitle()))
        counts = Counter(word for text in prose for word in _INNER_WORD.findall(text))
        return cls(frozenset(word for word, count in counts.items() if count > counts[word.lower()]), keep_all)

    def inside(self, clause: str) -> str:
        """The clause as it stands after a connective.

        >>> Casing().inside("İçeri girdik.")
        'içeri girdik.'
        """
        first = _FIRST_WORD.match(clause)
        if self.keep_all or (first and first[1] in self.capitals):
            return clause
        # Python lowers the Turkish İ to an i and a second dot, which is another token.
        return lower_first(clause).replace("i\u0307", "i", 1)
