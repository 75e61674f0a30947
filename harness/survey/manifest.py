"""A survey, and its manifest: the key from what participants saw to the items and their intended answers."""

import re
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from connectives.dataset_scripts import arabic
from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_bytes
from connectives.dataset_scripts.rows import SO_BUT_LABELS, Row
from connectives.dataset_scripts.stored import Format, damaged
from connectives.harness.userdata.cells import as_text

MANIFEST = "manifest.json"
GAP = "_____"

# Consonants spell no word, and no spreadsheet takes them for a number or a date.
_ID_LETTERS = "bcdfghjkmnpqrstvwxz"
# Letters and digits alone, because some survey platforms allow nothing else in a question's name.
CODE = re.compile(rf"(?<![a-z])(?P<survey>[{_ID_LETTERS}]{{6}})L\d+Q\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    item: str
    """The id of a so/but item or of a distractor."""
    scenario: str | None
    """None for a distractor."""
    context: str
    before: str
    after: str
    intended: str
    """The relation that the text is meant to have."""
    order: list[str]
    """The four relations, in the order in which their connectives are offered."""

    @property
    def is_distractor(self) -> bool:
        return self.intended not in SO_BUT_LABELS

    @property
    def sentence(self) -> str:
        return f"{self.before} {GAP} {self.after}"

    @property
    def text(self) -> str:
        return f"{self.context} {self.sentence}".strip()


@dataclass(frozen=True)
class Survey:
    name: str
    """The config or the user's data that the items come from."""
    license: str | None
    language: str
    seed: int
    connectives: dict[str, str]
    """The answer option for each relation."""
    items: list[Row]
    lists: list[list[Question]]

    @cached_property
    def id(self) -> str:
        """Six letters that change with anything that would change the meaning of an answer."""
        number = int(digest([self.connectives, [list(map(asdict, questions)) for questions in self.lists]]), 16)
        base = len(_ID_LETTERS)
        return "".join(_ID_LETTERS[number // base**place % base] for place in range(6))

    @cached_property
    def named_lists(self) -> dict[str, dict[str, Question]]:
        """Each list by its name, with its questions by their codes. A code tells only the survey and the place."""
        return {
            f"list-{number:02}": {
                f"{self.id}L{number:02}Q{place:02}": question for place, question in enumerate(questions, 1)
            }
            for number, questions in enumerate(self.lists, 1)
        }

    @cached_property
    def item_lists(self) -> dict[str, str]:
        """The name of the one list that holds each so/but item."""
        return {
            question.item: name
            for name, questions in self.named_lists.items()
            for question in questions.values()
            if not question.is_distractor
        }

    def list_of(self, question: Question) -> str | None:
        """None for a distractor, which may be in several lists."""
        return None if question.is_distractor else self.item_lists[question.item]


def option_key(text: str) -> str:
    """What an answer is matched by, so that `In fact,` is `in fact`."""
    return arabic.normalise(as_text(text)).casefold().strip(" ,،.")


@dataclass(frozen=True)
class _Manifest:
    checksum: str
    survey: Survey


FORMAT = Format(_Manifest, 1, "Restore it, or export the same items with the same options to a new folder.")


def write_manifest(survey: Survey, folder: Path) -> None:
    body = asdict(survey)
    write_bytes(folder / MANIFEST, FORMAT.dump({"id": survey.id, "checksum": digest(body), "survey": body}))


def read_manifest(folder: Path) -> Survey:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"There is no {path}. Name the folder that `connectives survey export` wrote.")
    stored = FORMAT.read(path)
    if stored.checksum != digest(asdict(stored.survey)):
        raise damaged(str(path), "checksum", "the survey was edited", FORMAT.remedy)
    return stored.survey
