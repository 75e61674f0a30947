"""A user's so/but items: pairs of contexts, one causal and one concessive, for the same two clauses."""

import json
import logging
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from connectives.dataset_scripts.rows import SO_BUT_LABELS, VOTE_OPTIONS, so_but_row
from connectives.errors import InputError
from connectives.languages import words_for
from ...tables.columns import Spellings, arguments, clause_key, clauses, row_ids, row_list, single_language
from ...tables.sheets import ReadOptions
from ...tables.table import UserTable, is_missing, quoted
from ..corpus import Corpus, Items

log = logging.getLogger(__name__)

LAYOUTS = [
    ("context", "arg1", "arg2", "label"),
    ("context", "arg1", "arg2", "relation"),
    ("context", "target", "label"),
    ("context", "target", "relation"),
]
_TEXTS = ("connective", "reasoning", "domain", "source")
# The columns about participants, and the range of each.
MEASURES = {"participants": (0, 10**9), "agreement": (-1, 1), "intended_share": (0, 1)}
OPTIONAL = ("id", "pair_id", "scenario_id", "votes", "split", *_TEXTS, *MEASURES)


def _spellings() -> Spellings:
    but, so = map(words_for, SO_BUT_LABELS)
    return Spellings((("concessive", but[0], "0", "concession", *but), ("causal", so[0], "1", "cause", *so)))


def so_but_items(table: UserTable, options: ReadOptions, name: str) -> Items:
    with table.faults():
        return _items(table, options, name)


def _items(table: UserTable, options: ReadOptions, name: str) -> Items:
    labels = _spellings().read(table, table.layout[-1], options.labels)
    notes: list[str] = []
    contexts, targets = clauses(table, "context"), arguments(table)
    texts = [" ".join([context, *target]) for context, target in zip(contexts, targets, strict=True)]
    language = single_language(table, texts, notes)
    keys = [(clause_key(arg1), clause_key(arg2)) for arg1, arg2 in targets]
    _refuse_answers(table, [arg2 for _, arg2 in keys], labels)
    pair_ids, scenario_ids = _pairs_and_scenarios(table, contexts, keys, labels, notes)
    if table.optional("split"):
        notes.append("Nothing is trained for the so/but task, so the rows of all splits are tested.")
    columns: dict[str, list[Any]] = {
        "id": row_ids(table, notes),
        "pair_id": pair_ids,
        "scenario_id": scenario_ids,
        "context": contexts,
        "arg1": [arg1 for arg1, _ in targets],
        "arg2": [arg2 for _, arg2 in targets],
        "label": labels,
        **{role: cells for role in _TEXTS if (cells := table.optional(role))},
        **{role: _measure(table, role) for role in MEASURES if table.optional(role)},
        **({"votes": _votes(table)} if table.optional("votes") else {}),
    }
    rows = (zip(columns, row, strict=True) for row in zip(*columns.values(), strict=True))
    given = ({role: value for role, value in row if value not in ("", None)} for row in rows)
    items = [so_but_row(**{"source": name, "language": language, **row}) for row in given]
    return Items(language, {"test": items}, notes, columns["id"])


def agreed_on(corpus: Corpus, least: float) -> Corpus:
    """Keep the pairs whose items both have at least this agreement. An item that nobody judged has none."""
    items, lowest = corpus.splits["test"], dict[str, float]()
    for item in items:
        agreement = -math.inf if item["agreement"] is None else item["agreement"]
        lowest[item["pair_id"]] = min(agreement, lowest.get(item["pair_id"], agreement))
    if (highest := max(lowest.values())) == -math.inf:
        raise InputError(
            "`min_agreement=` needs participants' agreement, and nobody has judged both items of a pair in "
            f'{corpus.name}. Use `task="en_original"`, a column agreement, or items from `connectives survey import`.'
        )
    # An alpha of exactly 0.7 may have been computed as 0.6999...
    if not (kept := {pair for pair, agreement in lowest.items() if agreement >= least - 1e-9}):
        raise InputError(
            f"No pair of {corpus.name} has an agreement of {least:g} in both items. The highest is {highest:.3f}, "
            "so lower `min_agreement=`."
        )
    if len(kept) == len(lowest):
        return corpus
    note = f"Kept the {len(kept):,} of {len(lowest):,} pairs whose items both have an agreement of {least:g} or more."
    splits = {"test": [item for item in items if item["pair_id"] in kept]}
    return replace(corpus, splits=splits, limits={"min_agreement": least}, notes=[*corpus.notes, note])


def _refuse_answers(table: UserTable, arg2s: list[str], labels: list[int]) -> None:
    """ "So many came" is a fine Arg2, but only if it also stands with the other label."""
    answers = [re.compile(rf"و?({'|'.join(map(re.escape, words_for(relation)))})\b") for relation in SO_BUT_LABELS]
    present, problems = set(zip(arg2s, labels, strict=True)), {}
    for index, (arg2, label) in enumerate(zip(arg2s, labels, strict=True)):
        if (found := answers[label].match(arg2)) and (arg2, 1 - label) not in present and not table.is_faulty(index):
            problems[index] = f"Arg2 begins with the answer, {quoted(found[0])}"
    table.refuse(problems, "Take the connective out: the model is asked for it.")


