"""The methods. A family's first is its default, and a new one is a new file and a row."""

from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.harness.scoring.families import Family
from connectives.harness.scoring.methods.base import Method
from connectives.harness.scoring.methods.causal import Next, Sentence
from connectives.harness.scoring.methods.infill import Infill
from connectives.harness.scoring.methods.mask import Mask

METHODS: dict[str, type[Method]] = {method.name: method for method in (Mask, Sentence, Next, Infill)}


def choose_method(name: str | None, family: Family, model: str) -> type[Method]:
    possible = [method.name for method in METHODS.values() if method.family == family]
    if name is not None and name not in METHODS:
        raise unknown_name("method", name, METHODS)
    if name is not None and name not in possible:
        raise InputError(
            f"{model} is {family.name}, and cannot do the method {name}. Choose from: {', '.join(possible)}."
        )
    return METHODS[name or possible[0]]
