"""Votes, agreement and the paper's threshold, from the answers that count."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.rows import SO_BUT_LABELS, Row, participant_columns
from connectives.harness.survey.manifest import Survey
from connectives.harness.survey.screening import Screened, Status

log = logging.getLogger(__name__)

# Exactly 80% passes: the paper kept English pair 15, whose alpha of 0.55 among 15 people is 12 votes to 3.
THRESHOLD = Fraction(4, 5)
# With fewer, one other answer is enough to fail a variant.
ENOUGH_PARTICIPANTS = 5
# The columns of the paper's Table 2, by whether the concessive and the causal variant pass.
_OUTCOMES: dict[tuple[bool | None, bool | None], str] = {
    (True, True): "both",
    (True, False): "concessive_only",
    (False, True): "causal_only",
    (False, False): "neither",
}
NOT_JUDGED = "not_judged"
OUTCOMES = (*_OUTCOMES.values(), NOT_JUDGED)


@dataclass(frozen=True)
class Tally:
    items: list[Row]
    """The survey's items, with the participant columns filled in, or null where nobody answered."""
    outcomes: dict[str, str]
    """One of `OUTCOMES` for each pair."""
    participants: list[Row]
    lists: dict[str, int]
    """For each list, the participants who have an answer that counts on one of its items."""

    @property
    def participant_count(self) -> int:
        return sum(bool(row["items"]) for row in self.participants)

    @property
    def table_2(self) -> dict[str, int]:
        counts = Counter(self.outcomes.values())
        return {outcome: counts[outcome] for outcome in OUTCOMES}

    @property
    def validated(self) -> list[Row]:
        return [row for row in self.items if self.outcomes[row["pair_id"]] == "both"]


def passes(row: Row) -> bool | None:
    """Whether enough of an item's participants chose the intended connective; None if it had none."""
    if not row["participants"]:
        return None
    return Fraction(row["votes"][SO_BUT_LABELS[row["label"]]], row["participants"]) >= THRESHOLD


def tally(survey: Survey, screened: Sequence[Screened]) -> Tally:
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    voters: dict[str, set[str]] = {name: set() for name in survey.named_lists}
    list_of = survey.item_lists
    for one in screened:
        question, choice = one.answer.question, one.answer.choice
        if one.status == Status.COUNTED and choice and not question.is_distractor:
            votes[question.item][choice] += 1
            voters[list_of[question.item]].add(one.participant)
    if not votes:
        raise InputError("No answer to a so/but item is left to count. Check the files, and any warning above.")
    items = [row | participant_columns(row["label"], votes.get(row["id"])) for row in survey.items]
    if few := sum(counts.total() < ENOUGH_PARTICIPANTS for counts in votes.values()):
        log.warning(
            "Answered variants with fewer than %d participants: %d of %d. The threshold says little about them.",
            ENOUGH_PARTICIPANTS,
            few,
            len(votes),
        )
    verdicts: dict[str, dict[int, bool | None]] = defaultdict(dict)
    for row in items:
        verdicts[row["pair_id"]][row["label"]] = passes(row)
    outcomes = {pair: _OUTCOMES.get((passed[0], passed[1]), NOT_JUDGED) for pair, passed in verdicts.items()}
    return Tally(items, outcomes, _participants(screened, list_of), {name: len(v) for name, v in voters.items()})


def _participants(screened: Sequence[Screened], list_of: dict[str, str]) -> list[Row]:
    people: dict[str, list[Screened]] = defaultdict(list)
    for one in screened:
        people[one.participant].append(one)
    rows = []
    for name, own in people.items():
        counted = [one.answer for one in own if one.status == Status.COUNTED]
        checks = [answer.choice == answer.question.intended for answer in counted if answer.question.is_distractor]
        seen = {list_of[one.answer.question.item] for one in own if not one.answer.question.is_distractor}
        rows.append(
            {
                "participant": name,
                "lists": " ".join(sorted(seen)),
                "items": len(counted) - len(checks),
                "left_out": sum(
                    one.status in (Status.CONFLICTING, Status.TWO_VARIANTS, Status.EXCLUDED) for one in own
                ),
                "distractors": len(checks),
                "distractors_right": sum(checks),
                "distractor_accuracy": sum(checks) / len(checks) if checks else None,
            }
        )
    return rows
