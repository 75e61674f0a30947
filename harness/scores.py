"""`score`: a user's texts with a gap, and their connectives' scores as a table."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from connectives import arabic
from connectives.errors import InputError
from connectives.languages import identify, no_wording, usual_connectives, words_for
from connectives.text import MASK, Casing, Gap, so_but_parts, stance_parts
from .common_options import CaseOption, ConnectiveList, LanguageOption, listed
from .models.base import ASK, Scores, Spelling
from .models.loading import open_model
from .models.options import ModelOptions
from .options import option
from .tables.columns import (
    arguments,
    around_mask,
    clauses,
    gaps,
    refuse_left_in,
    single_language,
)
from .tables.header import TEXT_NAMES
from .tables.reading import Source, checked_table, refusing_unused_options
from .tables.sheets import ReadOptions
from .tables.table import UserTable, as_text
from .tables.writing import Columns, TableOutput, with_columns
from .tasks.base import unequal_counts
from .tasks.choice.answers import as_scored, word_columns

log = logging.getLogger(__name__)

MAX_TOP = 100
PAIR = ("claim", "premise")
_LAYOUTS = [("masked",), ("context", "arg1", "arg2"), ("context", "target"), PAIR, ("arg1", "arg2")]


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(ConnectiveList, LanguageOption, CaseOption):
    title = "what to score"

    data: Source = option(
        None,
        "A table with the column masked; or claim and premise; or arg1 and arg2, with any context.",
        metavar="FILE",
    )
    premise_first: bool = option(False, f"Score 'Premise {MASK} claim', and not the reverse.")
    long: bool = option(False, "Give a row for each item and connective, with surprisal, probability and rank.")
    top: int | None = option(None, "List the model's likeliest words at the gap, so many of them.", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.top or 0) > MAX_TOP:
            raise InputError(f"`top=` is {self.top}, and {MAX_TOP} is the limit. Ask for fewer words.")


def score_table(model_name: str, sentence: str | None, keywords: Mapping[str, Any]) -> Columns:
    """Score a user's table or one sentence. A sentence gives its connectives by rank, unless `long` is asked for."""
    options = ScoreOptions.pick(keywords)
    if (sentence is None) == (options.data is None):
        raise InputError(f"Give either a sentence with {MASK}, in quotes and before `connectives=`, or `data=`.")
    table = None
    if sentence is not None:
        if options.premise_first or options.keep_case:
            raise InputError("`premise_first=` and `keep_case=` are for the clauses of `data=`. Leave them out.")
        with refusing_unused_options(ReadOptions.pick(keywords)):
            parts = [around_mask(as_text(sentence))]
    else:
        table, parts = read_masked(options.data, ReadOptions.pick(keywords), options.premise_first, options.keep_case)
    if table is not None:
        TableOutput.pick(keywords).check_cells(table := replace(table, language=options.language))
    language = options.language or identify([left + right for left, right in parts])
    if lists_words := bool(options.top and table is None and not options.long):
        if options.connectives:
            raise InputError("For one sentence, give `top=` or `connectives=`. With `long=True`, you get both.")
        words = []
    else:
        words = listed(options.connectives) if options.connectives else _usual(table, parts, language)
    if table is not None and table.layout != PAIR:  # A premise may well begin with "But".
        refuse_left_in(table, [right for _, right in parts], _answers(table, parts, words))

    model = open_model(model_name, ModelOptions.pick(keywords), "float32")
    if options.top and (model.served or model.method == ASK):
        raise InputError("`top=` needs a local model, and another method than ask. Leave it out.")
    typed = table is None or len(table.layout) == 1  # the spaces around the mask are then the user's
    texts = [Gap(*sides) for sides in parts] if typed else parts
    if words and model.favours_short and (unequal := unequal_counts(model, texts, words)):
        log.warning(
            "The connectives differ in their number of tokens (%s), and every further token lowers a score. "
            "Compare a connective across texts, rather than with a shorter one.",
            unequal,
        )
    if (whole := model.method == "sentence") and not lists_words:
        log.info("Each score covers the connective and the text after it. For the connective alone, use --method next.")
    scores = model.read(texts, words, top_words=options.top or 0, spelling=Spelling(language=language))
    built: Columns = {} if table and typed else {"masked": [MASK.join(sides) for sides in parts]}
    beside = _top_columns(scores, options.top) | _warning_columns(scores)
    if table and not options.long:
        by_word = {f"logp_{word}": one.tolist() for word, one in zip(words, scores.answered.T, strict=True)}
        return with_columns(table, {**built, **by_word, **beside})
    if scores.top_words and lists_words:
        likeliest, log_probs = zip(*scores.top_words[0][: options.top], strict=True)
        return {"word": likeliest, "log_probability": log_probs, "probability": list(map(math.exp, log_probs))}
    long = long_form(words, scores.answered, model.token_counts(texts, words))
    if not options.long:
        return _ranking(long, whole or model.method == ASK)
    # Named beside the user's columns first, so that theirs keep their names.
    added = {**built, **long, **beside}
    columns = with_columns(table, added) if table else added
    rows = [row for row in range(len(parts)) for _ in words]
    return {name: one if len(one) == len(rows) else [one[row] for row in rows] for name, one in columns.items()}


