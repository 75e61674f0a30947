"""A user's stance rows: claims, premises, labels and their splits."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from connectives.dataset_scripts.rows import stance_row
from connectives.errors import InputError
from connectives.languages import foreign_rows
from ...stance.comments import LABELS, Comment, comments_of_rows, comments_of_table
from ...stance.passages import passages
from ...tables.columns import (
    clause_key,
    clauses,
    label_role,
    language_of,
    row_ids,
    row_list,
)
from ...tables.sheets import ReadOptions
from ...tables.table import UserTable, quoted
from ..corpus import Corpus, Item, Items

TEST_SHARE = 0.2
# The fewest rows of each label. Training needs several, because it cross-validates.
MIN_ROWS = {"train": 5, "validation": 1, "test": 1}
_DRAWS = 100

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def stance_items(table: UserTable, options: ReadOptions, seed: int | None) -> Items:
    """Without a seed, no split is drawn: the rows keep the user's, or are all in test."""
    if table.optional("masked"):
        raise InputError(
            f"{table.source} has a column masked, but in stance the recipe words the text around the gap. Ignore the "
            'column with `column={"masked": ""}`, put your wording into a recipe of your own with `recipe=`, or score '
            "these very texts with `connectives score`."
        )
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
    language = language_of(table, premises)
    if others := list(foreign_rows(premises, language)):
        notes.append(f"In another language than the rest, yet scored in the same way: {row_list(table, others)}.")

    comments = comments_of_table(table, claims, first == "target")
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
            | _reply_fields(comments[index])
        )
    return Items(language, items, notes, ids)


def _reply_fields(comment: Comment) -> dict[str, str]:
    """Give a row's parent, and its line breaks if they change what is read. Other rows keep their revision."""
    has_structure = comment.written and passages(comment) != passages(replace(comment, written=""))
    fields = {"parent": comment.parent, "written": comment.written if has_structure else ""}
    return {name: text for name, text in fields.items() if text}


def _positions(table: UserTable) -> list[int]:
    """Our own datasets record each row's place in its source. A user's column of that name may mean anything."""
    if "masked_clwp" in table and "position" in table and all(cell.isdecimal() for cell in table["position"]):
        return [int(cell) for cell in table["position"]]
    return list(range(len(table)))


def _note_repeats(
    table: UserTable, pairs: list[tuple[str, str]], labels: list[int], splits: list[str], notes: list[str]
) -> None:
    copies = defaultdict(list)
    for index, pair in enumerate(zip(pairs, splits, strict=True)):
        copies[pair].append(index)
    repeats = [indices for indices in copies.values() if len(indices) > 1]
    findings = {
        "Kept, though they repeat an earlier claim and premise": repeats,
        "Of these, the copies disagree on the label": [rows for rows in repeats if len({labels[i] for i in rows}) > 1],
    }
    for finding, groups in findings.items():
        if groups:
            notes.append(f"{finding}: {row_list(table, sorted(index for rows in groups for index in rows[1:]))}.")


def without_seen_pairs(corpus: Corpus, folds: bool) -> Corpus:
    """Leave out each held-out row whose claim and premise a fit would have seen. With folds, a pair keeps one topic."""
    homes: dict[tuple[str, ...], str] = {}  # each pair's first topic, or its being in train
    splits: dict[str, list[Item]] = {}
    for split, rows in sorted(corpus.splits.items(), key=lambda named: named[0] != "train"):
        splits[split] = []
        for row, one in zip(rows, comments_of_rows(rows), strict=True):
            pair = tuple(map(clause_key, (one.claim, one.text, one.parent)))
            home = row["topic"] if folds else "train" if split == "train" else "held out"
            if homes.setdefault(pair, home) == home:
                splits[split].append(row)
    lost = {split: len(rows) - len(splits[split]) for split, rows in corpus.splits.items()}
    if not any(lost.values()):
        return corpus
    if not splits["test"] and not folds:
        raise InputError(
            f"All {lost['test']:,} test rows of {corpus.name} repeat the claim and premise of a train row, so a score "
            "would measure only memory. Test on rows that train lacks, or give one table as `data=` to have it split."
        )
    counts = " and ".join(
        f"{lost[split]:,} of {len(corpus.splits[split]):,} {split} rows" for split in lost if lost[split]
    )
    source = "a row of another topic" if folds else "a train row"
    note = f"Left out, since they repeat the claim and premise of {source}: {counts}."
    return replace(
        corpus,
        splits={split: rows for split, rows in splits.items() if rows or split == "test"},
        notes=[*corpus.notes, note],
    )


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
