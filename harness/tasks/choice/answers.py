"""People's answers in a user's table: a word, counts, ratings, or the votes of an imported survey."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Literal

from connectives import arabic
from connectives.dataset_scripts.rows import SO_BUT_LABELS, VOTE_OPTIONS
from connectives.errors import InputError
from connectives.languages import no_wording, usual_connectives
from connectives.text import CLAUSE_ENDS, SENTENCE_ENDS
from ...tables.columns import DROP, word_key
from ...tables.table import UserTable, is_missing, quoted

Measure = Literal["answer", "counts", "ratings"]
Verdict = dict[str, float]
"""Votes or ratings by connective. An answer is a single vote."""

MAX_COUNT = 1_000_000

_COLUMN = re.compile(r"(count|rating)[_ ]+(\S.*)", re.IGNORECASE)
_NO_CONNECTIVES = ("other", "others", "total", "sum", "all", "none", "na", "n", "mean", "sd")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})")
_FRACTION = re.compile(r"(?![1-9]\d{0,2}[.,]\d{3}$)\d+([.,])\d*[1-9]\d*")
_ONE_FIELD = re.compile(r'(?:\{\s*"[^"]*"\s*:|\[)\s*"([^"]*)"\s*[]}]')
_MARKUP = re.compile(r"[][{}<>\\]")
_AROUND_AN_ANSWER = f'{SENTENCE_ENDS}{CLAUSE_ENDS}"„“”«» '
_CODES_FOR_MISSING = frozenset({-9999, -999, -99, -88, -77, -66, -9, 66, 77, 88, 97, 98, 99, 888, 998, 999, 9999})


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


def read_verdicts(
    table: UserTable, language: str, renamed: Mapping[str, str], notes: list[str]
) -> tuple[Measure, list[Verdict]]:
    """A verdict for each row, which is empty where nobody answered. Each connective has one spelling throughout."""
    measure, verdicts = _as_written(table, language, notes)
    written = Counter(word for verdict in verdicts for word in verdict)
    names = {word_key(word): name for word, name in renamed.items()}
    keys = set(map(word_key, written))
    table.used_options.update(
        f"label={word}" for word in (*keys, *(word for word in renamed if word_key(word) in keys))
    )
    if measure == "ratings":
        _refuse_off_scale(table, verdicts)
    inside = {word: as_scored(word, table) for word in written}
    meant = {word: names.get(word_key(word), inside[word]) for word in written}
    if dropped := [word for word in written if meant[word].casefold() in (DROP, *_NO_CONNECTIVES)]:
        notes.append(f"Left out, as no connectives: the answers {', '.join(map(quoted, dropped))}.")
    # Spreadsheets capitalise a cell's first letter unasked, so a spelling in lower case goes first.
    spellings: dict[str, str] = {}
    for word in sorted(written, key=lambda word: (meant[word] != meant[word].lower(), -written[word])):
        spellings.setdefault(word_key(meant[word]), arabic.normalise(meant[word]))
    options = {word: spellings[word_key(meant[word])] for word in written if word not in dropped}
    return measure, [pooled([verdict], measure, options.get) for verdict in verdicts]


def as_scored(word: str, table: UserTable) -> str:
    """Lower-case a connective that stands between arg1 and arg2, or that was typed in capitals, as in COUNT_SO."""
    return word if "masked" in table.layout and not word.isupper() else word.replace("İ", "i").lower()


def _as_written(table: UserTable, language: str, notes: list[str]) -> tuple[Measure, list[Verdict]]:
    columns = word_columns(table, notes)
    answers = _answers(table, "answer") if table.optional("answer") else []
    if columns["count"] and columns["rating"]:
        notes.append("The table has counts and ratings, and the counts are used.")
    if columns["count"]:
        return "counts", _by_row(table, columns["count"], counts=True)
    if columns["rating"]:
        return "ratings", _by_row(table, columns["rating"], counts=False)
    if "connective" in table and (column := table.name_of("rating")):
        ratings = zip(table.filled("connective"), _numbers(table, column, counts=False), strict=True)
        return "ratings", [{} if rating is None else {word: rating} for word, rating in ratings]
    if is_tally(table) and (column := table.name_of("count")):
        notes.append(f'{column} is taken for the number of votes. If it is not, add `column={{"count": ""}}`.')
        words = answers if "answer" in table else _answers(table, "connective")
        counts = zip(words, _numbers(table, column, counts=True), strict=True)
        return "counts", [{word: count or 0} if word else {} for word, count in counts]
    if "answer" in table:
        if "rating" in table:
            notes.append('The ratings are not read. If they rate the answers, add `column={"connective": "answer"}`.')
        return "answer", [{word: 1} if word else {} for word in answers or [""] * len(table)]
    if "votes" in table:
        return "counts", _votes(table, language, notes)
    raise InputError(
        f"{table.source} needs a header row with a column for people's answers: answer, or count_WORD or rating_WORD "
        "for each connective. For so/but it needs the columns: context, arg1, arg2, label. "
        f"It has: {', '.join(map(quoted, table.header[:20]))}. "
        'Rename the columns, or map them with `column={"ROLE": "NAME"}`.'
    )


def is_tally(table: UserTable) -> bool:
    """Whether a row has one connective and its number of votes, as grouping participants' answers gives."""
    return "count" in table and "participant" not in table and ("answer" in table or "connective" in table)


