"""A user's stance rows, from a table or from Python: claims, premises, labels and their splits."""

import logging
import random
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from connectives.dataset_scripts.rows import stance_row
from connectives.errors import InputError
from connectives.languages import foreign_rows, identify

from ...results.store import Row
from ...tables.columns import (
    NEUTRALS,
    Spellings,
    clause_key,
    clauses,
    dropped_rows,
    has_words,
    label_role,
    row_ids,
    row_list,
)
from ...tables.header import TEXT_NAMES, NoHeaderError
from ...tables.reading import Source, checked_table
from ...tables.sheets import ReadOptions
from ...tables.table import UserTable, as_text, is_missing, quoted
from ..corpus import Items

log = logging.getLogger(__name__)

# -1 is not among them: it means "attack" in some corpora, and "unlabelled" in others.
LABELS = Spellings(
    (
        ("attack", "con", "0", "against", "attacks", "contra", "oppose", "disagree", "argument_against", "false", "no"),
        ("support", "pro", "1", "for", "supports", "favor", "favour", "agree", "argument_for", "true", "yes"),
        NEUTRALS,
    )
)

Pair = tuple[str, str]  # the first may be a `Target`

LAYOUTS = [
    ("claim", "premise", "label"),
    ("target", "premise", "label"),
    ("target", "premise", "stance"),  # as in SemEval-2016 and the corpora after it
    ("claim", "premise", "stance"),
]
OPTIONAL = ("topic", "split", "id")

TEST_SHARE = 0.2
# The fewest rows of each label. Training needs several, because it cross-validates.
MIN_ROWS = {"train": 5, "validation": 1, "test": 1}
_DRAWS = 100

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}

SAMPLE, UNSURE = "sample", "unsure"  # in the column `check`
_ALWAYS_WRITTEN = ("prediction", "p_support", "p_attack", "p_neutral", "check")

_SIDES = ("claim", "target")
_LABEL_ROLES = ("label", "stance")


class Target(str):
    """A noun phrase in the place of a claim."""


def stance_label(value: object) -> int:
    """0 for attack, 1 for support and 2 for neutral, from any usual spelling.

    >>> stance_label("Pro"), stance_label("against"), stance_label(1.0)
    (1, 0, 1)
    """
    return LABELS.of(value)


def row_pairs(rows: Sequence[Row]) -> list[Pair]:
    return [(Target(row["target"]) if "target" in row else row["claim"], row["premise"]) for row in rows]


def stance_items(table: UserTable, options: ReadOptions, seed: int | None) -> Items:
    """Without a seed, no split is drawn: the rows keep the user's, or are all in test."""
    role = label_role(table) or "label"
    labels = LABELS.read(table, role, options.labels, both=seed is not None)
    notes: list[str] = []
    first, second, _ = table.layout
    claims, premises = clauses(table, first), clauses(table, second)
    groupings = {"claim": list(map(clause_key, claims)), "premise": list(map(clause_key, premises))}
    topics = claims
    if table.optional("topic"):
        topics = table.filled("topic")
        groupings = {"topic": list(map(clause_key, topics)), **groupings}
    if seed is not None:
        splits = assign_splits(table, labels, groupings, seed, notes)
    elif len(set(splits := given_splits(table))) > 1:
        splits = with_test(splits, notes)
        notes.append(
            f"The split column gives {sizes(splits)}. Without `folds=`, each serves only as that. "
            'To take all rows, give `column={"split": ""}`.'
        )
    else:
        splits = ["test"] * len(table)
    _note_repeats(table, list(zip(groupings["claim"], groupings["premise"], strict=True)), labels, splits, notes)
    language = identify(premises)
    if others := list(foreign_rows(premises, language)):
        notes.append(f"In another language than the rest, yet scored in the same way: {row_list(table, others)}.")

    spellings: dict[str, str] = {}
    items: dict[str, list[dict[str, Any]]] = {split: [] for split in MIN_ROWS if split in splits}
    for index, (row_id, position) in enumerate(zip(ids := row_ids(table, notes), _positions(table), strict=True)):
        items[splits[index]].append(
            stance_row(
                id=row_id,
                topic=spellings.setdefault(clause_key(topics[index]), topics[index]),
                premise=premises[index],
                label=labels[index],
                position=position,
                **{first: claims[index]},
            )
        )
    return Items(language, items, notes, ids)


