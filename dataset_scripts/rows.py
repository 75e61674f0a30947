"""The rows of our datasets: their labels, their columns, and participants' agreement on them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from connectives.errors import InputError
from connectives.files import digest
from connectives.languages import identify, usual_connectives
from connectives.text import MASK, Passage, so_but_parts, stance_parts

Row = dict[str, Any]

STANCE_LABELS = ("attack", "support")
THREE_WAY_LABELS = (*STANCE_LABELS, "neutral")
SO_BUT_LABELS = ("concessive", "causal")
VOTE_OPTIONS = ("causal", "concessive", "temporal", "expansion")
STANCE_COLUMNS = ("id", "topic", "claim", "premise", "masked_clwp", "masked_plwc", "label", "position")
TARGET_COLUMNS = ("id", "topic", "target", "premise", "label", "position")
PARTICIPANT_COLUMNS = ("participants", "agreement", "votes", "intended_share")
_ITEM_COLUMNS = ("id", "pair_id", "scenario_id", "context", "arg1", "arg2", "masked", "connective", "label")
SO_BUT_COLUMNS = (*_ITEM_COLUMNS, "reasoning", "domain", "language", *PARTICIPANT_COLUMNS, "source")
CHOICE_COLUMNS = ("id", "group", "context", "arg1", "arg2", "masked", "answer", "source")


def stance_row(**row: Any) -> Row:
    """Complete a row of `STANCE_COLUMNS`. The label indexes `THREE_WAY_LABELS`, and the texts stay as given.

    A `target` may stand in place of the claim. It is no clause, so its row has no masked columns.
    """
    if row.get("claim") is None:
        return {column: row.get(column) for column in TARGET_COLUMNS}
    row["masked_clwp"] = MASK.join(stance_parts(row["claim"], row["premise"]))
    row["masked_plwc"] = MASK.join(stance_parts(row["premise"], row["claim"]))
    return {column: row.get(column) for column in STANCE_COLUMNS}


def so_but_row(votes: Mapping[str, int] | None = None, **given: Any) -> Row:
    """Complete a row of `SO_BUT_COLUMNS`. The label is 0 for concessive and 1 for causal.

    By default the language is detected, and the connective is the language's own. `votes` fills the participant
    columns, except those that are given because they were published without the votes behind them.
    """
    row = participant_columns(given["label"], votes) | given
    row["masked"] = MASK.join(so_but_parts(row["context"], row["arg1"], row["arg2"]))
    row["language"] = row.get("language") or identify([row["masked"].replace(MASK, "")])
    row["connective"] = row.get("connective") or usual_connectives(row["language"]).get(SO_BUT_LABELS[row["label"]])
    return {column: row.get(column) for column in SO_BUT_COLUMNS}


def choice_row(*, id: str, group: str, context: str, arg1: str, arg2: str, answer: str | None, **more: Any) -> Row:
    """A row of a choice table. `arg2` keeps its first letter as given, and `more` are the last columns."""
    passage = Passage(context, arg1, arg2)
    return {"id": id, "group": group, **passage._asdict(), "masked": passage.masked, "answer": answer, **more}


def participant_columns(label: int, votes: Mapping[str, int] | None) -> Row:
    """`participants`, `agreement`, `votes` and `intended_share` from an item's votes; null where nobody voted."""
    if votes and not set(votes) <= set(VOTE_OPTIONS):
        raise InputError(f"Votes are for {', '.join(VOTE_OPTIONS)}, but these are for {', '.join(votes)}.")
    counts = {option: (votes or {}).get(option, 0) for option in VOTE_OPTIONS}
    participants = sum(counts.values())
    if not participants:
        return dict.fromkeys(PARTICIPANT_COLUMNS)
    return {
        "participants": participants,
        "agreement": alpha(list(counts.values())),
        "votes": counts,
        "intended_share": counts[SO_BUT_LABELS[label]] / participants,
    }


def content_revision(splits: Mapping[str, Iterable[Any]]) -> str:
    """Hash every split's rows, in order. The hash is short, and the same on every machine."""
    return digest({str(name): list(split) for name, split in splits.items()})


def item_id(pair_id: str, label: int) -> str:
    """The pair's hash decides which variant is `a`, so that an id in a survey does not give the answer away."""
    return pair_id + "ab"[(int(digest(pair_id), 16) + label) % 2]


def alpha(votes: Sequence[int]) -> float | None:
    """Krippendorff's alpha from the votes for each answer option, as Ruby et al. (2023) computed it.

    Each participant is a coder and each option a unit, coded 1 if chosen and 0 if not, so options with no votes must
    be listed too. Alpha is not accuracy: it is 1 also when everyone picks the same wrong option. It is `None` for
    fewer than two participants.

    >>> round(alpha([9, 1, 0, 0]), 2)
    0.74
    """
    if len(votes) < 2 or min(votes) < 0:
        raise InputError(f"Votes must be counts for every answer option, such as [9, 1, 0, 0], not {list(votes)}.")
    participants = sum(votes)
    if participants < 2:
        return None
    import krippendorff

    counts = [[participants - chosen, chosen] for chosen in votes]
    return float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))
