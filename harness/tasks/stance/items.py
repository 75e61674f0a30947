"""A user's labelled claims and premises."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain
from typing import Any

from connectives.dataset_scripts.rows import stance_row
from connectives.harness.tasks.corpus import Items
from connectives.harness.tasks.stance.labels import STANCE
from connectives.harness.tasks.stance.splitting import MIN_ROWS, assign_splits
from connectives.harness.userdata.clauses import clause_key, clauses, languages, row_ids, row_list
from connectives.harness.userdata.reading import ReadOptions, Source, UserTable, read_table
from connectives.harness.userdata.unlabelled import PAIR, pairs_of

LAYOUTS = [("claim", "premise", "label")]
OPTIONAL = ("topic", "split", "id")


def stance_items(table: UserTable, options: ReadOptions, seed: int) -> Items:
    labels = STANCE.read(table, "label", options.labels)
    notes: list[str] = []
    claims, premises = clauses(table, "claim"), clauses(table, "premise")
    groupings = {"claim": list(map(clause_key, claims)), "premise": list(map(clause_key, premises))}
    topics = claims
    if table.optional("topic"):
        topics = table.filled("topic")
        groupings = {"topic": list(map(clause_key, topics)), **groupings}
    splits = assign_splits(table, labels, groupings, seed, notes)
    _note_repeats(table, list(zip(groupings["claim"], groupings["premise"], strict=True)), labels, splits, notes)
    language, others = languages([f"{claim} {premise}" for claim, premise in zip(claims, premises, strict=True)])
    if others:
        notes.append(
            f"In another script than the rest, yet scored with the same connectives: {row_list(table, others)}."
        )

    spellings: dict[str, str] = {}
    items: dict[str, list[dict[str, Any]]] = {split: [] for split in MIN_ROWS if split in splits}
    for index, (row_id, position) in enumerate(zip(row_ids(table, notes), _positions(table), strict=True)):
        items[splits[index]].append(
            stance_row(
                id=row_id,
                topic=spellings.setdefault(clause_key(topics[index]), topics[index]),
                claim=claims[index],
                premise=premises[index],
                label=labels[index],
                position=position,
            )
        )
    return Items(language, items, notes)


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


def read_pairs(source: Source, options: ReadOptions) -> tuple[UserTable, list[tuple[str, str]]]:
    """The table, and each row's claim and premise."""
    # The options that `run` needed for the same file do no harm here.
    options.check_roles([*chain(*LAYOUTS), *OPTIONAL])
    used = {role: name for role, name in options.columns.items() if role in PAIR}
    table = read_table(source, replace(options, columns=used), [PAIR])
    return table, pairs_of(table)