def _positions(table: UserTable) -> list[int]:
    """Our own datasets record each row's place in its source. A user's column of that name may mean anything."""
    if "masked_clwp" in table and "position" in table and all(cell.isdecimal() for cell in table["position"]):
        return [int(cell) for cell in table["position"]]
    return list(range(len(table)))


def _note_repeats(
    table: UserTable, pairs: list[tuple[str, str]], labels: list[int], splits: list[str], notes: list[str]
) -> None:
    copies = defaultdict(list)
    for index, pair in enumerate(pairs):
        copies[pair].append(index)
    repeats = [indices for indices in copies.values() if len(indices) > 1]
    findings = {
        "Kept, though they repeat an earlier claim and premise": repeats,
        "Of these, the copies disagree on the label": [rows for rows in repeats if len({labels[i] for i in rows}) > 1],
        "Of these, the copies stand in both train and test, which flatters the scores": [
            rows for rows in repeats if {"train", "test"} <= {splits[i] for i in rows}
        ],
    }
    for finding, groups in findings.items():
        if groups:
            notes.append(f"{finding}: {row_list(table, sorted(index for rows in groups for index in rows[1:]))}.")


def assign_splits(
    table: UserTable, labels: Sequence[int], groupings: Mapping[str, Sequence[str]], seed: int, notes: list[str]
) -> list[str]:
    """Each row's split: the user's, or else drawn by the first of `groupings` that allows it."""
    given = given_splits(table)
    if len(set(given)) > 1:
        splits = with_test(given, notes)
        _check_sizes(table, splits, labels)
        notes.append(f"Split as given: {sizes(splits)}.")
        return splits
    reason = f"Every row is in the split {given[0]}" if given else "There is no split column"
    for position, (unit, groups) in enumerate(groupings.items()):
        if test := _draw_test_groups(groups, labels, seed):
            splits = ["test" if group in test else "train" for group in groups]
            notes.append(
                f"{reason}, so the rows are split by {unit} with seed {seed}: {sizes(splits)}, "
                f"with {len(test):,} of {len(set(groups)):,} {unit}s in test."
            )
            if position:
                coarser = list(groupings)[position - 1]
                notes.append(
                    f"No split by {coarser} left enough rows of both labels on each side. "
                    f"Train and test share {coarser}s, so expect lower scores on new ones."
                )
            return splits
    counts = [f"{labels.count(label)} {LABELS.names[label]}" for label in dict.fromkeys([1, 0, *labels])]
    raise InputError(
        f"{table.source} has too few rows: {', '.join(counts[:-1])} and {counts[-1]}. "
        f"Training and testing need at least {MIN_ROWS['train'] + MIN_ROWS['test']} different premises of each. "
        'Add rows, leave a label out as in `label={"neutral": "drop"}`, or use `recipe="zero-shot"`, '
        "which needs no training."
    )


def with_test(splits: list[str], notes: list[str]) -> list[str]:
    if "test" in splits:
        return splits
    notes.append("There are no test rows, so the validation rows are the test set.")
    return ["test" if split == "validation" else split for split in splits]


def given_splits(table: UserTable) -> list[str]:
    """Each row's, or none if there is no such column."""
    if not table.optional("split"):
        return []
    cells = table.filled("split")
    table.refuse(
        {index: f"unknown split {quoted(cell)}" for index, cell in enumerate(cells) if cell.casefold() not in _SPLITS},
        'Use train, validation or test, or ignore the column with `column={"split": ""}`.',
    )
    return [_SPLITS.get(cell.casefold(), "train") for cell in cells]


def _check_sizes(table: UserTable, splits: list[str], labels: Sequence[int]) -> None:
    counts = Counter(zip(splits, labels, strict=True))
    needed = sorted({0, 1, *labels})
    for split, least in MIN_ROWS.items():
        for label in needed:
            name = LABELS.names[label]
            if counts[split, label] < least and (split != "validation" or split in splits):
                raise InputError(
                    f"{table.source} has too few rows: the {split} split has {counts[split, label]} labelled {name}, "
                    f"and needs at least {least} of each label. Add rows, or have them split anew with "
                    '`column={"split": ""}`.'
                )


def sizes(splits: list[str]) -> str:
    return ", ".join(f"{splits.count(split):,} {split}" for split in MIN_ROWS if split in splits) + " rows"


