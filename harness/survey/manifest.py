"""What a survey is: its wording in each language, its lists, and the manifest that stores them."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from connectives import arabic
from connectives.dataset_scripts.rows import SO_BUT_LABELS, Row
from connectives.errors import InputError
from connectives.files import Format, damaged, digest, read_yaml, write_bytes
from connectives.languages import no_wording, usual_connectives
from ..tables.reading import read_table
from ..tables.sheets import ReadOptions
from ..tables.table import as_text, quoted

MANIFEST = "manifest.json"
GAP = "_____"

# Consonants spell no word, and no spreadsheet takes them for a number or a date.
_ID_LETTERS = "bcdfghjkmnpqrstvwxz"
# Letters and digits alone, because some survey platforms allow nothing else in a question's name.
CODE = re.compile(rf"(?<![a-z])(?P<survey>[{_ID_LETTERS}]{{6}})L\d+Q\d+", re.IGNORECASE)

DISTRACTOR_RELATIONS = ("temporal", "expansion")

# For each relation, its distractors as context, Arg1 and Arg2.
Distractors = dict[str, list[list[str]]]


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


@dataclass(frozen=True)
class Wording:
    direction: str
    page: dict[str, str]
    distractors: Distractors


WORDINGS = {file.stem: file for file in (Path(__file__).parent / "data").glob("*.yaml")}


def load_wording(language: str) -> Wording:
    """Give the page's words and the distractors in a language, or else in English."""
    return Wording(**read_yaml(WORDINGS.get(language, WORDINGS["en"])))


def answer_options(language: str, named: Mapping[str, str]) -> dict[str, str]:
    """The connective for each of the four relations: the paper's, except where another is named."""
    if len((options := usual_connectives(language)) | dict(named)) < len(usual_connectives("en")):
        raise no_wording(language, "are no built-in connectives", "Give `so=`, `but=`, `when=` and `in_fact=`.")
    for relation, connective in named.items():
        if not option_key(connective):
            raise InputError(f"The {relation} connective is empty. Name one, or leave the option out.")
        options[relation] = as_text(connective)
    if len(set(map(option_key, options.values()))) < len(options):
        listed = ", ".join(f"{relation} is {quoted(connective)}" for relation, connective in options.items())
        raise InputError(f"Two answer options are the same: {listed}. Give each relation its own connective.")
    return options


def read_distractors(source: str, options: ReadOptions) -> Distractors:
    """A user's own distractors, from a table of context, arg1, arg2 and relation."""
    texts = ("context", "arg1", "arg2")
    # The other options name things in the items' table.
    shared = ReadOptions(encoding=options.encoding, quoting=options.quoting)
    table = read_table(source, shared, [(*texts, "relation"), (*texts, "label")])
    relations = [cell.casefold() for cell in table.filled(table.layout[-1])]
    table.refuse(
        {i: f"unknown relation {quoted(cell)}" for i, cell in enumerate(relations) if cell not in DISTRACTOR_RELATIONS},
        "A distractor is temporal or expansion.",
    )
    rows = list(zip(*map(table.filled, texts), strict=True))
    first: dict[tuple[str, ...], int] = {}
    table.refuse(
        {i: f"it repeats {table.row_name(first[row])}" for i, row in enumerate(rows) if first.setdefault(row, i) != i},
        "Keep one of them.",
    )
    distractors = {
        relation: [list(row) for row, own in zip(rows, relations, strict=True) if own == relation]
        for relation in DISTRACTOR_RELATIONS
    }
    for relation, found in distractors.items():
        if not found:
            raise InputError(f"{source} has no {relation} distractor. Add some, or that option is never the answer.")
    return distractors
