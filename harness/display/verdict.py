"""A result in words, wherever it is shown: its system's name, and what its interval shows."""

from collections.abc import Sequence

from connectives.harness.results.result import Metrics, Result, labels

USUAL_METHOD = "mask"

CHANCE = ("chance", "random")
_RELATIONS = {1: "beats", 0: "is not clearly different from", -1: "is worse than"}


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


def direction(metrics: Metrics, metric: str) -> int:
    return -1 if metrics[metric].lower_is_better else 1


def chance_of(result: Result, metric: str) -> float | None:
    return next((result.baselines[key][metric] for key in CHANCE if metric in result.baselines.get(key, ())), None)


def verdict(result: Result, metrics: Metrics, metric: str | None = None) -> str:
    """Say whether a metric, by default the headline, clears chance and the strongest baseline that needs no model.

    An example is "beats chance (0.500) and majority (0.341)". It is empty where there is neither.
    """
    metric = metric or result.headline
    if doubt := _doubt(result, metric):
        return doubt
    found: dict[int, list[str]] = {}
    for name, level in _levels(result, metrics, metric).items():
        found.setdefault(_outcome(result, metrics, metric, level), []).append(f"{name} ({level:.3f})")
    return ", but ".join(
        f"{_RELATIONS[outcome]} {(' and ' if outcome else ' or ').join(names)}" for outcome, names in found.items()
    )


def beats_chance(result: Result, metrics: Metrics, metric: str) -> bool | None:
    """None where that cannot be judged."""
    if (level := chance_of(result, metric)) is None or _doubt(result, metric):
        return None
    return _outcome(result, metrics, metric, level) == 1


def _doubt(result: Result, metric: str) -> str:
    if metric in result.biased:
        return "cannot be judged, as unequal token counts distort it"
    if result.has_too_few_groups:
        return f"cannot be judged on so few {result.interval_unit}s"
    return ""


def _outcome(result: Result, metrics: Metrics, metric: str, level: float) -> int:
    estimate = result.metrics[metric]
    # Rounding must not lift an interval of no width above the level that it equals.
    return direction(metrics, metric) * ((estimate.low > level + 1e-9) - (estimate.high < level - 1e-9))


def _levels(result: Result, metrics: Metrics, metric: str) -> dict[str, float]:
    chance = chance_of(result, metric)
    levels = {} if chance is None else {"chance": chance}
    others = {
        metrics.baseline_name(key): values[metric]
        for key, values in result.baselines.items()
        if metric in values and key not in (*CHANCE, *metrics.controls, result.recipe)
    }
    if others:
        strongest = max(others, key=lambda name: direction(metrics, metric) * others[name])
        if chance is None or f"{others[strongest]:.3f}" != f"{chance:.3f}":
            levels[strongest] = others[strongest]
    return levels