def _draw_test_groups(groups: Sequence[str], labels: Sequence[int], seed: int) -> set[str]:
    """Whole groups that hold about `TEST_SHARE` of the rows and leave every label on each side, or none."""
    counts: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for group, label in zip(groups, labels, strict=True):
        counts[group][label] += 1
    totals = {label: labels.count(label) for label in sorted({0, 1, *labels})}
    wanted = TEST_SHARE * len(labels)
    # Sorted first, so that the order of the user's rows makes no difference.
    order, generator = sorted(counts), random.Random(seed)
    best: set[str] = set()
    best_gap = float("inf")
    for _ in range(_DRAWS):
        generator.shuffle(order)
        test, held = set(), [0] * len(totals)
        for group in order:
            joined = [held[label] + counts[group][label] for label in totals]
            if all(totals[label] - joined[label] >= MIN_ROWS["train"] for label in totals):
                test.add(group)
                held = joined
            if sum(held) >= wanted and all(held):
                break
        if all(held) and (gap := abs(sum(held) - wanted)) < best_gap:
            best, best_gap = test, gap
        if best_gap <= wanted / 2:
            break
    return best


def columns_of(table: Any) -> dict[str, Any]:
    """Those of a DataFrame, a Dataset or a dict of lists, by their names in lower case."""
    if not hasattr(table, "column_names"):
        names = table if isinstance(table, Mapping) else getattr(table, "columns", ())
        if isinstance(table, Mapping) and any(isinstance(cells, str) for cells in table.values()):
            raise InputError("The dict is one pair. Give a list of (claim, premise), or a list for each column.")
        return {str(name).strip().lower(): table[name] for name in names}
    if isinstance(table, Mapping):
        raise InputError(f"The dataset has the splits {', '.join(map(str, table))}. Give one of them.")
    # A dataset numbers its classes as it likes, so their names count. Its -1 is no class, and no index from the end.
    classes = {name: getattr(feature, "names", None) for name, feature in table.features.items()}
    usual = (None, list(LABELS.names[:2]), list(LABELS.names))
    return {
        name.strip().lower(): table[name] if known in usual else list(map(dict(enumerate(known)).get, table[name]))
        for name, known in classes.items()
    }


def labels_of(table: Any, labels: Any) -> list[Any]:
    """`labels` as Python's own values, by default the table's."""
    if labels is None:
        columns = columns_of(table)
        if (labels := columns.get("label", columns.get("stance"))) is None:
            raise InputError("Give `labels=`, or a table with the column label.")
    cells = [np.asarray(label) for label in (labels.to_numpy() if hasattr(labels, "columns") else labels)]
    if isinstance(labels, str) or any(cell.size != 1 for cell in cells):
        raise InputError("Give `labels=` as a list with one label for each pair.")
    return [cell.item() for cell in cells]


def _sides(columns: Collection[str]) -> tuple[str, str]:
    """The claim's column and the premise's. Of two columns, one that has no known name takes the part that is left."""
    texts = ["premise"] if "premise" in columns else [name for name in columns if name in TEXT_NAMES]
    first, second = next((name for name in _SIDES if name in columns), None), next(iter(texts), None)
    known = {*_SIDES, *texts, *_LABEL_ROLES, "split", "id"}
    others = iter([name for name in columns if name not in known] if len(columns) == 2 else ())
    first, second = first or next(others, None), second or next(others, None)
    if first is None or second is None or texts[1:]:
        raise InputError(f"The table has the columns {', '.join(columns)}. Name one claim or target, and one premise.")
    return first, second


def as_pairs(pairs: Any) -> list[Pair]:
    is_target = False
    if columns := columns_of(pairs):
        first, second = _sides(columns)
        if len(columns[first]) != len(columns[second]):
            raise InputError(f"The columns {first} and {second} differ in length. Give a {first} for each {second}.")
        is_target, pairs = first == "target", zip(columns[first], columns[second], strict=True)
    elif isinstance(pairs, str) or not isinstance(pairs, Iterable):
        raise InputError(f"The pairs are {pairs!r:.100}. Give a list of (claim, premise), or a DataFrame.")
    checked = []
    for number, pair in enumerate(pairs, 1):
        parts = tuple(pair) if isinstance(pair, tuple | list | np.ndarray) else ()
        if len(parts) != 2 or not all(isinstance(part, str) and part.strip() for part in parts):
            raise InputError(f"Pair {number} is {pair!r:.100}. Give a list of (claim, premise), both with some text.")
        checked.append(((Target if is_target or isinstance(parts[0], Target) else str)(parts[0]), str(parts[1])))
    if not checked:
        raise InputError("There are no pairs. Give a list of (claim, premise).")
    return checked


