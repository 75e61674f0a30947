"""Open what earlier releases stored: results, classifier.json in formats 1 to 3, and pickles.

It works on plain data, and holds its own copy of whatever those releases left unsaid in their files.
"""

import json
import re
import sys
from dataclasses import is_dataclass
from types import ModuleType
from typing import Any, Self

import connectives
from connectives.files import digest

_HYPOTHESES = {
    "of_claim": ["This text supports the claim: {}", "This text opposes the claim: {}"],
    "of_target": ["The author is in favor of {}.", "The author is against {}."],
}
_TARGET_CLAIMS = {"en": "I am in favor of {target}", "arz": "أنا مع {target}"}
_EMPTY_CLAIMS = {"en": ("We should do this.", "this"), "arz": ("يجب أن نفعل هذا.", "هذا")}

Json = dict[str, Any]


def add_resampled(details: Json, warnings: list[str]) -> None:
    """A result that lacks `resampled` has that number only in its warning, where it was too small."""
    for warning in warnings:
        if found := re.match(r"With only (\d+) test \w+ to resample", warning):
            details.setdefault("resampled", int(found[1]))


def signals_and_state(written: Json) -> tuple[Json, Any]:
    """Give the content of a classifier.json of format 1, 2 or 3 as format 4 has it. Its signals had version 1."""
    system = written.get("system", "recipe")
    state: Any = written.get("state") if written["format"] == 3 else _state_of_format_2(written)
    try:
        signals, state = _SYSTEMS[system](state, written) if system in _SYSTEMS else ({}, state)
    except (LookupError, TypeError, AttributeError):
        return {}, None  # which the caller reports as damaged
    return {name: {"version": 1, **settings} for name, settings in signals.items()}, state


def _state_of_format_2(written: Json) -> Json:
    """Formats 1 and 2 hold a recipe's state at their top, and give each of the head's axes fields of its own."""
    if not isinstance(head := written.get("head"), dict):
        return written | {"head": "missing"}
    if isinstance(recipe := written.get("recipe"), dict) and recipe.get("tidy"):
        written = written | {"recipe": recipe | {"tidying": 2}}
    axes = [""] if head.get("neutral_intercept") is None else ["", "neutral_"]
    weights = [head.get(f"{axis}weights") for axis in axes] if head.get("weights") else []
    return written | {
        "head": head | {"weights": weights, "intercepts": [head.get(f"{axis}intercept") for axis in axes]}
    }


def _recipe(state: Json, written: Json) -> tuple[Json, Json]:
    name, settings = "connectives", {"recipe": state["recipe"]}
    if written.get("system") == "premise-only":
        claim, target = _EMPTY_CLAIMS.get(state["recipe"]["language"], _EMPTY_CLAIMS["en"])
        name, settings = "premise alone", settings | {"empty_claim": claim, "empty_target": target}
    return {name: settings}, {"features": [[*one, name] for one in state["features"]], "head": state["head"]}


def _ensemble(state: Json, written: Json) -> tuple[Json, Json]:
    models = state["readers"]
    signals = {"contrast": {"recipe": state["contrast"]["recipe"]}} if state["contrast"] else {}
    signals["entailment"] = {"model": models["entailment"], **{name: models[name] for name in _HYPOTHESES}}
    signals["similarity"] = {"model": models["similarity"], "on_topic": 0.35}
    axes = {name: state[name] for name in ("side", "neutral")}
    return signals, {
        name: axis and {"inputs": axis["signals"], "vector": axis["vector"]} for name, axis in axes.items()
    }


def _nli(state: Json, written: Json) -> tuple[Json, Json]:
    target_claim = _TARGET_CLAIMS.get(written["language"], _TARGET_CLAIMS["en"])
    signals = {"nli": {"model": state["model"], "target_claim": target_claim, **_HYPOTHESES}}
    return signals, {"neutral": len(written["labels"]) > 2, "regression": state["regression"]}


_SYSTEMS = {"recipe": _recipe, "premise-only": _recipe, "ensemble": _ensemble, "nli": _nli}

# Early pickles name internal modules. Each has a stand-in here, whose classes only keep their fields.
_STANCE = {"features": "Feature", "head": "Head", "recipes": "Recipe Template", "saved": "Fitted Model StoredModel"}
_SCORING = {
    "cache": "ScoreCache",
    "checkpoint": "Checkpoint",
    "engine": "Engine",
    "families": "Family",
    "live": "LiveEngine LiveModel",
    "processes": "Team",
}


class _Fields:
    """A dataclass or a named tuple from a pickle."""

    _values: tuple[Any, ...]

    def __new__(cls, *values: Any) -> Self:
        made = super().__new__(cls)
        made._values = values
        return made


def _plain(value: Any) -> Any:
    if isinstance(value, _Fields) or is_dataclass(value):
        fields = {name: one for name, one in vars(value).items() if name[0] != "_"}
        return _plain(getattr(value, "_values", ()) or fields)
    if isinstance(value, dict):
        return {name: _plain(one) for name, one in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _scorer(engine: Any, _team: Any, cache: Any, method: str) -> Any:
    source = engine.checkpoint
    if hasattr(source, "model"):
        return connectives.Scorer.from_model(source.model, source.tokenizer, name=source.name, method=method)
    settings = {name: getattr(source, name) for name in ("revision", "device_map", "trust_remote_code")}
    settings |= {"dtype": engine._dtype, "device": engine._device, "cache": cache is not None}
    return connectives.Scorer.from_pretrained(source.name, method=method, **settings)


def current_state(state: dict[str, Any]) -> dict[str, Any]:
    """Give a pickled classifier's attributes as they are pickled now."""
    kept = {
        name: one
        for name, one in state.items()
        if name not in ("fitted_", "_scorers", "_untrained", "_sklearn_version")
    }
    if "fitted_" not in state:
        return kept
    written = {"format": 2, **_plain(state["fitted_"])}
    content = json.dumps(written | {"checksum": digest(written)}).encode()
    return {"_places": [model["name"] for model in written["models"]], **kept, "saved_": content}


def _classifier_class(name: str) -> Any:
    """It is looked up late, since its own module imports this one."""
    if name != "StanceClassifier":
        raise AttributeError(name)
    return connectives.StanceClassifier


def _stand_in(module: str, **members: Any) -> None:
    name = f"connectives.harness.{module}"
    vars(sys.modules.setdefault(name, ModuleType(name))).update(members)


for _package, _modules in (("stance", _STANCE), ("tasks.stance", _STANCE), ("scoring", _SCORING)):
    for _module, _classes in _modules.items():
        if (_package, _module) != ("stance", "recipes"):  # which exists again, with classes of those names
            _stand_in(f"{_package}.{_module}", **dict.fromkeys(_classes.split(), _Fields))
_stand_in("scoring.scorer", Scorer=_scorer)
_stand_in("classifier", __getattr__=_classifier_class)
