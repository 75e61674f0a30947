"""The stance systems that a run asks for. A new recipe is a row of `RECIPES`, and a new baseline a row here."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.options import Options, listed
from connectives.harness.tasks.stance.lexicon import SET_NAMES
from connectives.harness.tasks.stance.recipes import for_corpus, get_recipe
from connectives.harness.tasks.stance.search import lightgbm_parameters
from connectives.harness.tasks.stance.systems.base import NoModel, System
from connectives.harness.tasks.stance.systems.counting import Majority, TfIdf
from connectives.harness.tasks.stance.systems.recipe import PremiseOnly, RecipeSystem


class Request(NamedTuple):
    """What a baseline is made from."""

    model: str
    """What follows its name, as in nli=MODEL."""
    first: RecipeSystem
    has_train: bool
    options: Options


def _nli(request: Request) -> System:
    from connectives.harness.tasks.stance.systems.nli import Nli

    return Nli(request.model, request.has_train, request.options.scoring)


BASELINES: dict[str, Callable[[Request], System]] = {
    "majority": lambda one: Majority(one.has_train),
    "tfidf": lambda _: TfIdf(),
    "premise-only": lambda one: PremiseOnly(one.first.base, one.first.seed, one.first.connectives, one.first.lightgbm),
    "nli": _nli,
}


def systems_for(corpus: Corpus, options: Options) -> list[list[System]]:
    """In groups, all of which are fitted on the scores of their last."""
    if options.set is not None and options.connectives is not None:
        raise InputError("Give `set=` or `connectives=`, not both.")
    if options.set not in (None, *SET_NAMES):
        raise unknown_name("connective set", str(options.set), SET_NAMES)
    words = options.set if options.connectives is None else listed(options.connectives)
    recipes, groups = [], list[list[System]]()
    for name in options.recipes:
        parameters = lightgbm_parameters(Path(options.params), name, [corpus]) if options.params else {}
        recipe = for_corpus(get_recipe(name, keep_case=options.keep_case), corpus.name)
        recipes.append(system := RecipeSystem(recipe, options.seed, words, parameters))
        groups.append([system])
        if options.vectors and get_recipe(name, vectors=True):
            groups[-1].append(replace(system, base=replace(recipe, vectors=True)))
    for name, _, model in (str(text).partition("=") for text in options.baselines):
        if name not in BASELINES:
            raise unknown_name("baseline", name, BASELINES)
        baseline = BASELINES[name](Request(model, recipes[0], "train" in corpus.splits or bool(options.folds), options))
        if model and isinstance(baseline.own_model, NoModel | None):
            raise InputError(f"The baseline {name} has no model of its own. Leave out ={model}.")
        groups.append([baseline])
    return groups
