"""Read participants' answers, from our own pages or from a survey platform's export."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from connectives.errors import InputError
from ..tables.reading import read_table, refusing_unused_options
from ..tables.sheets import ReadOptions
from ..tables.table import UserTable, name_key, quoted
from .manifest import CODE, Question, Survey, option_key

log = logging.getLogger(__name__)

_ROLES = ("participant", "question", "answer")
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".parquet")
_ANSWER_CODE = re.compile(r"(AO?)?\d+")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)

_Column = tuple[Question, list[str]]

# Qualtrics' and LimeSurvey's, SurveyMonkey's, and LimeSurvey's with code and text or with the code alone.
ID_COLUMNS = ("Response ID", "Respondent ID", "id. Response ID", "id")
_PARTICIPANT_COLUMNS = ("participant", *ID_COLUMNS)
# Columns about a question: the order in which Qualtrics showed it or its options, and LimeSurvey's timings.
ABOUT_A_QUESTION = re.compile(r"_DO(_|$)|^DO-(Q|BL|BR)-|Q\d+Time\b|^Question time:")
# The platform's own name for a question, before its text, as in "G01Q01. We had money."
OWN_NAME = re.compile(r"^[A-Za-z]\w*(\.|\d\W)\W*")

# Qualtrics' statuses that are nobody's real response, under their numbers.
_TRIALS = {
    "1": "Survey Preview",
    "2": "Survey Test",
    "8": "Spam",
    "9": "Survey Preview Spam",
    "12": "Imported Spam",
    "17": "Offline Survey Preview",
    "40": "EX Spam",
}
_TRIAL_NAMES = {name_key(name): name for name in _TRIALS.values()}
# The channel is the same word where the status is translated.
_TRIAL_CHANNELS = {"preview": _TRIALS["1"], "test": _TRIALS["2"]}


@dataclass(frozen=True)
class Answer:
    participant: str
    question: Question
    choice: str | None
    """The chosen relation, or None where the question was seen and skipped."""
    file: str


def read_answers(survey: Survey, paths: Sequence[Path], options: ReadOptions) -> list[Answer]:
    """Every answer in the files and folders, repeats included. A cell that cannot be understood is an error."""
    options.check_roles(_ROLES)
    reader = _AnswerParser(survey)
    layouts = [_ROLES, *((name,) for name in _PARTICIPANT_COLUMNS)]
    with refusing_unused_options(options):
        tables = [read_table(path, options, layouts) for path in _files(paths)]
    files = []
    for table in tables:
        form = None
        if len(table.layout) == len(_ROLES):
            found = list(reader.long(table))
        else:
            columns = reader.columns(table)
            found = list(reader.wide(table, columns))
            if table.layout[0] in ID_COLUMNS and all(answer.participant.isdigit() for answer in found):
                form = min(filter(None, (survey.list_of(question) for question, _ in columns)), default=None)
        if not any(answer.choice for answer in found):
            log.warning("%s has no answer in it.", table.source)
        files.append((found, form))
    # LimeSurvey counts each form's responses from 1, so equal numbers on different forms are different people.
    if len({form for _, form in files if form}) > 1:
        log.info("Several forms number their responses, so their participants are named as in list-01/7.")
        return [
            replace(answer, participant=f"{form}/{answer.participant}") if form else answer
            for found, form in files
            for answer in found
        ]
    return [answer for found, _ in files for answer in found]


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Name the answers that came back.")
        if not path.is_dir():
            yield path
            continue
        for file in sorted(filter(Path.is_file, path.rglob("*"))):
            # Hidden files, and the lock that Excel keeps beside an open workbook.
            if any(part.startswith((".", "~$")) for part in file.relative_to(path).parts):
                continue
            if file.suffix.lower() in _TABLES:
                yield file
            else:
                log.warning("%s is not read, because it is none of: %s.", file, ", ".join(_TABLES))


class _AnswerParser:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.relations = {option_key(connective): relation for relation, connective in survey.connectives.items()}
        self.by_code = {
            code.casefold(): question
            for questions in survey.named_lists.values()
            for code, question in questions.items()
        }
        self.by_text: dict[str, dict[str, Question]] = {}
        for question in self.by_code.values():
            self.by_text.setdefault(name_key(question.text), {})[question.item] = question

    def long(self, table: UserTable) -> Iterator[Answer]:
        participant, question, answer = table.layout
        rows = real_rows(table)
        names = table.filled(question)
        found = {name: self._question(name, table.source) for name in dict.fromkeys(names)}
        table.refuse(
            {
                index: f"{quoted(name)} is no question of this survey"
                for index, name in enumerate(names)
                if not found[name]
            },
            "Give a question's code or its whole text, as in the export's platform folder.",
        )
        people = _participants(table, participant, rows)
        choices = self._choices(table, table[answer], rows)
        answers = [Answer(people[i], asked, choices[i], table.source) for i in rows if (asked := found[names[i]])]
        self._refuse_cut_off(table, answers)
        # A table that was reshaped from a platform's has empty rows for the lists that a participant never saw.
        begun = {(one.participant, self.survey.list_of(one.question)) for one in answers if one.choice}
        for one in answers:
            if one.question.is_distractor or (one.participant, self.survey.list_of(one.question)) in begun:
                yield one

    def _refuse_cut_off(self, table: UserTable, answers: Sequence[Answer]) -> None:
        """A page writes one person's whole list by its codes, also the skipped questions. Less was copied in part."""
        codes = table[table.layout[1]]
        if list(table.columns) != list(_ROLES) or len({one.participant for one in answers}) != 1:
            return
        for whole in map(list, self.survey.named_lists.values()):
            if len(codes) < len(whole) and list(codes) == whole[: len(codes)]:
                raise InputError(
                    f"{table.source} ends after {len(codes)} of its list's {len(whole)} questions, so it was copied "
                    "only in part. Ask for the whole text again, or add the other questions' rows with empty answers."
                )

    def columns(self, table: UserTable) -> list[_Column]:
        """The questions of a table with a row for each participant, and their cells."""
        columns = []
        for heading, cells in zip(table.header, table.columns.values(), strict=True):
            holds_answers = any(option_key(cell) in self.relations for cell in set(cells))
            if not holds_answers and ABOUT_A_QUESTION.search(heading):
                continue
            question = self._question(heading, table.source)
            if not question and heading in table.subheadings:
                question = self._question(table.subheadings[heading], table.source)
            if question:
                columns.append((question, cells))
            elif holds_answers:
                raise InputError(
                    f"{table.source}: the column {quoted(heading)} holds answers, but its question is unknown. "
                    "Export with the questions' whole texts, put the question's code in its heading, or delete it. "
                    "A table with one answer in each row needs the columns participant, question and answer."
                )
        if not columns:
            raise InputError(
                f"{table.source} has no column that is headed by the code or the text of a question of this survey. "
                "Rename its columns, or give the answers in the columns participant, question and answer."
            )
        return columns

    def wide(self, table: UserTable, columns: list[_Column]) -> Iterator[Answer]:
        # Other platforms too repeat the questions' texts below the names.
        start = int(any("___" in cells[0] for _, cells in columns))
        # An empty cell may be another list's question, so it does not count as seen.
        real = real_rows(table, start)
        rows = [index for index in real if any(cells[index] for _, cells in columns)]
        if idle := len(real) - len(rows):
            log.info("%s: rows without any answer: %d.", table.source, idle)
        people = _participants(table, table.layout[0], rows)
        for question, cells in columns:
            for index, choice in self._choices(table, cells, [index for index in rows if cells[index]]).items():
                yield Answer(people[index], question, choice, table.source)

    def _question(self, name: str, source: str) -> Question | None:
        if code := CODE.search(name):
            if code["survey"].casefold() != self.survey.id:
                raise InputError(
                    f"{source} answers another export, {code['survey']}, and this one is {self.survey.id}. "
                    "Import it with the folder of its own export, or leave it out."
                )
            return self.by_code.get(code[0].casefold())
        found = self.by_text.get(name_key(name)) or self.by_text.get(name_key(OWN_NAME.sub("", name)), {})
        questions = list(found.values())
        if len(questions) > 1:
            raise InputError(f"{source}: several questions read {quoted(name)}. Give their codes instead.")
        return questions[0] if questions else None

    def _choices(self, table: UserTable, cells: list[str], rows: Sequence[int]) -> dict[int, str | None]:
        choices = {index: self.relations.get(option_key(cells[index])) for index in rows}
        unknown = {index: cells[index] for index in rows if cells[index] and not choices[index]}
        if any("??" in cell for cell in unknown.values()):
            remedy = "A spreadsheet saved the file in an encoding without these letters. Use the file as it was sent."
        elif any(_ANSWER_CODE.fullmatch(cell) for cell in unknown.values()):
            remedy = "Options are shuffled, so a number or a code is ambiguous. Export the answers as text."
        else:
            remedy = f"The options are: {', '.join(self.survey.connectives.values())}. Correct the cell, or empty it."
        table.refuse({index: f"the answer {quoted(cell)} is not an option" for index, cell in unknown.items()}, remedy)
        return choices


