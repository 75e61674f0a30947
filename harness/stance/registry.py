"""The stance systems and the signals by name. A new one is a row of `SYSTEMS` or of `SIGNALS`."""

from connectives.errors import InputError, unknown_name
from ..common_options import RecipeSource
from .baselines import Majority, Nli, TfIdf
from .chat import ChatSystem
from .ensemble import Ensemble, Fast
from .recipe_system import PremiseOnly, RecipeSystem
from .recipes import RECIPES, is_own_recipe
from .signals.base import Signal
from .signals.chat import Chat
from .signals.connectives import Connectives, Contrast, PremiseAlone
from .signals.entailment import Entailment, NliScores
from .signals.similarity import Similarity
from .signals.tuned import TunedGap
from .system import Setup, System
from .tuned import Tuned

RECIPE_SYSTEM = "recipe"  # the system of every row of `RECIPES`

SIGNALS: dict[str, type[Signal]] = {
    signal.name: signal
    for signal in (Connectives, Contrast, PremiseAlone, Entailment, NliScores, Similarity, TunedGap, Chat)
}

SYSTEMS: dict[str, type[System]] = {
    RECIPE_SYSTEM: RecipeSystem,
    "ensemble": Ensemble,
    "fast": Fast,
    "tuned": Tuned,
    "chat": ChatSystem,
    "majority": Majority,
    "tfidf": TfIdf,
    "premise-only": PremiseOnly,
    "nli": Nli,
}


def system_names(baselines: bool) -> list[str]:
    """List the baselines, or the other systems."""
    own = [name for name, system in SYSTEMS.items() if system.is_baseline == baselines and name != RECIPE_SYSTEM]
    return own if baselines else [*RECIPES, *own]


def create_system(given: RecipeSource, setup: Setup, kind: str = "recipe") -> System:
    """Make the system that a user gives as NAME, NAME=ARGUMENT, a file or a dict. `kind` is what an error calls it."""
    if kind == "recipe" and is_own_recipe(given):
        own = RecipeSystem(setup._replace(recipe=given))
        own.check_language()
        return own
    name, _, argument = str(given).partition("=")
    if name not in (known := [*system_names(False), *system_names(True)]):
        raise unknown_name(kind, name, known)
    system = RecipeSystem if name in RECIPES else SYSTEMS[name]
    if argument and "argument" not in system.used_options:
        raise InputError(f"The {kind} {name} has no model of its own. Leave out ={argument}.")
    created = system(setup._replace(argument=argument, recipe=name if name in RECIPES else setup.recipe))
    created.check_language()
    return created
