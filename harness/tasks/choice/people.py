"""People's verdict on an item, in its three forms, and the words that it is about."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from statistics import fmean
from typing import Literal

from connectives.dataset_scripts import arabic
from connectives.dataset_scripts.sentences import folded

Measure = Literal["answer", "counts", "ratings"]
Verdict = dict[str, float]
"""Votes or ratings by connective. An answer is a single vote."""


def word_key(word: str) -> str:
    """Case, diacritics and the keyboard do not make another connective."""
    return folded(arabic.fold_persian(arabic.normalise(word)).strip())


def pooled(verdicts: Iterable[Mapping[str, float]], measure: Measure, option: Callable[[str], str | None]) -> Verdict:
    """Votes summed, or ratings averaged, by the option that each word stands for. A word with none is left out."""
    found = defaultdict(list)
    for verdict in verdicts:
        for word, value in verdict.items():
            if name := option(word):
                found[name].append(value)
    combine = fmean if measure == "ratings" else sum
    # Rounded, so that 0.1 and 0.2 tie with 0.15 and 0.15.
    return {word: round(combine(values), 10) if values[1:] else values[0] for word, values in found.items()}


def favourite(verdict: Mapping[str, float]) -> str | None:
    """None for a tie."""
    top = max(verdict.values())
    best = [word for word, value in verdict.items() if value == top]
    return best[0] if len(best) == 1 else None