def _participants(table: UserTable, column: str, rows: Sequence[int]) -> list[str]:
    people = table[column]
    table.refuse({index: "the participant is empty" for index in rows if not people[index]}, "Fill in every row.")
    table.refuse(
        {index: f"the participant is {people[index]}" for index in rows if _ROUNDED.fullmatch(people[index])},
        "A spreadsheet rounded a long number, so that people can no longer be told apart. Use the file as it was sent.",
    )
    return people


def real_rows(table: UserTable, start: int = 0) -> list[int]:
    """The rows from `start` on, without those that Qualtrics marks as a preview, a test or spam."""
    nothing = [""] * len(table)
    statuses = table.optional("Status") or table.optional("Response Type") or nothing
    channels = table.optional("Distribution Channel") or nothing
    ids = table.optional("Response ID") or nothing
    rows, trials = [], defaultdict(list)
    for index in range(start, len(table)):
        # On another platform, a number under "Status" may mean anything.
        numbered = _TRIALS.get(statuses[index]) if ids[index].startswith("R_") else None
        if trial := numbered or _TRIAL_NAMES.get(name_key(statuses[index])) or _TRIAL_CHANNELS.get(channels[index]):
            trials[trial].append(index)
        else:
            rows.append(index)
    for trial, found in trials.items():
        log.warning(
            "%s: rows marked %r are left out: %d, from %s.", table.source, trial, len(found), table.row_name(found[0])
        )
    return rows
