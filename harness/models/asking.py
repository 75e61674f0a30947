"""The method `ask`: show a model the text with its gap and lettered options, and read its answer's first token.

The questions and their scores are made here, for local models and servers alike.
"""

import logging
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from connectives import arabic
from connectives.errors import InputError
from connectives.languages import LANGUAGES
from ..progress import progress
from .base import Scores, Spelling, Work
from .gaps import Place, Text, TidyGap, as_gaps

log = logging.getLogger(__name__)

LETTERS = "ABCDEFGHIJKLMNOPQRST"  # as many as the likeliest tokens that a server gives
NO_THINKING = {"enable_thinking": False}  # for the chat template, so that a reasoning model answers at once

_FIRST_TEXTS = 32  # after so many, a model that gives no letters is stopped
_QUESTIONS_AT_ONCE = 2048
_LEAST_REST = 1e-7  # a server's probabilities add up no more exactly
_CONTROL_TOKEN = re.compile(r"<[^\s<>]+>|\[/?[A-Z_]+\]")  # such as <|im_end|>, </s> and [INST]

Answer = list[tuple[str, float]]
"""The likeliest first tokens of an answer, with their log-probabilities."""


class Respondent(Protocol):
    """A model that can be asked."""

    name: str

    def fits(self, question: str) -> bool:
        """Whether the question is short enough, as far as is known."""

    def answer(self, groups: Sequence[Sequence[str]]) -> Iterator[tuple[str, Answer]]:
        """Yield each distinct question with its answer, in any order. The questions of a group begin alike."""

    def answering_work(self, groups: Sequence[Sequence[str]]) -> Iterator[Work]:
        """List what `answer` would compute or send."""


def ask(model: Respondent, texts: Iterable[Text], connectives: Iterable[str], spelling: Spelling) -> Scores:
    """Score each connective by its letter's log-probability among the letters, averaged over the rotations."""
    words, options, shown, rotations = _lettered(connectives)
    prompt, letters = _prompt(options), LETTERS[: shown.shape[1]]
    gaps = list(as_gaps(texts, spelling.tidying, spelling.arabic))

    scores = Scores(np.zeros((len(gaps), len(words))), np.zeros(len(gaps), np.bool_))
    said, bounded, columns = Counter[str](), 0, [options.index(word) for word in words]
    starts = [0, *range(_FIRST_TEXTS, len(gaps), math.ceil(_QUESTIONS_AT_ONCE / len(options)))]
    with progress(len(gaps) * len(options), Path(model.name).name, "questions") as advance:
        for start, end in zip(starts, [*starts[1:], len(gaps)], strict=True):
            groups = {}
            for row in range(start, end):
                groups[row], scores.trimmed[row] = _questions(gaps[row], prompt, rotations, model)
            uses, read = Counter(question for group in groups.values() for question in group), {}
            for question, answer in model.answer(list(groups.values())):
                said[max(answer, key=lambda token: token[1])[0].strip()] += 1
                read[question], missing = _letter_scores(answer, letters)
                bounded += missing
                advance(uses[question])
            _check_answers(model.name, said, letters)
            for row, group in groups.items():
                scores.log_probs[row] = _over_rotations(np.array([read[one] for one in group]), shown)[columns]
    scores.log_probs = scores.log_probs.round(12)  # a model that goes by the letters alone ties exactly
    if bounded:
        log.info("%d letters were not among the top tokens of %s, and got their upper bound.", bounded, model.name)
    if trimmed := scores.trimmed.sum():
        log.warning("%d of %d texts are too long for %s and lost their far ends.", trimmed, len(gaps), model.name)
    return scores


def asking_work(
    model: Respondent, texts: Iterable[Text], connectives: Iterable[str], spelling: Spelling
) -> Iterator[Work]:
    """List what `ask` would compute or send."""
    _, options, _, rotations = _lettered(connectives)
    prompt, gaps = _prompt(options), as_gaps(texts, spelling.tidying, spelling.arabic)
    return model.answering_work([_questions(gap, prompt, rotations, model)[0] for gap in gaps])


