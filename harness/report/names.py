"""Define each part of the names in a report, such as the three parts of "roberta-large, paper, set=group1"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..display.blocks import Group
from ..display.verdict import has_model
from ..models.options import ModelOptions
from ..options import declared
from ..results.result import Result
from ..tasks.registry import TASKS
from ..tasks.runner import DataOptions

_TOLD_APART = "Part of a name that sets a result apart from others. The result's signature says all of how it was made"


class Term(NamedTuple):
    name: str
    meaning: str


class Names:
    """Finds the definition of any part of a name. No part is left without one."""

    def __init__(self, groups: Sequence[Group], written: Mapping[str, str]) -> None:
        """`written` has the definitions that the glossary's file gives. An option that it lacks brings its help."""
        options = declared([DataOptions, ModelOptions, *(task.options_type for task in TASKS.values())])
        helps = {name: re.sub(r"`(\w+)=[^`]*`", r"\1", one.metadata["option"].help) for name, one in options.items()}
        self._words = {name: text.rstrip(".") for name, text in helps.items()} | dict(written)
        self._own: dict[str, str] = {}
        for group in groups:
            self._own[group.first.task] = f"A test set: {group.config.summary}" if group.config else "A user's test set"
            for entry in group.entries:
                if has_model(entry.result):
                    self._own[entry.model.split(", ")[0]] = _about_models(entry.result)
                if entry.result.recipe and entry.result.recipe not in written:
                    self._own[entry.result.recipe] = "A user's own recipe for turning a model's scores into labels"

    def parts(self, name: str) -> Iterator[tuple[str, Term]]:
        for part in name.split(", "):
            bare = part.removesuffix(" (model-written data)")
            if bare in self._own:
                yield part, Term(bare, self._own[bare])
            else:
                key = next((key for key in (bare, re.split("[= ]", bare)[0]) if key in self._words), bare)
                yield part, Term(key, self._words.get(key, _TOLD_APART))


def _about_models(result: Result) -> str:
    if len(result.models) == 1:
        return f"The language model {result.models[0]}"
    return f"One classifier on the joined scores of the language models {', '.join(result.models)}"
