"""How a model spells the connectives that a task sets against each other."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from connectives.dataset_scripts.errors import InputError

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer


def refuse_alike(scorer: "Scorer", words: Iterable[str], tokens: Iterable[list[str]]) -> None:
    """Two connectives with the same tokens would tie on every item."""
    seen: dict[tuple[str, ...], str] = {}
    for word, spelling in zip(words, map(tuple, tokens), strict=False):
        if spelling in seen:
            raise InputError(f"{seen[spelling]!r} and {word!r} are the same to {scorer.name}. Name others.")
        seen[spelling] = word


def why_unreadable(scorer: "Scorer", words: Iterable[str]) -> str | None:
    """An English model can write Arabic byte by byte, but it has not learnt it."""
    by_letters = [word for word in words if 1 < len(word.replace(" ", "")) <= len(scorer.spell(word))]
    # A character-level model spells everything so.
    if by_letters and scorer.is_one_token("but"):
        return f"{scorer.name} can only spell {by_letters[0]!r} letter by letter, so it hardly knows this language."
    return None
