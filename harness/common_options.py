"""The options that several tasks and commands share."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from connectives.errors import InputError, unknown_name
from connectives.languages import LANGUAGES, language_named
from .options import Options, one_or_more, option
from .tables.table import as_text

OTHER = "other"

RecipeSource = str | Path | dict[str, Any]  # a name, a YAML file, or a dict with the keys of such a file


@dataclass(frozen=True, kw_only=True)
class SeedOption(Options):
    seed: int = option(0, "The seed of all that is drawn at random, such as samples, splits and intervals.", least=0)


@dataclass(frozen=True, kw_only=True)
class CaseOption(Options):
    keep_case: bool = option(False, "Never lower-case the first word of a second clause.")


@dataclass(frozen=True, kw_only=True)
class TaskOptions(CaseOption, SeedOption):
    """The options that every task has."""


@dataclass(frozen=True, kw_only=True)
class ConnectiveList(Options):
    connectives: str | Sequence[str] | dict[str, Sequence[str]] | None = option(
        None,
        "Your own connectives: those to score, those of a stance recipe, or the options of a choice. In Python, a "
        "stance recipe also takes a dict with the sides supporting and opposing.",
        metavar="WORD",
    )


@dataclass(frozen=True, kw_only=True)
class LanguageOption(Options):
    language: str | None = option(
        None, "The language of your texts, such as en, arz or de. By default it is detected.", metavar="CODE"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.language is not None:
            if not re.fullmatch(rf"[a-z]{{2,3}}|{OTHER}", str(self.language).lower()):
                raise unknown_name("language", str(self.language), [*LANGUAGES, "a code such as de", OTHER])
            object.__setattr__(self, "language", language_named(self.language))


@dataclass(frozen=True, kw_only=True)
class RecipeOption(Options):
    title = "stance"

    recipe: RecipeSource | Sequence[RecipeSource] | None = option(
        None,
        "How stance is detected, such as best, zero-shot, ensemble, fast, tuned, chat, paper, or a YAML file of your "
        "own. The default is best in run, and paper in analyse and search. In predict it is ensemble, chat with "
        "`base_url=` or `codebook=`, or zero-shot with `model=`. Only run takes several.",
        metavar="R",
    )

    def one_recipe(self, default: str) -> RecipeSource:
        """Give the recipe of a command that takes only one."""
        first, *others = one_or_more(self.recipe) or [default]
        if others:
            raise InputError("Only `run` takes several recipes. Name one with `recipe=`.")
        return first if isinstance(first, dict | Path) else str(first)


def listed(words: str | Sequence[str] | Mapping[str, Any]) -> list[str]:
    """List the connectives that a user names. "so,but" is a list too, and would otherwise be scored as one odd word."""
    if not all(isinstance(word, str) for word in one_or_more(words)):
        raise InputError(f"`connectives=` has {words!r:.100}. Give a list of words. Only stance takes a dict of sides.")
    named = (as_text(part) for word in one_or_more(words) for part in word.replace("،", ",").split(","))
    if not (connectives := list(dict.fromkeys(filter(None, named)))):
        raise InputError('`connectives=` names no connective. Give some, as in `connectives=["so", "but"]`.')
    return connectives
