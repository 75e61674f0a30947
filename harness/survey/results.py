"""From participants' answers to results: screen them, count the votes, and write the tables and the dataset."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from pathlib import Path

import pyarrow
import pyarrow.parquet
import yaml
from jinja2 import StrictUndefined, Template

from connectives.dataset_scripts.builder import SO_BUT_FEATURES
from connectives.dataset_scripts.rows import SO_BUT_LABELS, VOTE_OPTIONS, Row, participant_columns
from connectives.errors import InputError, some_of
from connectives.files import Format, atomic_path, digest, write_bytes, write_text
from ..tables.table import as_text, quoted
from ..tables.writing import write_table
from .answers import Answer
from .manifest import Survey

log = logging.getLogger(__name__)

# Exactly 80% passes: the paper kept English pair 15, whose alpha of 0.55 among 15 people is 12 votes to 3.
THRESHOLD = Fraction(4, 5)
# With fewer, one other answer would be enough to fail a variant, so it is not judged.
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

FORMAT = Format(dict, 1, "Import the answers again.")
DATASET = "dataset"
VARIANTS, PARTICIPANTS, RESPONSES, SUMMARY = "variants.csv", "participants.csv", "responses.csv", "summary.json"


class Status(StrEnum):
    COUNTED = "counted"
    SKIPPED = "skipped"
    REPEATED = "repeated"
    CONFLICTING = "conflicting"
    TWO_VARIANTS = "two_variants"
    EXCLUDED = "excluded"


_DIFFERENT_PEOPLE = "To keep one sitting, leave the other out. If they are different people, name them differently."
_WARNINGS = {
    Status.REPEATED: ("Answers that came more than once count once", ""),
    Status.CONFLICTING: ("Differing answers by one participant to one question are left out", _DIFFERENT_PEOPLE),
    Status.TWO_VARIANTS: (
        "Answers by a participant who saw two variants of a scenario are left out",
        _DIFFERENT_PEOPLE,
    ),
}


@dataclass(frozen=True)
class Screened:
    participant: str
    """One spelling for a name that came in upper and lower case."""
    answer: Answer
    status: Status


def screen(answers: Sequence[Answer], exclude: Iterable[str] = ()) -> list[Screened]:
    """Every answer with what becomes of it, by participant."""
    people: dict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        people[answer.participant.casefold()].append(answer)
    excluded = {as_text(name).casefold(): name for name in exclude}
    for key, name in excluded.items():
        if key not in people:
            raise InputError(f"`exclude=` names {quoted(name)}, who is in none of the answers. Check the spelling.")
    screened = []
    for key, own in sorted(people.items()):
        name = min(answer.participant for answer in own)
        groups: dict[tuple[bool, str], list[Answer]] = defaultdict(list)
        for answer in own:
            question = answer.question
            groups[question.is_distractor, question.scenario or question.item].append(answer)
        for _, group in sorted(groups.items()):
            statuses = [Status.EXCLUDED] * len(group) if key in excluded else _statuses(group)
            screened += [Screened(name, answer, status) for answer, status in zip(group, statuses, strict=True)]
    _warn(screened)
    return screened


def _statuses(group: list[Answer]) -> list[Status]:
    """For one participant's answers on one scenario. Files do not tell which came first, so no answer is preferred."""
    if len({answer.question.item for answer in group}) > 1:
        statuses = [Status.TWO_VARIANTS] * len(group)
    elif len({answer.choice for answer in group} - {None}) > 1:
        statuses = [Status.CONFLICTING] * len(group)
    else:
        first = next((place for place, answer in enumerate(group) if answer.choice), None)
        statuses = [Status.COUNTED if place == first else Status.REPEATED for place in range(len(group))]
    return [status if answer.choice else Status.SKIPPED for answer, status in zip(group, statuses, strict=True)]


