"""Open pickles of a `StanceClassifier` that name internal modules. The first of those was a package with this name.

Each such module has a stand-in here. Its classes only keep their fields, which then become a classifier.json.
"""

import json
import sys
from types import ModuleType
from typing import Any, Self

import connectives

from .tasks.stance.systems.registry import SavedClassifier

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
    if isinstance(value, _Fields):
        return _plain(value._values or {name: one for name, one in vars(value).items() if name[0] != "_"})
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
    content = json.dumps({"format": 2, **_plain(state["fitted_"])}).encode()
    saved = SavedClassifier.from_content(content, "The pickle", checked=False)
    return {"_places": [model.name for model in saved.models], **kept, "saved_": saved.content()}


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
        _stand_in(f"{_package}.{_module}", **dict.fromkeys(_classes.split(), _Fields))
_stand_in("scoring.scorer", Scorer=_scorer)
_stand_in("stance.classifier", __getattr__=_classifier_class)
