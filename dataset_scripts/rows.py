"""The columns of each dataset, and functions that make a full row from its fields."""

from collections.abc import Mapping
from typing import Any

from datasets import ClassLabel, Features, Value

from connectives.dataset_scripts.agreement import alpha
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.masking import MASK, is_arabic, so_but_parts, stance_parts

Row = dict[str, Any]

STANCE_LABELS = ("attack", "support")
SO_BUT_LABELS = ("concessive", "causal")
VOTE_OPTIONS = ("causal", "concessive", "temporal", "expansion")
# In the order of SO_BUT_LABELS.
SO_BUT_CONNECTIVES = {"en": ("but", "so"), "arz": ("لكن", "عشان كده")}


def _strings(*names: str) -> dict[str, Value]:
    return {name: Value("string") for name in names}


STANCE_FEATURES = Features(
    {
        **_strings("id", "topic", "claim", "premise", "masked_clwp", "masked_plwc"),
        "label": ClassLabel(names=list(STANCE_LABELS)),
        "position": Value("int64"),
    }
)
SO_BUT_FEATURES = Features(
    {
        **_strings("id", "pair_id", "scenario_id", "context", "arg1", "arg2", "masked", "connective"),
        "label": ClassLabel(names=list(SO_BUT_LABELS)),
        **_strings("reasoning", "domain", "language"),
        "participants": Value("int64"),
        "agreement": Value("float64"),
        "votes": {option: Value("int64") for option in VOTE_OPTIONS},
        "intended_share": Value("float64"),
        "source": Value("string"),
    }
)
AGREEMENT_FEATURES = Features(
    {
        "language": Value("string"),
        "pair": Value("int64"),
        "label": ClassLabel(names=list(SO_BUT_LABELS)),
        "participants": Value("int64"),
        "agreement": Value("float64"),
        "source": Value("string"),
    }
)
# By the config's kind.
FEATURES = {"stance": STANCE_FEATURES, "preference": SO_BUT_FEATURES, "agreement": AGREEMENT_FEATURES}


def stance_row(*, id: str, topic: str, claim: str, premise: str, label: int, position: int | None = None) -> Row:
    """A row of `STANCE_FEATURES`. The label is 0 for attack and 1 for support. Claim and premise stay as given."""
    return {
        "id": id,
        "topic": topic,
        "claim": claim,
        "premise": premise,
        "masked_clwp": MASK.join(stance_parts(claim, premise)),
        "masked_plwc": MASK.join(stance_parts(premise, claim)),
        "label": label,
        "position": position,
    }


def so_but_row(
    *,
    id: str,
    pair_id: str,
    scenario_id: str,
    context: str,
    arg1: str,
    arg2: str,
    label: int,
    source: str,
    language: str | None = None,
    connective: str | None = None,
    reasoning: str | None = None,
    domain: str | None = None,
    votes: Mapping[str, int] | None = None,
) -> Row:
    """A row of `SO_BUT_FEATURES`. The label is 0 for concessive and 1 for causal.

    Language and connective default to those of Arg1's script. `votes` fills all four participant columns.
    """
    by_script = "arz" if is_arabic(arg1) else "en"
    return {
        "id": id,
        "pair_id": pair_id,
        "scenario_id": scenario_id,
        "context": context,
        "arg1": arg1,
        "arg2": arg2,
        "masked": MASK.join(so_but_parts(context, arg1, arg2)),
        "connective": connective or SO_BUT_CONNECTIVES[by_script][label],
        "label": label,
        "reasoning": reasoning,
        "domain": domain,
        "language": language or by_script,
        **participant_columns(label, votes),
        "source": source,
    }


def participant_columns(label: int, votes: Mapping[str, int] | None) -> Row:
    """`participants`, `agreement`, `votes` and `intended_share` from an item's votes; null where nobody voted."""
    if votes and not set(votes) <= set(VOTE_OPTIONS):
        raise InputError(f"Votes are for {', '.join(VOTE_OPTIONS)}, but these are for {', '.join(votes)}.")
    counts = {option: (votes or {}).get(option, 0) for option in VOTE_OPTIONS}
    participants = sum(counts.values())
    if not participants:
        return dict.fromkeys(("participants", "agreement", "votes", "intended_share"))
    return {
        "participants": participants,
        "agreement": alpha(list(counts.values())),
        "votes": counts,
        "intended_share": counts[SO_BUT_LABELS[label]] / participants,
    }
