"""Divide a user's stance rows into train, validation and test."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from connectives.dataset_scripts.errors import InputError
from connectives.harness.tasks.stance.labels import NEUTRAL, STANCE
from connectives.harness.userdata.cells import quoted
from connectives.harness.userdata.reading import UserTable

TEST_SHARE = 0.2
# The fewest rows of each label. Training needs several, because it cross-validates.
MIN_ROWS = {"train": 5, "validation": 1, "test": 1}
_DRAWS = 100
_NAMED_AS_SPLIT = re.compile(r"(?<![a-z])(train|test|dev|val|valid|validation)(ing|set)?(?![a-z])", re.IGNORECASE)

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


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
    if given or _NAMED_AS_SPLIT.search(PurePath(table.source).stem):
        notes.append(
            "This looks like one split of a corpus, and was split again. "
            "To use files as they are, give `train=` and `test=`."
        )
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
    raise InputError(
        f"{table.source} has too few rows: {labels.count(1)} support and {labels.count(0)} attack. "
        f"Training and testing need at least {MIN_ROWS['train'] + MIN_ROWS['test']} different premises of each. "
        "Add rows, or use " + '`recipe="zero-shot"`, which needs no training.'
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
    for split, least in MIN_ROWS.items():
        for label, name in enumerate(STANCE.names[:NEUTRAL]):
            if counts[split, label] < least and (split != "validation" or split in splits):
                raise InputError(
                    f"{table.source} has too few rows: the {split} split has {counts[split, label]} labelled {name}, "
                    f"and needs at least {least} of each label. Add rows, or have them split anew with "
                    '`column={"split": ""}`.'
                )


def sizes(splits: list[str]) -> str:
    return ", ".join(f"{splits.count(split):,} {split}" for split in MIN_ROWS if split in splits) + " rows"


def _draw_test_groups(groups: Sequence[str], labels: Sequence[int], seed: int) -> set[str]:
    """Whole groups that hold about `TEST_SHARE` of the rows and leave both labels on each side, or none."""
    counts: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for group, label in zip(groups, labels, strict=True):
        counts[group][label] += 1
    totals = {label: labels.count(label) for label in sorted({0, 1, *labels})}
    # A rare third label need not stand in test.
    least = {
        label: min(MIN_ROWS["train"], total) if label == NEUTRAL else MIN_ROWS["train"]
        for label, total in totals.items()
    }
    tested = [label for label in totals if label != NEUTRAL or totals[label] > 2 * least[label]]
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
            if all(totals[label] - joined[label] >= least[label] for label in totals):
                test.add(group)
                held = joined
            if sum(held) >= wanted and all(held[label] for label in tested):
                break
        if all(held[:NEUTRAL]) and (gap := abs(sum(held) - wanted)) < best_gap:
            best, best_gap = test, gap
        if best_gap <= wanted / 2:
            break
    return best
