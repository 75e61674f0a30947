"""Put questions with lettered options to a chat model, on this machine or on a server, and read what it chooses."""

import logging
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from connectives.errors import InputError
from ..progress import progress
from .base import Tally, Work

log = logging.getLogger(__name__)

MOST_TOKENS = 20  # of the likeliest, that a server gives
NO_THINKING = {"enable_thinking": False}  # for the chat template, so that a reasoning model answers at once

# Why a question has no answer.
FILTERED, TOO_LONG, CUT_OFF, NO_ANSWER = "content filter", "too long", "cut off", "refused or unclear"

_FIRST_QUESTIONS = 32  # after so many, a model that hardly ever answers is stopped
_QUESTIONS_AT_ONCE = 2048
_LEAST_REST = 1e-7  # a server's probabilities add up no more exactly

_CONTROL_TOKEN = re.compile(r"<[^\s<>]+>|\[/?[A-Z_]+\]")  # such as <|im_end|>, </s> and [INST]
_THOUGHT_START = re.compile(r"<think(?:ing)?>|\[THINK\]|<\|channel\|>analysis")
_THOUGHT_END = re.compile(r"</think(?:ing)?>|\[/THINK\]|<\|channel\|>final<\|message\|>")
_DECLARED = re.compile(r"(?i:answer|boxed|إجابة)(?i:\W+(?:is|would be|option|letter|text|هي))*\W+([A-Z])(?![\w'’])")
_LINE_START = re.compile(r"^[^\w\n]*([A-Z])(?:[^\w\n]*$|\*{0,2}[.):])", re.MULTILINE)
# Not the pronoun I, the article at a sentence's start, or a letter that is ruled out.
_IN_PROSE = re.compile(
    r"(?:^|[.!?]\s)A (?!is\b|fits\b|or\b|and\b)|\b[Nn]ot [A-Z]\b|\b([A-HJ-Z])(?![\w'’])", re.MULTILINE
)

Tokens = Sequence[tuple[str, float]]  # each with its log-probability


class Question(NamedTuple):
    """All that the model is shown, and the options that the text lists, each with its letter."""

    text: str
    options: tuple[str, ...]
    letters: str

    def begins_with_letter(self, tokens: Tokens) -> bool:
        """Whether the likeliest of the tokens is an option's letter."""
        return bool(tokens) and bare(likeliest(tokens)) in tuple(self.letters)

    def letter_in(self, reply: str) -> str:
        """Find the chosen letter in a reply, after any reasoning. It is empty unless the reply clearly chooses one.

        >>> question = Question("", ("so", "but"), "AB")
        >>> [question.letter_in(one) for one in ("<think>A?</think>**B**", "The answer is A.", "But", "A or B")]
        ['B', 'A', 'B', '']
        """
        if _THOUGHT_START.search(reply := _THOUGHT_END.split(reply)[-1]):
            return ""
        alone = reply.strip().strip("*`\"'.").casefold()
        named = [letter for letter, one in zip(self.letters, self.options, strict=True) if one.casefold() == alone]
        readings = [named, [alone.upper()] * (len(alone) == 1), _DECLARED.findall(reply)[-1:]]
        for found in (*readings, _LINE_START.findall(reply), _IN_PROSE.findall(reply)):
            if len(letters := set(found) & set(self.letters)) == 1:
                return str(letters.pop())
        return ""


class Answer(NamedTuple):
    """A respondent gives `tokens` where it can, or else `letter`, or else why the answer is `missing`."""

    tokens: Tokens = ()
    """The likeliest tokens at the place of the answer's letter."""
    letter: str = ""
    missing: str = ""
    said: str = ""
    """What came in place of an answer."""


class Respondent(Protocol):
    """A model that can be asked."""

    @property
    def name(self) -> str: ...

    def fits(self, text: str) -> bool:
        """Whether a question is short enough, as far as is known."""

    def answer(self, groups: Sequence[Sequence[Question]]) -> Iterator[tuple[Question, Answer]]:
        """Yield each distinct question with its answer, in any order. The questions of a group begin alike."""

    def answering_work(self, groups: Sequence[Sequence[Question]]) -> Iterator[Work]:
        """List what `answer` would compute or send."""