def _top_columns(scores: Scores, count: int | None) -> dict[str, Sequence[Any]]:
    columns: dict[str, Sequence[Any]] = {}
    for rank, guesses in enumerate(islice(zip(*scores.top_words or (), strict=False), count or 0), 1):
        columns[f"top_{rank}"], columns[f"top_{rank}_logp"] = zip(*guesses, strict=True)
    return columns


def _warning_columns(scores: Scores) -> dict[str, Sequence[Any]]:
    """Mark the rows whose scores are not for the text as it was written, if there are any."""
    flags = {"trimmed": scores.trimmed, "mostly_unknown": scores.unreadable, "skipped": scores.unanswered}
    return {name: rows.tolist() for name, rows in flags.items() if rows.any()}


def _answers(table: UserTable, parts: list[tuple[str, str]], words: list[str]) -> list[list[str]]:
    """Each row's own answer, or else the connectives that are scored.

    Where a comma follows, only so and but count, since "but when we left, it poured" is a fine text.
    """
    if known := table.optional("answer") or table.optional("connective"):
        return [[word] for word in known]
    joining = [word for word in words if word.casefold() in (*words_for("causal"), *words_for("concessive"))]
    return [joining if "," in right or "،" in right else words for _, right in parts]


def _usual(table: UserTable | None, parts: list[tuple[str, str]], language: str) -> list[str]:
    """The connectives that a choice table's columns name, or else the four of so/but in the texts' language."""
    if table is not None and table.layout != PAIR:
        columns = word_columns(table, [])
        if len(named := list(columns["count"] or columns["rating"])) > 1:
            log.info("%s: the connectives are those of its columns: %s.", table.source, ", ".join(named))
            return [arabic.normalise(as_scored(word, table)) for word in named]
    if table is not None:
        single_language(table, [left + right for left, right in parts], notes := list[str]())
        for note in notes:
            log.warning(note)
    if not (words := usual_connectives(language)):
        raise no_wording(language, "are no built-in connectives", "Name yours with `connectives=`.")
    return list(words.values())


def _ranking(long: dict[str, Sequence[Any]], renormalised: bool) -> Columns:
    """A whole sentence's probability is tiny, and says little until it is `renormalised` over the options."""
    columns = long | {"probability": list(map(math.exp, long["log_probability"]))}
    names = [
        "connective",
        "log_probability",
        "probability",
        "tokens",
        *(["renormalised_probability"] if renormalised else []),
    ]
    order = np.argsort(np.negative(long["log_probability"]), kind="stable")
    return {name: [columns[name][row] for row in order] for name in names if name in columns}


def read_masked(
    source: Source, options: ReadOptions, premise_first: bool, keep_case: bool = False
) -> tuple[UserTable, list[tuple[str, str]]]:
    """The table, and each row's text left and right of the mask."""
    options.check_roles(chain(*_LAYOUTS))
    named = {"masked" if role in TEXT_NAMES else role for role, name in options.columns.items() if name}
    if not (layouts := [layout for layout in _LAYOUTS if named <= set(layout)]):
        raise InputError(
            f"`column=` names {' and '.join(sorted(named))}, which are not read together. Name those of one layout: "
            f"{'; '.join(map(', '.join, _LAYOUTS))}."
        )
    with checked_table(source, options, layouts) as table:
        return table, _sides(table, premise_first, keep_case)


def _sides(table: UserTable, premise_first: bool, keep_case: bool) -> list[tuple[str, str]]:
    source = table.source
    log.info("%s: %d rows, read from %s.", source, len(table), ", ".join(repr(table.name_of(r)) for r in table.layout))
    if table.layout == PAIR:
        first, second = PAIR[::-1] if premise_first else PAIR
        pairs = list(zip(clauses(table, first), clauses(table, second), strict=True))
        inside = Casing.of(chain(*pairs), keep_case).inside
        return [stance_parts(first, second, inside) for first, second in pairs]
    if premise_first:
        raise InputError(f"`premise_first=` needs the columns claim and premise, but {source} is read from others.")
    if len(table.layout) > 1:
        contexts = table["context"] if "context" in table else [""] * len(table)
        rows = [(context, *target) for context, target in zip(contexts, arguments(table), strict=True)]
        inside = Casing.of(chain(*rows), keep_case).inside
        return [so_but_parts(context, arg1, arg2, inside) for context, arg1, arg2 in rows]
    if keep_case:
        raise InputError(f"`keep_case=` is for clauses that are joined, and the texts of {source} are whole.")
    return gaps(table, "masked")


def long_form(
    connectives: Sequence[str], scores: NDArray[np.float64], tokens: NDArray[np.int64] | None
) -> dict[str, Sequence[Any]]:
    """Give a row for each item and connective. Items count from 1, and equal scores share the better rank."""
    from scipy.special import softmax
    from scipy.stats import rankdata

    columns = {
        "item": np.arange(1, len(scores) + 1).repeat(len(connectives)),
        "connective": np.array(list(connectives) * len(scores), object),
        "log_probability": scores,
        "surprisal_bits": -scores / np.log(2),
        "renormalised_probability": softmax(scores, axis=1),
        "rank": np.where(np.isnan(scores), np.array(None), rankdata(-np.nan_to_num(scores), "min", axis=1).astype(int)),
        **({} if tokens is None else {"tokens": tokens}),
    }
    return {name: values.ravel().tolist() for name, values in columns.items()}