def _warn(screened: list[Screened]) -> None:
    for status, (problem, remedy) in _WARNINGS.items():
        if affected := [one for one in screened if one.status == status]:
            people = some_of(list(dict.fromkeys(quoted(one.participant) for one in affected)), 5)
            files = some_of(list(dict.fromkeys(one.answer.file for one in affected)), 5)
            log.warning("%s", f"{problem}: {len(affected):,}, by {people}, in {files}. {remedy}".strip())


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
    """Whether enough of an item's participants chose the intended connective; None if it had too few to tell."""
    if (row["participants"] or 0) < ENOUGH_PARTICIPANTS:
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


def check_results_folder(folder: Path, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder with `output=`.")
    for name in (VARIANTS, PARTICIPANTS, RESPONSES, SUMMARY, DATASET):
        if (folder / name).exists() and not overwrite:
            raise InputError(
                f"{folder / name} exists already. Choose another `output=`, or replace it with `overwrite=True`."
            )


def write_results(survey: Survey, screened: Sequence[Screened], found: Tally, folder: Path) -> None:
    _write_rows(folder / VARIANTS, [_variant(row, found, survey.item_lists[row["id"]]) for row in found.items])
    _write_rows(folder / PARTICIPANTS, found.participants)
    _write_rows(folder / RESPONSES, [_response(one) for one in screened])
    _write_dataset(survey, found, folder / DATASET)
    statuses = Counter(one.status for one in screened)
    summary = {
        "survey": survey.id,
        "items": survey.name,
        "connectives": survey.connectives,
        "threshold": float(THRESHOLD),
        "fewest_votes": ENOUGH_PARTICIPANTS,
        "participants": found.participant_count,
        "participants_by_list": found.lists,
        "answers": {status.value: statuses[status] for status in Status},
        "pairs": found.table_2,
    }
    write_bytes(folder / SUMMARY, FORMAT.dump(summary, indent=2))


def _write_rows(path: Path, rows: Sequence[Row]) -> None:
    write_table(path, {name: [row[name] for row in rows] for name in rows[0]})


def _variant(row: Row, found: Tally, list_name: str) -> Row:
    return {
        **{name: row[name] for name in ("id", "pair_id", "scenario_id")},
        "list": list_name,
        "label": SO_BUT_LABELS[row["label"]],
        "participants": row["participants"],
        **{f"votes_{option}": row["votes"] and row["votes"][option] for option in VOTE_OPTIONS},
        **{name: row[name] for name in ("agreement", "intended_share")},
        "passes": passes(row),
        "pair_passes": found.outcomes[row["pair_id"]],
        **{name: row[name] for name in ("context", "arg1", "arg2")},
    }


def _response(one: Screened) -> Row:
    question = one.answer.question
    return {
        "participant": one.participant,
        "item": question.item,
        "scenario_id": question.scenario,
        "intended": question.intended,
        "chosen": one.answer.choice,
        "status": one.status.value,
        "file": one.answer.file,
    }


def _write_dataset(survey: Survey, found: Tally, folder: Path) -> None:
    configs = []
    for name, rows in {"all": found.items, "validated": found.validated}.items():
        file = f"{name}/test.parquet"
        if not rows:  # `datasets` cannot load an empty config.
            (folder / file).unlink(missing_ok=True)
            continue
        with atomic_path(folder / file) as temporary:
            pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows, SO_BUT_FEATURES.arrow_schema), temporary)
        configs.append(
            {
                "config_name": name,
                "default": name == "all",
                # `datasets` keys its cache by this metadata, so without the hash it would serve an earlier import.
                "description": f"content {digest(rows)}",
                "data_files": [{"split": "test", "path": file}],
            }
        )
    metadata = {"configs": configs} | ({"license": survey.license} if survey.license else {})
    source = (Path(__file__).parent / "templates" / "card.md.jinja").read_text(encoding="utf-8")
    card = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True).render(
        metadata=yaml.safe_dump(metadata, sort_keys=False),
        survey=survey,
        sources=list(dict.fromkeys(" ".join(row["source"].split()) for row in found.items)),
        participants=found.participant_count,
        answered=sum(bool(row["participants"]) for row in found.items),
        pairs=found.table_2,
    )
    write_text(folder / "README.md", card)
