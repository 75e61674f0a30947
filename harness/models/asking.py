"""The method `ask`: show a chat model the text with its gap, and the connectives as lettered options."""

import logging
import math
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from connectives.errors import InputError
from connectives.languages import LANGUAGES, identify, language_named, no_wording
from .base import TEXT, Scores, Spelling, Work
from .gaps import Place, Text, TidyGap, as_gaps
from .questions import MOST_TOKENS, ChatModel, Question, Respondent, as_plain_text, choose

log = logging.getLogger(__name__)

LETTERS = "ABCDEFGHIJKLMNOPQRST"
_NO_VOTE = 1e-3  # what each option starts with, so that one without a vote has a finite score


def ask(model: ChatModel, texts: Iterable[Text], connectives: Iterable[str], spelling: Spelling) -> Scores:
    """Score each connective by its letter's log-probability among the letters, averaged over the rotations.

    Where the model gives no probabilities, the score is the logarithm of the share of rotations in which it was chosen.
    """
    words, options, shown, rotations = _lettered(connectives)
    gaps = list(as_gaps(texts, spelling.tidying, spelling.arabic))
    prompt, respondent = _prompt(spelling.language, gaps), model.respondent()
    by_probability, by_votes = np.full((2, len(gaps), len(options)), -math.log(len(options)))
    scores = Scores(by_probability, np.zeros(len(gaps), np.bool_))

    def groups() -> Iterator[list[Question]]:
        for row, gap in enumerate(gaps):
            questions, scores.trimmed[row] = _questions(gap, prompt, rotations, respondent)
            yield questions

    for row, choices in enumerate(choose(model, groups(), len(gaps) * len(options))):
        answered = np.array([not choice.missing for choice in choices.values()])
        if answered.any():
            by_letter = np.array([choice.log_probs for choice in choices.values()])[answered]
            by_probability[row] = _over_rotations(by_letter, shown[answered], len(options))
            by_votes[row] = _votes(by_letter, shown[answered], len(options), next(iter(choices)).text)
        else:
            scores.unanswered[row] = next(iter(choices.values())).missing
    if unanswered := np.count_nonzero(scores.unanswered):
        log.warning("%s gave no answer for %d of %d texts.", respondent.name, unanswered, len(gaps))
    if model.tally.way == TEXT:
        log.info("%s gives no probabilities, so a connective's score is its share of the answers.", respondent.name)
    log_probs = by_votes if model.tally.way == TEXT else by_probability
    # Rounded, so that a model which goes by the letters alone ties exactly.
    scores.log_probs = log_probs[:, [options.index(word) for word in words]].round(12)
    if trimmed := scores.trimmed.sum():
        log.warning("%d of %d texts are too long for %s and lost their far ends.", trimmed, len(gaps), respondent.name)
    return scores


def asking_work(
    model: ChatModel, texts: Iterable[Text], connectives: Iterable[str], spelling: Spelling
) -> Iterator[Work]:
    """List what `ask` would compute or send."""
    *_, rotations = _lettered(connectives)
    gaps = list(as_gaps(texts, spelling.tidying, spelling.arabic))
    prompt, respondent = _prompt(spelling.language, gaps), model.respondent()
    return respondent.answering_work([_questions(gap, prompt, rotations, respondent)[0] for gap in gaps])


def _lettered(connectives: Iterable[str]) -> tuple[list[str], list[str], NDArray[np.intp], list[list[str]]]:
    """Give the connectives in lower case, the distinct options, and each question's options by index and as text."""
    words = list(map(Place(case="lower").write, connectives))
    options = sorted(set(words))  # so that the order in which they were named changes nothing
    if len(options) < 2:
        raise InputError("The method ask compares connectives. Name at least two.")
    # A row for each question, with the option at each letter. Every option has every letter once.
    shown = np.add.outer(range(len(options)), range(min(len(options), MOST_TOKENS))) % len(options)
    return words, options, shown, [[options[one] for one in row] for row in shown]


def _prompt(language: str | None, gaps: Sequence[TidyGap]) -> str:
    """Give the question in a language, or else in the texts' language."""
    code = language_named(language or identify([gap.left + gap.right for gap in gaps]))
    if code not in LANGUAGES or not LANGUAGES[code].question:
        raise no_wording(code, "is no question for the method ask", "Use another `method=`.")
    return LANGUAGES[code].question


def _questions(gap: TidyGap, prompt: str, rotations: list[list[str]], model: Respondent) -> tuple[list[Question], bool]:
    """Write a gap's question for each rotation of the options, and tell whether its far ends had to go."""
    lists = ["\n".join(map("{}. {}".format, LETTERS, map(gap.fit, options))) for options in rotations]
    left, right = whole = [re.sub("_{2,}", "_", side) for side in (gap.left, gap.right)]  # only the gap looks like one
    while True:
        texts = [as_plain_text(prompt.format(text=f"{left}___{right}", options=one)) for one in lists]
        if all(map(model.fits, texts)):
            pairs = zip(texts, rotations, strict=True)
            return [Question(text, tuple(one), LETTERS[: len(one)]) for text, one in pairs], [left, right] != whole
        if not (kept := max(len(left), len(right)) * 4 // 5):
            raise InputError(f"The options alone are too long for {model.name}. Name fewer, or leave out `method=`.")
        left, right = left[-kept:], right[:kept]


def _over_rotations(by_letter: NDArray[np.float64], shown: NDArray[np.intp], count: int) -> NDArray[np.float64]:
    """Give the score of each of `count` options from its letters' scores. Both arrays have a row for each question."""
    if shown.shape[1] == count:
        return np.asarray(np.bincount(shown.ravel(), by_letter.ravel()) / len(shown))
    # Each question showed only some options. Find the scores whose differences best match those within the questions.
    design = np.eye(count)[shown]
    design -= design.mean(axis=1, keepdims=True)
    scores = np.linalg.lstsq(design.reshape(-1, count), by_letter.ravel())[0]
    return np.asarray(scores - np.logaddexp.reduce(scores), np.float64)


def _votes(by_letter: NDArray[np.float64], shown: NDArray[np.intp], count: int, text: str) -> NDArray[np.float64]:
    """Give the logarithm of each option's share of the answers.

    A tie goes to a rotation that is drawn from the text. Ties are common here, and as errors they would put a model
    that guesses far below chance.
    """
    weights = 1 + 1e-6 * np.random.default_rng(zlib.crc32(text.encode(errors="replace"))).random(len(shown))
    votes = np.bincount(shown[range(len(shown)), by_letter.argmax(axis=1)], weights, count) + _NO_VOTE
    return np.asarray(np.log(votes / votes.sum()))
