"""What a table's columns hold: clauses, gaps, ids and labels, however users write them."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from connectives.arabic import fold_persian, normalise
from connectives.errors import InputError, some_of
from connectives.languages import LANGUAGES, foreign_rows, identify
from connectives.text import MASK, folded, is_unspaced, split_target, strip_final_punctuation
from .table import UserTable, as_cell, as_text, quoted

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")

DROP = "drop"
NEUTRALS = ("neutral", "none", "2", "unrelated", "noargument", "no_argument", "no argument", "neither", "no stance")
_ROLES = ("label", "relation", "answer", "stance")
_MASK = re.compile(re.escape(MASK), re.IGNORECASE)
_BLANK = re.compile("_{3,}")
_DEGREE = re.compile(r"so (many|much|few|little|far|long|often)\b")


def clause_key(text: str) -> str:
    """What clauses and topics are grouped by: case, final punctuation, curly quotes and diacritics do not count."""
    return strip_final_punctuation(normalise(text).translate(_STRAIGHT_QUOTES)).casefold()


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def clauses(table: UserTable, role: str) -> list[str]:
    """A column in which every cell has words."""
    cells = table.filled(role)
    table.refuse(
        {index: f"the {role} {quoted(cell)} has no word" for index, cell in enumerate(cells) if not has_words(cell)},
        "Fill it in, or delete the row. Question marks in place of letters mean that the file was not saved as UTF-8.",
    )
    return cells


def arguments(table: UserTable) -> list[tuple[str, str]]:
    """Each row's Arg1 and Arg2, from their own columns or from a target of two sentences."""
    if "target" not in table.layout:
        return list(zip(clauses(table, "arg1"), clauses(table, "arg2"), strict=True))
    return _split_each(table, "target", split_target)


def _split_each(table: UserTable, role: str, split: Callable[[str], tuple[str, str]]) -> list[tuple[str, str]]:
    """Split each cell of a column in two, and refuse together all that cannot be."""
    parts, problems = [], {}
    for index, text in enumerate(clauses(table, role)):
        try:
            parts.append(split(text))
        except InputError as error:
            problems[index] = str(error)
            parts.append((text, text))
    table.refuse(problems)
    return parts


def language_of(table: UserTable, texts: Sequence[str]) -> str:
    """Give the language that the user has stated, or else the language of most of the rows' texts."""
    return table.language or identify(texts)


def single_language(table: UserTable, texts: Sequence[str], notes: list[str]) -> str:
    """Give `language_of` the rows. Refuse those that have other connectives of ours, and note other foreign ones."""
    language = language_of(table, texts)
    found = foreign_rows(texts, language) if language in LANGUAGES and not table.language else {}
    others = {row: code for row, code in found.items() if not table.is_faulty(row)}
    table.refuse(
        {
            row: f"the text is in the language {code!r}, and the rest in {language!r}"
            for row, code in others.items()
            if code in LANGUAGES
        },
        "Each language has its own connectives, so give each its own file. If all are in one, give `language=`.",
    )
    if others:
        notes.append(f"In another language than the rest, yet scored in the same way: {row_list(table, list(others))}.")
    return language


def row_ids(table: UserTable, notes: list[str]) -> list[str]:
    """The user's ids where they tell all rows apart, and otherwise 1, 2, 3..., whatever blank rows lie between."""
    if ids := table.optional("id"):
        if all(ids) and len(set(ids)) == len(ids):
            return ids
        notes.append("The id column has empty or repeated values, so the rows are numbered from 1 instead.")
    return [str(number) for number in range(1, len(table) + 1)]


def row_list(table: UserTable, indices: list[int]) -> str:
    return some_of(list(map(table.row_name, indices)), 4)