def _lettered(connectives: Iterable[str]) -> tuple[list[str], list[str], NDArray[np.intp], list[list[str]]]:
    """Give the connectives in lower case, the distinct options, and each question's options by index and as text."""
    words = list(map(Place(case="lower").write, connectives))
    options = sorted(set(words))  # so that the order in which they were named changes nothing
    if len(options) < 2:
        raise InputError("The method ask compares connectives. Name at least two.")
    # A row for each question, with the option at each letter. Every option has every letter once.
    shown = np.add.outer(range(len(options)), range(min(len(options), len(LETTERS)))) % len(options)
    return words, options, shown, [[options[one] for one in row] for row in shown]


def _prompt(options: Sequence[str]) -> str:
    """Choose the prompt of the options' language: by their script, and then by how many of them it lists."""
    in_arabic, worded = arabic.is_arabic(" ".join(options)), [one for one in LANGUAGES.values() if one.question]
    return max(
        worded, key=lambda one: (one.in_arabic_script == in_arabic, sum(map(one.is_connective, options)))
    ).question


def common_start(*sequences: Sequence[object]) -> int:
    """Count the first items that all have."""
    return sum(1 for _ in takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False)))


def as_plain_text(text: str) -> str:
    """Put a space into whatever a model's tokenizer may take for a control token, such as the end of a turn."""
    return _CONTROL_TOKEN.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)


def _questions(gap: TidyGap, prompt: str, rotations: list[list[str]], model: Respondent) -> tuple[list[str], bool]:
    """Write a gap's question for each rotation of the options, and tell whether its far ends had to go."""
    lists = ["\n".join(map("{}. {}".format, LETTERS, map(gap.fit, options))) for options in rotations]
    left, right = whole = [re.sub("_{2,}", "_", side) for side in (gap.left, gap.right)]  # only the gap looks like one
    while True:
        questions = [as_plain_text(prompt.format(text=f"{left}___{right}", options=one)) for one in lists]
        if all(map(model.fits, questions)):
            return questions, [left, right] != whole
        if not (kept := max(len(left), len(right)) * 4 // 5):
            raise InputError(f"The options alone are too long for {model.name}. Name fewer, or leave out `method=`.")
        left, right = left[-kept:], right[:kept]


def _letter_scores(answer: Answer, letters: str) -> tuple[NDArray[np.float64], int]:
    """Give each letter's log-probability among the letters, and count the letters that the answer lacks.

    A missing letter gets its upper bound: no more than the least likely token that is there, nor than all that is left.
    """
    given = np.array([log_prob for _, log_prob in answer])
    bound = min(given.min(), math.log(max(1 - np.exp(given).sum(), _LEAST_REST)))
    found = [given[[token.strip() == letter for token, _ in answer]] for letter in letters]
    scores = np.array([np.logaddexp.reduce(tokens) if tokens.size else bound for tokens in found])
    return scores - np.logaddexp.reduce(scores), sum(not tokens.size for tokens in found)


def _over_rotations(by_letter: NDArray[np.float64], shown: NDArray[np.intp]) -> NDArray[np.float64]:
    """Give each option's score from those of its letters. Both arguments have a row for each question."""
    count, letters = shown.shape
    if letters == count:
        return np.asarray(np.bincount(shown.ravel(), by_letter.ravel()) / count)
    # Each question showed only some options. Find the scores whose differences best match those within the questions.
    design = np.eye(count)[shown]
    design -= design.mean(axis=1, keepdims=True)
    scores = np.linalg.lstsq(design.reshape(-1, count), by_letter.ravel())[0]
    return np.asarray(scores - np.logaddexp.reduce(scores), np.float64)


def _check_answers(name: str, said: Counter[str], letters: str) -> None:
    others = Counter({token: count for token, count in said.items() if token not in tuple(letters)})
    if 2 * others.total() > said.total():
        raise InputError(
            f"{name} began {others.total():,} of {said.total():,} answers with no option's letter. It said: "
            f"{', '.join(f'{token!r:.40} ({count:,})' for token, count in others.most_common(5))}. "
            "The method ask needs a model that answers at once. Switch off any thinking, or use another `method=`."
        )
