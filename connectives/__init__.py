"""Ask a language model which connective belongs between two clauses."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from connectives.dataset_scripts.corpora import load_corpus
    from connectives.harness.api import Results, load_results, run
    from connectives.harness.callback import TrainerCallback
    from connectives.harness.labelling.predicting import predict
    from connectives.harness.labelling.publishing import shares
    from connectives.harness.mining import mine
    from connectives.harness.models.base import ConnectiveModel
    from connectives.harness.models.local.scorer import Scorer
    from connectives.harness.review import compare, report
    from connectives.harness.stance.classifier import StanceClassifier
    from connectives.harness.stance.transformer import ConnectiveFeatures
    from connectives.harness.studies import analyse, search
    from connectives.metrics import load_metric
    from .errors import InputError

__all__ = [
    "ConnectiveFeatures",
    "ConnectiveModel",
    "InputError",
    "Results",
    "Scorer",
    "StanceClassifier",
    "TrainerCallback",
    "analyse",
    "compare",
    "load_corpus",
    "load_metric",
    "load_results",
    "mine",
    "predict",
    "report",
    "run",
    "search",
    "shares",
]

_MODULES = {
    "ConnectiveFeatures": "harness.stance.transformer",
    "ConnectiveModel": "harness.models.base",
    "InputError": "errors",
    "Results": "harness.api",
    "Scorer": "harness.models.local.scorer",
    "StanceClassifier": "harness.stance.classifier",
    "TrainerCallback": "harness.callback",
    "analyse": "harness.studies",
    "compare": "harness.review",
    "load_corpus": "dataset_scripts.corpora",
    "load_metric": "metrics",
    "load_results": "harness.api",
    "mine": "harness.mining",
    "predict": "harness.labelling.predicting",
    "report": "harness.review",
    "run": "harness.api",
    "shares": "harness.labelling.publishing",
    "search": "harness.studies",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