def _pairs_and_scenarios(
    table: UserTable, contexts: list[str], keys: list[tuple[str, str]], labels: list[int], notes: list[str]
) -> tuple[list[str], list[str]]:
    given_pairs, given_scenarios = table.optional("pair_id"), table.optional("scenario_id")
    pair_ids = _given_ids(table, "pair_id") if given_pairs else _numbered("pair", keys)
    pairs = defaultdict(list)
    for index, pair in enumerate(pair_ids):
        pairs[pair].append(index)
    problems, whole = {}, []
    # A row that is faulty already says nothing about its pair, and may be the item that another pair lacks.
    sound = [rows for rows in pairs.values() if not any(map(table.is_faulty, rows))]
    strays = any(len(rows) != 2 and any(map(table.is_faulty, rows)) for rows in pairs.values())
    for rows in sound:
        causal = sum(labels[index] for index in rows)
        if (len(rows), causal) == (2, 1):
            whole.append(rows)
        elif len(rows) > 1 or not strays:
            problems[rows[0]] = (
                f"its pair has {causal} causal and {len(rows) - causal} concessive items ({row_list(table, rows)})"
            )
    table.refuse(
        problems,
        "A pair is one item of each label with the same "
        + (
            "pair_id, which no other pair has."
            if given_pairs
            else "Arg1 and Arg2, or the same value in a pair_id column."
        ),
    )
    table.refuse(
        {
            second: f"it has the context of {table.row_name(first)}, with the other label"
            for first, second in whole
            if (contexts[first], keys[first]) == (contexts[second], keys[second])
        },
        "The two items of a pair need different contexts.",
    )
    if given_scenarios:
        scenario_ids = _given_ids(table, "scenario_id")
        table.refuse(
            {
                second: f"its scenario_id is not that of {table.row_name(first)}, the other item of its pair"
                for first, second in whole
                if scenario_ids[first] != scenario_ids[second] and scenario_ids[first]
            },
            "Give both the same.",
        )
    else:
        scenario_ids = _numbered("scenario", (keys[pairs[pair][0]][0] for pair in pair_ids))
    if len(whole) == len(pairs):
        log.info("%s: pairs: %d; scenarios: %d.", table.source, len(pairs), len(set(scenario_ids)))
    if unlike := [second for first, second in whole if keys[first] != keys[second]]:
        notes.append(f"Arg1 or Arg2 differs from that of the pair's other item in {row_list(table, unlike)}.")
    return pair_ids, scenario_ids


def _given_ids(table: UserTable, role: str) -> list[str]:
    spellings: dict[str, str] = {}
    return [spellings.setdefault(cell.casefold(), cell) for cell in table.filled(role)]


def _numbered(prefix: str, keys: Iterable[Hashable]) -> list[str]:
    numbers: dict[Hashable, int] = {}
    return [f"{prefix}-{numbers.setdefault(key, len(numbers) + 1)}" for key in keys]


def _measure(table: UserTable, role: str) -> list[float | None]:
    low, high = MEASURES[role]
    whole = role == "participants"
    values: list[float | None] = []
    problems = {}
    for index, cell in enumerate(table[role]):
        try:
            value = None if is_missing(cell) else _count(cell) if whole else _share(cell)
        except ValueError:
            value = float("nan")
        if value is not None and not (low <= value <= high and (value.is_integer() or not whole)):
            problems[index] = f"{role} is {quoted(cell)}"
        values.append(int(value) if whole and value is not None and not problems else value)
    expected = "a count" if whole else f"a number from {low} to {high}"
    table.refuse(problems, f'It must be {expected}, or empty. To ignore the column, add `column={{"{role}": ""}}`.')
    return values


def _count(cell: str) -> float:
    return float("nan" if re.fullmatch(r"\d{1,3}\.000", cell) else cell)  # 1.000 is one, or a thousand


def _share(cell: str) -> float:
    # Between -1 and 1, a comma can only be a decimal one.
    number = cell.replace(",", ".").replace("\u2212", "-")
    return float(f"{number[:-1].strip()}e-2" if number.endswith("%") else number)


def _votes(table: UserTable) -> list[dict[str, int] | None]:
    votes: list[dict[str, int] | None] = []
    problems = {}
    for index, cell in enumerate(table["votes"]):
        try:
            counts = {
                option: count
                for option, count in json.loads("{}" if is_missing(cell) else cell).items()
                if count is not None
            }
            valid = counts.keys() <= set(VOTE_OPTIONS) and all(count == int(count) >= 0 for count in counts.values())
        except (ValueError, TypeError, AttributeError, OverflowError):
            valid = False
        if valid:
            votes.append({option: int(count) for option, count in counts.items()} or None)
        else:
            problems[index] = f"votes is {quoted(cell)}"
    table.refuse(
        problems,
        'It must be like {"causal": 9, "concessive": 1}, or empty. To ignore the column, add `column={"votes": ""}`.',
    )
    return votes
