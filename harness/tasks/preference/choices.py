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
from connectives.harness.tasks.spelling import refuse_alike, why_unreadable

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
        refuse_alike(scorer, self.connectives.values(), tokens.values())
        return tokens

    def why_unreadable(self, scorer: "Scorer") -> str | None:
        return why_unreadable(scorer, [self.connectives[relation] for relation in TWO_WAY])