def _answers(table: UserTable, role: str) -> list[str]:
    """The bare words, also where they stand in a record of one field, as jsPsych saves them."""
    cells = [found[1] if (found := _ONE_FIELD.fullmatch(cell)) else cell for cell in table[role]]
    cells = ["" if is_missing(cell) else cell.strip(_AROUND_AN_ANSWER) for cell in cells]
    table.refuse(
        {i: f"the {role} {quoted(cell)} is no connective" for i, cell in enumerate(cells) if _MARKUP.search(cell)},
        "Give each answer a row of its own, with the word alone.",
    )
    return cells


def _refuse_off_scale(table: UserTable, verdicts: Sequence[Verdict]) -> None:
    """A code for "no answer", or a slip of the finger, would outweigh all other ratings."""
    usual = sorted(one for verdict in verdicts for one in verdict.values() if one not in _CODES_FOR_MISSING)
    if not usual:
        return
    reach = max(-usual[len(usual) // 10], usual[len(usual) * 9 // 10], 1)

    def is_off(rating: float) -> bool:
        if rating in _CODES_FOR_MISSING:
            return abs(rating) > 5 * reach or rating < 0 <= usual[0]
        return reach <= 10 and abs(rating) > 5 * max(reach, 2)  # A slider's ratings may crowd at its low end.

    ratings = ((index, one) for index, verdict in enumerate(verdicts) for one in verdict.values())
    table.refuse(
        {index: f"the rating {one:g} lies far off the scale" for index, one in ratings if is_off(one)},
        "If it stands for no answer, empty the cell.",
    )


def word_columns(table: UserTable, notes: list[str]) -> dict[str, dict[str, str]]:
    """For `count` and `rating`, the key of each connective's column."""
    found: dict[str, dict[str, str]] = {"count": {}, "rating": {}}
    taken, skipped = {table.name_of(role) for role in table.roles}, []
    for column, name in zip(table.columns, table.header, strict=True):
        if column in taken or not (match := _COLUMN.fullmatch(name)):
            continue
        words, word = found[match[1].lower()], " ".join(match[2].replace("_", " ").split())
        if word.casefold() in _NO_CONNECTIVES:
            skipped.append(name)
        elif word_key(word) in map(word_key, words):
            raise InputError(f"{table.source} has two columns named {name!r}. Keep one of them.")
        else:
            words[word] = column
    if skipped:
        notes.append(f"Not read, as they name no connective: the columns {', '.join(skipped)}.")
    answers = _answers(table, "answer") if table.optional("answer") else []
    chosen = {word_key(word) for word in answers if word and not word.isdigit()}
    # Beside answers, rating_confidence and count_words are about something else.
    for named in found.values():
        if named and chosen and chosen.isdisjoint(map(word_key, named)):
            notes.append(f"Not read, as they name none of the answers: the columns {', '.join(named.values())}.")
            named.clear()
    return found


def _by_row(table: UserTable, columns: Mapping[str, str], counts: bool) -> list[Verdict]:
    """An empty count is 0, while an empty rating is none."""
    rows = zip(*(_numbers(table, column, counts) for column in columns.values()), strict=True)
    return [
        {word: value or 0 for word, value in zip(columns, row, strict=True) if counts or value is not None}
        for row in rows
    ]


def _numbers(table: UserTable, column: str, counts: bool) -> list[float | None]:
    values: list[float | None] = []
    problems = {}
    # 1,200 is 1.2 in Berlin and 1200 in London, unless another cell shows that the mark is a decimal one.
    decimal = {found[1] for cell in table.columns[column] if (found := _FRACTION.fullmatch(cell))}
    for index, (cell, original) in enumerate(zip(table.columns[column], table.originals[column], strict=True)):
        try:
            value = None if is_missing(cell) else float(cell.replace(",", "."))
        except ValueError:
            value = math.nan
        unclear = counts and isinstance(original, str) and _THOUSANDS.fullmatch(cell) and cell[-4] not in decimal
        if value is not None and (unclear or not (0 if counts else -MAX_COUNT) <= value <= MAX_COUNT):
            problems[index] = f"{column} is {quoted(cell)}"
        values.append(value)
    expected = f"a count from 0 to {MAX_COUNT}, with no thousands separator" if counts else "a number"
    table.refuse(problems, f"It must be {expected}, or empty.")
    return values


def _votes(table: UserTable, language: str, notes: list[str]) -> list[Verdict]:
    """A survey's votes are by relation. The rows name the causal and the concessive connective."""
    words = usual_connectives(language)
    if "label" in table and "connective" in table:
        relations = {key: name for number, name in enumerate(SO_BUT_LABELS) for key in (str(number), name)}
        named = zip(table["label"], table["connective"], strict=True)
        words |= {relations[label]: word for label, word in named if word and label in relations}
    if not {*SO_BUT_LABELS} <= words.keys():
        raise no_wording(language, "are no built-in connectives", "Give the votes as columns count_WORD.")
    words = {relation: words.get(relation, relation) for relation in VOTE_OPTIONS}  # `label=` can name the others
    notes.append(
        f"The votes are taken to be for {', '.join(words.values())}. If participants saw other words, name them as in "
        f'`label={{"{words["temporal"]}": "WORD"}}`.'
    )
    verdicts, problems = [], {}
    for index, cell in enumerate(table["votes"]):
        try:
            votes = dict.fromkeys(VOTE_OPTIONS, 0) | (json.loads(cell or "{}") or {})
            verdicts.append({words[relation]: float(count or 0) for relation, count in votes.items()})
            valid = all(0 <= count <= MAX_COUNT for count in verdicts[-1].values())
        except (ValueError, TypeError, KeyError, OverflowError):
            valid = False
        if not valid:
            problems[index] = f"votes is {quoted(cell)}"
    table.refuse(problems, 'It must be like {"causal": 9, "concessive": 1}, or empty.')
    return verdicts
