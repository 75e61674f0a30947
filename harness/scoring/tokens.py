"""From texts and connectives to the token ids of forward passes."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from connectives.dataset_scripts import arabic
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.masking import MASK
from connectives.harness.scoring import tidying

log = logging.getLogger(__name__)

Text = str | tuple[str, str]
Sides = tuple[list[int], list[int]]  # the token ids left and right of a gap

MAX_CHARACTERS = 1_000_000
MAX_CONNECTIVE_TOKENS = 32
_WORD = "a"

_CLOSING_PUNCTUATION = ",.;:!?)،؛؟"


class UnspellableError(InputError):
    """The model's vocabulary cannot write a connective."""


class Anchor(NamedTuple):
    """All of a gap that decides a connective's tokens."""

    before: str
    """A stand-in for the left side."""
    tidy: bool = True
    arabic: bool = False


AFTER_A_WORD = Anchor(f"{_WORD} ")


class Gap(NamedTuple):
    """The plain text on both sides of the mask."""

    left: str
    right: str
    tidy: bool = True
    arabic: bool = False

    @property
    def anchor(self) -> Anchor:
        if not self.left.strip():
            return Anchor("", self.tidy, self.arabic)
        return Anchor(AFTER_A_WORD.before if self.left[-1].isspace() else self.left[-1], self.tidy, self.arabic)


def as_gaps(texts: Iterable[Text], tidy: bool = True, known_arabic: bool = False) -> Iterator[Gap]:
    touching = []
    for index, text in enumerate(texts):
        yield (gap := as_gap(text, index, tidy, known_arabic))
        if tidying.touches_latin_letter(gap.left, gap.right):
            touching.append(index + 1)
    if touching:
        log.warning(
            "In text %d%s, %s touches a letter, so a connective is scored as part of that word. "
            "Add a space, unless you meant that.",
            *(touching[0], f" and {len(touching) - 1:,} more" * (len(touching) > 1), MASK),
        )


def as_gap(text: Text, index: int, tidy: bool = True, known_arabic: bool = False) -> Gap:
    if isinstance(text, str):
        if (masks := text.count(MASK)) != 1:
            raise InputError(
                f"Text {index + 1} has {masks or 'no'} {MASK} placeholders: {text[:80]!r}. Write {MASK} exactly once, "
                "whatever the model's own mask token is, or give a (left, right) tuple."
            )
        left, right = text.split(MASK)
    elif isinstance(text, tuple | list) and len(text) == 2 and all(isinstance(side, str) for side in text):
        left, right = text[0] + " ", text[1]
        if not right[:1].isspace() and right[:1] not in _CLOSING_PUNCTUATION:
            right = " " + right
    else:
        raise InputError(f"Text {index + 1} is {text!r:.80}. Give a string with {MASK} or a (left, right) tuple.")
    if len(left) + len(right) > MAX_CHARACTERS:
        raise InputError(f"Text {index + 1} has more than {MAX_CHARACTERS:,} characters. Cut it to its two clauses.")
    if arabic.has_arabic(left + right):
        left, right = arabic.normalise(left), arabic.normalise(right)
    if not tidy:
        return Gap(left, right, tidy)
    in_arabic = known_arabic or (arabic.has_arabic(left + right) and arabic.is_evidently_arabic(f"{left} {right}"))
    return Gap(*tidying.tidy_sides(left, right, in_arabic), tidy, in_arabic)


class Encoder:
    """A tokenizer as the scorer uses it: users' text never becomes a special token."""

    def __init__(self, tokenizer: Any, max_length: int, model_name: str) -> None:
        self.tokenizer, self.model_name = tokenizer, model_name
        self.room: int = max_length - tokenizer.num_special_tokens_to_add()
        """For the text's own tokens."""
        self._unknown: int = tokenizer.unk_token_id
        self._special = set(tokenizer.all_special_ids)

    def _tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        options = {"add_special_tokens": False, "split_special_tokens": True, "return_attention_mask": False}
        ids: list[list[int]] = self.tokenizer(list(texts), verbose=False, **options)["input_ids"]
        return ids

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self._tokenise(texts)
        for index, ids in enumerate(encoded):
            # A SentencePiece vocabulary holds `<mask>` as an ordinary piece too, which only a space breaks up.
            if found := self._special.intersection(ids):
                text = texts[index]
                for token in self.tokenizer.convert_ids_to_tokens(sorted(found)):
                    text = text.replace(token, f"{token[0]} {token[1:]}")
                encoded[index] = ids if text == texts[index] else self._tokenise([text])[0]
        return encoded

    def sides(self, gaps: Sequence[Gap]) -> list[Sides]:
        # The space before the mask belongs to the connective's token.
        lefts = self.encode([gap.left.rstrip() for gap in gaps])
        # Tokenised alone, a right side would begin a new word: SentencePiece puts a space before its comma.
        [word] = self.encode([_WORD])
        rights = self.encode([_WORD * gap.tidy + gap.right for gap in gaps])
        for index, (gap, ids) in enumerate(zip(gaps, rights, strict=True)):
            if gap.tidy:
                rights[index] = ids[len(word) :] if ids[: len(word)] == word else self.encode([gap.right])[0]
        return list(zip(lefts, rights, strict=True))

    def is_unreadable(self, ids: list[int]) -> bool:
        return 3 * ids.count(self._unknown) > len(ids)

    def spell(self, connective: str, anchor: Anchor = AFTER_A_WORD) -> tuple[int, ...]:
        """The tokens that the connective has after `anchor`."""
        word = " ".join((arabic.normalise(connective) if arabic.has_arabic(connective) else connective).split())
        if anchor.tidy:
            word = tidying.tidy_text(word).strip()
            # With no text around it, the word alone must tell its language.
            if anchor.arabic or (anchor is AFTER_A_WORD and arabic.is_evidently_arabic(word)):
                word = arabic.fold_persian(word)
        if not word:
            raise InputError("A connective is empty. Name each one, as in ['so', 'but'].")
        before, joined, alone = self.encode([anchor.before.rstrip(), anchor.before + word, word])
        merged = joined[: len(before)] != before or len(joined) == len(before)
        ids = tuple(alone if merged else joined[len(before) :])
        if len(ids) > min(MAX_CONNECTIVE_TOKENS, self.room):
            raise InputError(
                f"The connective {connective[:60]!r} has {len(ids)} tokens, and the limit is "
                f"{min(MAX_CONNECTIVE_TOKENS, self.room)}. Give each connective as a string of its own."
            )
        return self._known(ids, connective)

    def bare_entry(self, connective: str) -> tuple[int, ...]:
        """The one token that the fill-mask pipeline takes for a target: often a word-internal piece."""
        entry = self.tokenizer.convert_tokens_to_ids(connective)
        if entry is None or entry == self._unknown:
            return self._known(tuple(self.encode([connective])[0][:1]), connective)
        return (entry,)

    def _known(self, ids: tuple[int, ...], connective: str) -> tuple[int, ...]:
        if not ids or self._unknown in ids:
            raise UnspellableError(
                f"{self.model_name} cannot spell {connective!r}: it becomes the unknown token. "
                "Use a model for this language, or another connective."
            )
        return ids


def trim(sides: Sides, room: int) -> Sides:
    """The same object if both sides fit, and otherwise what is nearest to the gap."""
    left, right = sides
    if len(left) + len(right) <= room:
        return sides
    kept = min(len(left), max(room // 2, room - len(right)))
    return left[len(left) - kept :], right[: room - kept]