class ChatModel(Protocol):
    """A model with the method `ask`."""

    @property
    def tally(self) -> Tally: ...

    def respondent(self) -> Respondent: ...


class Choice(NamedTuple):
    log_probs: NDArray[np.float64]
    """Of each letter among the letters. An answer that was read from text counts as certain, and none as even."""
    missing: str = ""
    is_from_text: bool = False


def choose(asked: ChatModel, groups: Iterable[Sequence[Question]], total: int) -> Iterator[dict[Question, Choice]]:
    """Ask `total` questions, in groups that begin alike. Yield each group's choices, and add them to the tally."""
    model, tally = asked.respondent(), asked.tally
    said, distinct, bounded = Counter[str](), 0, 0
    with progress(total, Path(model.name).name, "questions") as advance:
        for batch in _batches(groups):
            uses, choices = Counter(question for group in batch for question in group), {}
            for question, answer in model.answer(batch):
                choices[question], absent = _choice(question, answer)
                distinct, bounded = distinct + 1, bounded + absent
                if answer.missing:
                    tally.unanswered[answer.missing] += uses[question]
                    said[f"{answer.said!r:.60}" if answer.said else answer.missing] += 1
                tally.with_probabilities += uses[question] * bool(answer.tokens)
                tally.in_text += uses[question] * bool(answer.letter)
                advance(uses[question])
            if distinct >= _FIRST_QUESTIONS and said.total() - said[FILTERED] - said[TOO_LONG] > 0.9 * distinct:
                raise _no_answers(model.name, said, distinct)
            yield from ({question: choices[question] for question in group} for group in batch)
    if said and tally.unanswered.total() == tally.asked:
        raise _no_answers(model.name, said, distinct)
    if bounded:
        log.info("%d letters were not among the top tokens of %s, and got their upper bound.", bounded, model.name)


def _no_answers(name: str, said: Counter[str], asked: int) -> InputError:
    return InputError(
        f"{name} chose no option in {said.total():,} of {asked:,} questions. In place of one came: "
        f"{', '.join(f'{what} ({count:,})' for what, count in said.most_common(5))}. "
        "Use a model that follows instructions, and has room for the question and its answer."
    )


def _batches(groups: Iterable[Sequence[Question]]) -> Iterator[list[Sequence[Question]]]:
    batch, room = [], _FIRST_QUESTIONS
    for group in groups:
        batch.append(group)
        if (room := room - len(group)) <= 0:
            yield batch
            batch, room = [], _QUESTIONS_AT_ONCE
    if batch:
        yield batch


def _choice(question: Question, answer: Answer) -> tuple[Choice, int]:
    """Renormalise over the letters, and count the letters that the answer's tokens lack.

    Such a letter gets its upper bound: no more than the least likely token that is there, nor than all that is left.
    """
    tokens = answer.tokens or [(answer.letter, 0.0)]
    given = np.array([log_prob for _, log_prob in tokens])
    bound = min(given.min(), math.log(max(1 - np.exp(given).sum(), _LEAST_REST)))
    spelt = [bare(token) for token, _ in tokens]
    found = [given[[one == letter for one in spelt]] for letter in question.letters]
    scores = np.array([np.logaddexp.reduce(own) if own.size else bound for own in found])
    absent = sum(not own.size for own in found) if answer.tokens else 0
    return Choice(scores - np.logaddexp.reduce(scores), answer.missing, bool(answer.letter)), absent


def bare(token: str) -> str:
    """Take away a token's space, also as a vocabulary writes it, and any bracket or emphasis before it."""
    return token.strip().lstrip("Ġ▁(*")


def likeliest(tokens: Tokens) -> str:
    return max(tokens, key=lambda one: one[1])[0]


def has_thought(text: str) -> bool:
    return bool(_THOUGHT_START.search(text) or _THOUGHT_END.search(text))


def common_start(*sequences: Sequence[object]) -> int:
    """Count the first items that all have."""
    return sum(1 for _ in takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False)))


def as_plain_text(text: str) -> str:
    """Put a space into whatever a model's tokenizer may take for a control token, such as the end of a turn."""
    return _CONTROL_TOKEN.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)