@dataclass(frozen=True)
class Spellings:
    """The spellings of each label, from 0 on. The first of each is its name. A table needs the first two labels."""

    spellings: tuple[tuple[str, ...], ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(spellings[0] for spellings in self.spellings)

    @property
    def usual(self) -> str:
        sides = [side[:3] for side in (*self.spellings[1::-1], *self.spellings[2:])]
        return ", ".join(map("/".join, zip(*sides, strict=False)))  # A user's own label has one spelling.

    def find(self, value: object) -> int | None:
        key = label_key(value)
        return next((label for label, side in enumerate(self.spellings) if key in side), None)

    def of(self, value: object) -> int:
        if (label := self.find(value)) is None:
            raise InputError(f"Unknown label {quoted(str(value))}. Use {self.usual}.")
        return label

    def read(self, table: UserTable, role: str, mapping: Mapping[str, str], both: bool = True) -> list[int]:
        """The table's labels, where `mapping` turns the user's own spellings into usual ones.

        Without `both`, one label may be missing.
        """
        own = {label_key(value): self.of(label) for value, label in mapping.items() if label_key(label) != DROP}
        cells = table.filled(role)
        self._refuse_codes(table, set(map(label_key, cells)), mapping)
        found = {cell: own.get(label_key(cell), self.find(cell)) for cell in dict.fromkeys(cells)}
        known = {cell: label for cell, label in found.items() if label is not None}
        if unknown := {index: cell for index, cell in enumerate(cells) if cell not in known}:
            example = json.dumps({next(filter(None, unknown.values()), "")[:50]: "LABEL"}, ensure_ascii=False)
            table.refuse(
                {index: f"unknown label {quoted(cell)}" for index, cell in unknown.items()},
                f"Use {self.usual}, or map your own with `label={example}`. The LABEL {DROP} leaves rows out.",
            )
        labels = set(known.values())
        if both and (missing := {0, 1} - labels) and not unknown and labels:
            meanings = " or ".join(self.names[label] for label in sorted(labels))
            raise InputError(
                f"{table.source} has {'a single class' if len(labels) == 1 else 'one side alone'}: every label from "
                f"{table.row_name(0)} on means {meanings}. "
                f"Add {self.names[min(missing)]} rows, or map a spelling with `label=`."
            )
        return [known.get(cell, 0) for cell in cells]

    def _refuse_codes(self, table: UserTable, keys: set[str], mapping: Mapping[str, str]) -> None:
        """Two numbers mean no and yes. Every corpus has its own order for three, so the user must give theirs."""
        mapped = {label_key(value): label_key(label) for value, label in mapping.items()}
        # A row that is dropped as -1 has no label.
        used = keys | {key for key, label in mapped.items() if (key, label) != ("-1", DROP)}
        numbers = {key for key in used if re.fullmatch(r"-?\d+", key)}
        unmapped = sorted(numbers & keys - mapped.keys(), key=int)
        if unmapped and self.find(2) and not (numbers <= {"0", "1"} or numbers <= {"-1", "1"} or _is_ours(table)):
            raise InputError(
                f"{table.source} has the labels {some_of(unmapped, 5)}, and corpora differ in what these mean. "
                f"Map each to one of {', '.join(self.names)} or {DROP}, "
                f"as in `label={json.dumps(dict.fromkeys(unmapped[:5], 'LABEL'))}`."
            )


def _is_ours(table: UserTable) -> bool:
    """Whether it is a built dataset or a run's rows, which number the labels as we do."""
    return "masked_clwp" in table or "seen_premise" in table


def label_role(table: UserTable) -> str | None:
    """The role of the column that has the labels: the one that the user named, or the layout has, or any."""
    found = (role for among in (table.roles, table.layout, _ROLES) for role in _ROLES if role in among)
    return next((role for role in found if role in table), None)


def dropped_rows(table: UserTable, mapping: Mapping[str, str]) -> list[int]:
    """The rows whose label the user mapped to `DROP`. The name neutral stands for all that would be read as it."""
    if not mapping or (role := label_role(table)) is None:
        return []
    own = {label_key(value): label_key(label) for value, label in mapping.items()}
    keys = list(map(label_key, table[role]))
    meanings = {key: own.get(key, key) for key in keys if key}
    dropped = {key for key in meanings if own.get(key) == DROP}
    # Nobody has said that a user's 2 is neutral.
    unsaid = set() if "2" in own or _is_ours(table) else {"2"}
    neutral = {key for key, label in meanings.items() if label in NEUTRALS} - unsaid
    if neutral and own.get(NEUTRALS[0]) == DROP:
        dropped |= {*neutral, NEUTRALS[0]}
    matched = (value for value in mapping if label_key(value) in meanings or label_key(value) in dropped)
    table.used_options.update(f"label={value}" for value in (*meanings, *matched))
    return [index for index, key in enumerate(keys) if key in dropped]


def label_key(value: object) -> str:
    """What labels are matched by: case, diacritics and the spelling of a number do not count."""
    text = normalise(as_text(as_cell(value))).strip().casefold()
    # Spreadsheets and data frames write 1 as 1.0, 1,00 or 1.00E+00, and an Arabic keyboard in its own digits.
    if number := re.fullmatch(r"\+?(-?\d{1,9})([.,]0{1,2}|\.0*(e\+?0+)?)?", text):
        return str(int(number[1]))
    return text


def around_mask(text: str) -> tuple[str, str]:
    """The text left and right of its one gap: a [MASK], or failing that a run of three or more underscores."""
    if len(parts := _MASK.split(text)) == 1 and len(parts := _BLANK.split(text)) > 2:
        raise InputError(f"The text has {len(parts) - 1} blanks. Write {MASK} in the one where the connective belongs.")
    if len(parts) != 2:
        raise InputError(
            f"The text has {len(parts) - 1 or 'no'} {MASK}. Write exactly one, or ___, where the connective belongs, "
            "whatever the model's own mask token is."
        )
    return parts[0], parts[1]


def gaps(table: UserTable, role: str) -> list[tuple[str, str]]:
    """Each row's text left and right of its one gap."""
    return _split_each(table, role, around_mask)


def refuse_left_in(table: UserTable, rights: Sequence[str], answers: Sequence[Iterable[str]]) -> None:
    """Refuse the rows whose text after the gap begins with one of their `answers`."""
    problems = {}
    for index, (right, words) in enumerate(zip(rights, answers, strict=True)):
        text = word_key(right)
        for word in filter(None, map(word_key, words)):
            # One Chinese character begins many words, and "so many" holds no connective.
            ends = len(word) > 1 if is_unspaced(word[-1]) else text[len(word) :].startswith((" ", ",", "،"))
            if text.startswith(word) and ends and not _DEGREE.match(text):
                problems[index] = f"the answer {quoted(word)} still stands after the gap"
    table.refuse(problems, "Take the connective out: the model is asked for it.")


def word_key(word: str) -> str:
    """Case, diacritics and the keyboard do not make another connective."""
    return folded(fold_persian(normalise(word)).strip())
