"""What stance and so/but tables have in common: clauses, ids and a script."""

import re

from connectives.dataset_scripts.arabic import normalise
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.languages import language_by_script
from connectives.dataset_scripts.masking import is_arabic, split_target, strip_final_punctuation
from connectives.harness.userdata.cells import quoted
from connectives.harness.userdata.reading import UserTable

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def clause_key(text: str) -> str:
    """What clauses and topics are grouped by: case, final punctuation, curly quotes and diacritics do not count."""
    return strip_final_punctuation(normalise(text).translate(_STRAIGHT_QUOTES)).casefold()


def clauses(table: UserTable, role: str) -> list[str]:
    """A column in which every cell has words."""
    cells = table.filled(role)
    table.refuse(
        {
            index: f"the {role} {quoted(cell)} has no word"
            for index, cell in enumerate(cells)
            if not re.search(r"\w", cell)
        },
        "Fill it in, or delete the row. Question marks in place of letters mean that the file was not saved as UTF-8.",
    )
    return cells


def arguments(table: UserTable) -> list[tuple[str, str]]:
    """Each row's Arg1 and Arg2, from their own columns or from a target of two sentences."""
    if "target" not in table.layout:
        return list(zip(clauses(table, "arg1"), clauses(table, "arg2"), strict=True))
    parts, problems = [], {}
    for index, target in enumerate(clauses(table, "target")):
        try:
            parts.append(split_target(target))
        except InputError as error:
            problems[index] = str(error)
            parts.append((target, target))
    table.refuse(problems)
    return parts


def languages(texts: list[str]) -> tuple[str, list[int]]:
    """The language of most of the texts, by their script, and the indices of those in another script."""
    arabic = [is_arabic(text) for text in texts]
    mostly_arabic = 2 * sum(arabic) > len(arabic)
    language = language_by_script(texts[arabic.index(mostly_arabic)])
    return language, [index for index, flag in enumerate(arabic) if flag != mostly_arabic]


def row_ids(table: UserTable, notes: list[str]) -> list[str]:
    """The user's ids where they tell all rows apart, and otherwise 1, 2, 3..., whatever blank rows lie between."""
    if ids := table.optional("id"):
        if all(ids) and len(set(ids)) == len(ids):
            return ids
        notes.append("The id column has empty or repeated values, so the rows are numbered from 1 instead.")
    return [str(number) for number in range(1, len(table) + 1)]


def row_list(table: UserTable, indices: list[int]) -> str:
    more = f" and {len(indices) - 4:,} more" if len(indices) > 4 else ""
    return ", ".join(table.row_name(index) for index in indices[:4]) + more
