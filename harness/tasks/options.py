"""What a user asks of the tasks. The fields are the arguments of `connectives.run` that have the same names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.cells import as_text

# The argument that names each relation's connective.
RELATIONS = {"causal": "so", "concessive": "but", "temporal": "when", "expansion": "in_fact"}


@dataclass(frozen=True)
class Options:
    seed: int = 0
    recipe: str | Sequence[str] = "best"
    baseline: str | Sequence[str] | None = None
    train: Any = None
    train_limit: int | None = None
    folds: int | None = None
    set: str | None = None
    connectives: str | Sequence[str] | None = None
    vectors: bool = False
    params: str | Path | None = None
    so: str | None = None
    but: str | None = None
    when: str | None = None
    in_fact: str | None = None
    language: str | None = None
    controls: bool = False
    two_way: bool = False
    keep_case: bool = False
    default_corpora: bool = False
    """Whether the user named none. Those that a model cannot read are then skipped."""
    scoring: Mapping[str, Any] = field(default_factory=dict)
    """The dtype, the device and so on, for a model that a task opens itself."""

    def __post_init__(self) -> None:
        if isinstance(self.folds, Integral):
            object.__setattr__(self, "folds", int(self.folds))  # JSON takes no numpy integer
        for name in RELATIONS.values():
            if not isinstance(word := getattr(self, name), str | None):
                raise InputError(f"`{name}=` is {word!r}. Give one connective, as text.")

    @property
    def recipes(self) -> list[str]:
        return list(dict.fromkeys(one_or_more(self.recipe))) or ["best"]

    @property
    def baselines(self) -> list[str]:
        return list(dict.fromkeys(one_or_more(self.baseline)))

    @property
    def by_relation(self) -> dict[str, str]:
        return {relation: word for relation, name in RELATIONS.items() if (word := getattr(self, name)) is not None}


def one_or_more(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def listed(words: str | Sequence[str]) -> list[str]:
    """The connectives that a user names. "so,but" is a list too, and would otherwise be scored as one odd word."""
    words = [words] if isinstance(words, str) else words
    named = (as_text(part) for word in words for part in word.replace("،", ",").split(","))
    if not (connectives := list(dict.fromkeys(filter(None, named)))):
        raise InputError('`connectives=` names no connective. Give some, as in `connectives=["so", "but"]`.')
    return connectives
