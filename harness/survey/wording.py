"""Everything that participants read apart from the items: the page's words, the options and the distractors."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.languages import LANGUAGES, language_by_script
from connectives.harness.survey.manifest import option_key
from connectives.harness.userdata.cells import as_text, quoted
from connectives.harness.userdata.reading import ReadOptions, read_table

DISTRACTOR_RELATIONS = ("temporal", "expansion")

# For each relation, its distractors as context, Arg1 and Arg2.
Distractors = dict[str, list[list[str]]]


@dataclass(frozen=True)
class Wording:
    direction: str
    page: dict[str, str]
    distractors: Distractors


def load_wording(language: str) -> Wording:
    """A language that has none takes that of its script."""
    files = {file.stem: file for file in (Path(__file__).parent / "data").glob("*.yaml")}
    path = files.get(language) or files[language_by_script(LANGUAGES[language].options["causal"])]
    return Wording(**yaml.safe_load(path.read_text(encoding="utf-8")))


def answer_options(language: str, named: Mapping[str, str]) -> dict[str, str]:
    """The connective for each of the four relations: the paper's, except where another is named."""
    options = dict(LANGUAGES[language].options)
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
