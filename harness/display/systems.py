"""What a result's system is called, and how it was scored."""

from collections.abc import Sequence

from connectives.harness.results.result import Result, labels

USUAL_METHOD = "mask"


def is_baseline(result: Result) -> bool:
    return bool(result.details.get("baseline"))


def has_model(result: Result) -> bool:
    """A baseline such as majority stands in `models` under its own name."""
    return not (is_baseline(result) and result.models == [result.recipe])


def method_of(result: Result) -> str:
    """Empty for a baseline with no model. The first release had only `mask`, and did not record it."""
    if not has_model(result):
        return ""
    method = result.provenance.get("method") or ("" if is_baseline(result) else USUAL_METHOD)
    return " + ".join(dict.fromkeys(map(str, method))) if isinstance(method, list) else str(method)


def system_labels(results: Sequence[Result]) -> list[str]:
    """Each result's models, recipe and variant. Different models never have the same name."""
    found = []
    for result, label in zip(results, labels(results), strict=True):
        models = label.system if len(result.models) <= 2 else f"{len(result.models)} models joined"
        recipe = result.recipe if has_model(result) else None
        found.append(", ".join(filter(None, (models, recipe, result.variant))))
    return found
