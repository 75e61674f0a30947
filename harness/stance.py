"""The modules that the first release's pickles of a `StanceClassifier` name."""

import sys
from types import ModuleType

from connectives.harness.classifier import StanceClassifier
from connectives.harness.tasks.stance.features import Feature
from connectives.harness.tasks.stance.head import Head
from connectives.harness.tasks.stance.recipes import Recipe, Template
from connectives.harness.tasks.stance.saved import Fitted, StoredModel

_RELEASED: dict[str, dict[str, type]] = {
    "classifier": {"StanceClassifier": StanceClassifier},
    "features": {"Feature": Feature},
    "head": {"Head": Head},
    "recipes": {"Recipe": Recipe, "Template": Template},
    "saved": {"Fitted": Fitted, "Model": StoredModel},
}

for _name, _classes in _RELEASED.items():
    _module = sys.modules[f"{__name__}.{_name}"] = ModuleType(f"{__name__}.{_name}")
    vars(_module).update(_classes)
