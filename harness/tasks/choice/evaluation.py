"""Score connective choice with one model."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from connectives.dataset_scripts import arabic
from connectives.dataset_scripts.errors import InputError
from connectives.harness.display.text import counted
from connectives.harness.results.measures import estimates, warn_if_few
from connectives.harness.results.outcome import Outcome
from connectives.harness.results.result import Result
from connectives.harness.results.store import Row
from connectives.harness.tasks.choice import baselines
from connectives.harness.tasks.choice.ballot import Ballot
from connectives.harness.tasks.choice.metrics import METRICS, TIE, Grid, choice_statistics, column, likeliest
from connectives.harness.tasks.choice.parts import by_part
from connectives.harness.tasks.options import Options
from connectives.harness.tasks.spelling import why_unreadable

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer

# The first that the items allow. Where people tie on all of them, there is no accuracy.
_HEADLINES = ("accuracy", "spearman", "jensen_shannon")
_CALIBRATED_HEADLINES = ("calibrated_accuracy", "calibrated_spearman", "jensen_shannon")
_NOISE = 1e-4  # nats


def evaluate_choice(ballot: Ballot, scorer: "Scorer", options: Options) -> Outcome:
    words, tokens, seed = ballot.options, ballot.tokens(scorer), options.seed
    texts = [item["masked"] for item in ballot.items]
    scores = scorer.read(texts, words, arabic=ballot.arabic)
    rows: list[Row] = [
        item | {"scores": dict(zip(words, line, strict=True))}
        for item, line in zip(ballot.items, scores.log_probs.tolist(), strict=True)
    ]
    grid, groups = Grid.of(rows), [row["group"] for row in rows]
    for key, values in (("prediction", grid.log_probs), ("calibrated_prediction", grid.calibrated)):
        for row, index in zip(rows, likeliest(values), strict=True):
            row[key] = None if index == TIE else words[index]

    metrics = estimates(choice_statistics(grid), {}, groups, seed)
    # Counted in the gaps themselves: a word has other tokens in Chinese, or at the start of a text, than after a space.
    uneven = [line for line in scorer.token_counts(texts, words).tolist() if len(set(line)) > 1]
    unequal = bool(uneven)
    headline = next((name for name in (_CALIBRATED_HEADLINES if unequal else _HEADLINES) if name in metrics), None)
    if headline is None:
        raise InputError(f"In {ballot.corpus.name}, all options have the same rating, so there is nothing to predict.")
    biased = [name for name in metrics if METRICS[name].raw and unequal and scorer.favours_short]
    references = {"chance": baselines.chance(grid), "majority": baselines.majority(grid)}
    half = baselines.split_half(column(rows, "counts", words), seed) if ballot.measure == "counts" else None
    if half is not None:
        references["ceiling"] = dict.fromkeys(("spearman", "calibrated_spearman"), baselines.ceiling(half))

    unit, trimmed = "item" if len(set(groups)) == len(rows) else "group", int(scores.trimmed.sum())
    warnings = [*ballot.corpus.notes, *warn_if_few(unit, groups), *_gaps_in_the_figures(rows, grid, half)]
    warnings += filter(None, [why_unreadable(scorer, words)])
    if biased:
        counts = ", ".join(f"{word} {count}" for word, count in zip(words, uneven[0], strict=True))
        warnings.append(f"Token counts differ ({counts}). Raw figures favour the shorter: read the calibrated ones.")
    if len(set(texts)) > 1 and np.ptp(grid.log_probs, axis=0).max() < _NOISE:
        warnings.append("All items got the same scores. With the method next, a model reads nothing after the gap.")
    if trimmed:
        warnings.append(f"{trimmed} items were too long for the model and were trimmed at their far ends.")
    normalisation = arabic.NORMALISATION if any(arabic.has_arabic(row["masked"]) for row in rows) else "none"
    settings = {"connectives": words, "normalisation": normalisation, "keep_case": options.keep_case or None}
    result = Result(
        **ballot.corpus.identity([scorer], seed, ballot.changes, **settings),
        rows=len(rows),
        metrics=metrics,
        headline=headline,
        interval_unit=unit,
        baselines={
            name: shown
            for name, values in references.items()
            if (shown := {metric: value for metric, value in values.items() if metric in metrics})
        },
        warnings=warnings,
        details={
            "options": words,
            "tokens": tokens,
            "people": ballot.measure,
            "ties": int(np.sum(grid.answers == TIE)),
            "split_half": half,
            "biased_metrics": biased,
            "by_part": by_part(rows, grid),
            "trimmed": trimmed,
        },
    )
    return Outcome(result, rows)


def _gaps_in_the_figures(rows: Sequence[Row], grid: Grid, half: float | None) -> Iterator[str]:
    if ties := int(np.sum(grid.answers == TIE)):
        yield f"People's favourites tie in {counted(ties, 'item')} of {len(rows):,}. Accuracies and AUC omit those."
    if grid.measure == "counts" and half is None:
        yield "There is no split-half ceiling: it needs whole counts, and items with several votes that differ."
