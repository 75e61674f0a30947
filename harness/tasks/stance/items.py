"""A user's labelled claims and premises."""

from collections import defaultdict
from typing import Any

from connectives.dataset_scripts.rows import stance_row
from connectives.harness.tasks.corpus import Items
from connectives.harness.tasks.stance.labels import STANCE
from connectives.harness.tasks.stance.splitting import MIN_ROWS, assign_splits, given_splits, sizes, with_test
from connectives.harness.userdata.clauses import clause_key, clauses, languages, row_ids, row_list
from connectives.harness.userdata.labels import label_role
from connectives.harness.userdata.reading import ReadOptions, UserTable

PREMISES = ("premise", "text", "comment", "tweet")
LAYOUTS = [
    ("claim", "premise", "label"),
    ("target", "premise", "label"),
    *(("claim", name, "label") for name in PREMISES[1:-1]),
    ("target", "tweet", "stance"),  # as in SemEval-2016 and the corpora after it
]
# A so/but table has a target and a label too, and may well have comments.
WEAK_LAYOUTS = [("target", name, "label") for name in PREMISES[1:]]
OPTIONAL = ("topic", "split", "id")


def stance_items(table: UserTable, options: ReadOptions, seed: int | None) -> Items:
    """Without a seed, no split is drawn: the rows keep the user's, or are all in test."""
    role = label_role(table) or "label"
    labels = STANCE.read(table, role, options.labels, both=seed is not None)
    notes = STANCE.guesses(table[role], labels, options.labels)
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
                premise=premises[index],
                label=labels[index],
                position=position,
                **{first: claims[index]},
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
