"""Decide which answers count: one for each participant and scenario, whatever the order of the files."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from connectives.dataset_scripts.errors import InputError
from connectives.harness.survey.answers import Answer
from connectives.harness.userdata.cells import as_text, quoted

log = logging.getLogger(__name__)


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
            people = _some(quoted(one.participant) for one in affected)
            files = _some(one.answer.file for one in affected)
            log.warning("%s", f"{problem}: {len(affected):,}, by {people}, in {files}. {remedy}".strip())


def _some(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:5]) + (f" and {len(distinct) - 5:,} more" if len(distinct) > 5 else "")
