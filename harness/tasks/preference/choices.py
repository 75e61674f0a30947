"""Which connectives a so/but task compares, and whether a model can spell them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from connectives.dataset_scripts import arabic
from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.dataset_scripts.languages import LANGUAGES, Language
from connectives.harness.scoring.tokens import UnspellableError
from connectives.harness.tasks.corpus import Corpus

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer

OTHER = "other"
TWO_WAY = ("causal", "concessive")
DISTRACTORS = ("temporal", "expansion")


@dataclass(frozen=True)
class Choices:
    language_name: str
    connectives: dict[str, str]
    """By relation: the two, or all four."""
    arabic: bool = False
    """Whether the items are known to be Arabic. The script alone could be Persian or Urdu."""

    @property
    def language(self) -> Language | None:
        return LANGUAGES.get(self.language_name)

    @classmethod
    def of(cls, corpus: Corpus, named: Mapping[str, str], language: str | None, two_way: bool) -> "Choices":
        """The language's own connectives, with the user's in their place."""
        if language not in (None, OTHER, *LANGUAGES):
            raise unknown_name("language", str(language), [*LANGUAGES, OTHER])
        stated = language is not None or not corpus.user_data
        if language is None or not corpus.user_data:
            # Latin script says little, so a user who names both connectives may mean any language.
            unknown = (
                corpus.user_data and not LANGUAGES[corpus.language].in_arabic_script and set(TWO_WAY) <= named.keys()
            )
            language = OTHER if unknown else corpus.language
        connectives = {**(LANGUAGES[language].options if language in LANGUAGES else {}), **named}
        if two_way:
            connectives = {relation: word for relation, word in connectives.items() if relation in TWO_WAY}
        if set(connectives) not in ({*TWO_WAY}, {*TWO_WAY, *DISTRACTORS}):
            raise InputError(
                "For another language, give `so=` and `but=`, and both or neither of `when=` and `in_fact=`."
            )
        for word in connectives.values():
            if arabic.has_arabic(word) != LANGUAGES[corpus.language].in_arabic_script:
                raise InputError(
                    f"{word!r} is not in the script of the task {corpus.name}. Choose the task with `task=`."
                )
        spelt = {relation: arabic.normalise(word).strip() for relation, word in connectives.items()}
        ordered = {relation: spelt[relation] for relation in (*TWO_WAY, *DISTRACTORS) if relation in spelt}
        return cls(language, ordered, stated and language in LANGUAGES and LANGUAGES[language].in_arabic_script)

    def tokens(self, scorer: "Scorer") -> dict[str, list[str]]:
        """The model's tokens by relation, without the distractors if it cannot spell them."""
        tokens = {relation: scorer.spell(self.connectives[relation]) for relation in TWO_WAY}
        with suppress(UnspellableError):
            tokens = {relation: scorer.spell(word) for relation, word in self.connectives.items()}
        if len({tuple(spelling) for spelling in tokens.values()}) < len(tokens):
            raise InputError(
                f"Two of {', '.join(self.connectives.values())} are the same to {scorer.name}. Name others."
            )
        return tokens

    def why_unreadable(self, scorer: "Scorer") -> str | None:
        """An English model can write Arabic byte by byte, but it has not learnt it."""

        def by_letters(word: str) -> bool:
            return 1 < len(word.replace(" ", "")) <= len(scorer.spell(word))

        words = [self.connectives[relation] for relation in TWO_WAY]
        # A character-level model spells everything so.
        if any(map(by_letters, words)) and scorer.is_one_token("but"):
            word = next(filter(by_letters, words))
            return f"{scorer.name} can only spell {word!r} letter by letter, so it hardly knows this language."
        return None
