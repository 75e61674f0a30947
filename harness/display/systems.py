"""What a result's system is called, and how it was scored."""

from collections.abc import Sequence

from connectives.harness.display.groups import model_names
from connectives.harness.results.result import Result


def is_baseline(result: Result) -> bool:
    return bool(result.details.get("baseline"))


def has_model(result: Result) -> bool:
    """A baseline such as majority stands in `models` under its own name."""
    return not (is_baseline(result) and result.models == [result.recipe])


def method_of(result: Result) -> str:
    """Empty for a baseline that scores no connective. The first release had only `mask`, and did not record it."""
    method = result.provenance.get("method") or ("" if is_baseline(result) else "mask")
    return " + ".join(dict.fromkeys(map(str, method))) if isinstance(method, list) else str(method)


def system_labels(results: Sequence[Result]) -> list[str]:
    """Each result's models, recipe and variant. Different models never have the same name."""
    names = model_names(model for result in results for model in result.models)
    labels = []
    for result in results:
        count = len(result.models)
        models = " + ".join(names[model] for model in result.models) if count <= 2 else f"{count} models joined"
        recipe = result.recipe if has_model(result) else None
        labels.append(", ".join(filter(None, (models, recipe, result.variant))))
    return labels