class Comments(NamedTuple):
    table: UserTable
    pairs: list[tuple[str, str]]
    labels: dict[int, int]
    """By row, where the table has them."""
    unusable: dict[int, str]
    """By row, why a comment can get no label. Its pair must not be scored."""
    checks: Sequence[str] = ()
    """The column `check`, if `predict` has written this table."""
    label_column: str | None = None
    """The one that has the user's labels, or is to get them."""


def own_column(table: UserTable, name: str) -> str | None:
    """Find a column that `predict` wrote. It has a number after its name where the user had taken that."""
    places, anchors = (
        {place: one for place, one in enumerate(table.columns) if re.fullmatch(rf"{wanted}(_\d)?", one)}
        for wanted in (name, "p_neutral")
    )
    # The user's own columns stand before ours. Those that we always write are found wherever they were moved.
    ours = [place for place in places if anchors and (name in _ALWAYS_WRITTEN or place > max(anchors))]
    return places[min(ours, key=lambda place: abs(place - max(anchors)))] if ours else None


def read_comments(
    source: Source, options: ReadOptions, claim: str | None = None, target: str | None = None
) -> Comments:
    """`claim` or `target` is that of every row."""
    options.check_roles([*chain(*LAYOUTS), *OPTIONAL])
    shared = claim if target is None else target
    if shared is not None and not has_words(shared):
        raise InputError("The claim or target is empty. Give the statement or the topic that the comments are about.")
    layouts = [(side, "premise") for side in _SIDES] if shared is None else [("premise",)]
    try:
        with checked_table(source, options, layouts) as table:
            premises = table.filled("premise", or_empty=True)
            claims = clauses(table, table.layout[0]) if shared is None else [as_text(shared)] * len(table)
            checks = table.columns[check] if (check := own_column(table, "check")) else []
            label_column, labels = _labels(table, options, asked_for=bool(checks))
    except NoHeaderError as error:
        hint = " If all rows are about one claim, give it as `claim=` or `target=`." if shared is None else ""
        raise InputError(f"{error}{hint}") from None
    if shared is not None and (ignored := [side for side in _SIDES if side in table]):
        log.warning("%s has a column %s, but every row gets %s.", table.source, ignored[0], quoted(shared))
    is_target = target is not None or table.layout[0] == "target"
    pairs = list(zip(map(Target, claims) if is_target else claims, premises, strict=True))
    unusable = {row: "no words" if text else "empty" for row, text in enumerate(premises) if not has_words(text)}
    if len(unusable) == len(table):
        raise InputError(f"No comment in {table.source} has a word. Name the comments' column with `column=`.")
    return Comments(table, pairs, labels, unusable, checks, label_column)


def _labels(table: UserTable, options: ReadOptions, asked_for: bool) -> tuple[str | None, dict[int, int]]:
    """Give the column of the labels, and those that some rows have.

    A column of that name with no stance in it is about something else, unless `predict` has asked for labels there.
    """
    if (role := label_role(table)) not in _LABEL_ROLES:
        return None, {}
    cells = table[role]
    left_out = {*dropped_rows(table, options.labels), *(i for i, cell in enumerate(cells) if _is_unlabelled(cell))}
    # A spelling may be for rows that have no label yet, unless it looks like a slip for one that is there.
    unmapped = {cell.casefold() for cell in cells} - options.labels.keys()
    for value in options.labels:
        if LABELS.find(value) is not None or not get_close_matches(value, unmapped, cutoff=0.8):
            table.heeded.add(f"label={value}")
    if not (rows := [index for index in range(len(table)) if index not in left_out]):
        return table.name_of(role), {}
    if not (options.labels or role in table.roles or any(LABELS.find(cells[row]) is not None for row in rows)):
        if not asked_for:
            log.warning("%s: no %s is a stance. To use them, map them with `label=`.", table.source, role)
            return None, {}
        if "label_2" in table:
            return _labels(replace(table, roles={**table.roles, "label": "label_2"}), options, asked_for)
    labels = LABELS.read(table.without(left_out), role, options.labels, both=False)
    return table.name_of(role), dict(zip(rows, labels, strict=True))


def _is_unlabelled(cell: str) -> bool:
    return is_missing(cell) and LABELS.find(cell) is None  # None is neutral.
