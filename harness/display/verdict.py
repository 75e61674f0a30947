"""A result in words, wherever it is shown: its system's name, and whether it beats its baselines."""

from collections import defaultdict
from collections.abc import Sequence

from ..results.result import Metrics, Result, labels

USUAL_METHOD = "mask"

CHANCE = ("chance", "random")
LEVEL = 0.05  # of a two-sided p-value
_RELATIONS = {1: "beats", 0: "is not clearly different from", -1: "is worse than", None: "has no paired test against"}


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

    Chance is a known number, which the interval has to exclude. A baseline has its own luck on these rows, so there
    the paired test decides. An example is "beats chance (0.500) and majority (0.341)". It may be empty.
    """
    metric = metric or result.headline
    if metric not in result.shown:
        return ""
    if result.has_too_few_groups:
        return f"cannot be judged on so few {result.interval_unit}s"
    found: dict[int | None, list[str]] = defaultdict(list)
    if (chance := chance_of(result, metric)) is not None:
        found[_against_chance(result, metrics, metric, chance)].append(f"chance ({chance:.3f})")
    if baseline := _strongest_baseline(result, metrics, metric):
        level, outcome = result.baselines[baseline][metric], _against_baseline(result, metrics, metric, baseline)
        # One that scores like chance and fares like it adds nothing.
        if chance is None or f"{level:.3f}" != f"{chance:.3f}" or outcome not in (None, *found):
            found[outcome].append(f"{metrics.baseline_name(baseline)} ({level:.3f})")
    if (share := result.details.get("unanswered")) and set(found) != {1}:  # it might have got those right
        return f"cannot be judged, since {100 * share:.2g}% of its questions got no answer"
    return ", but ".join(
        f"{_RELATIONS[outcome]} {(' and ' if outcome else ' or ').join(names)}" for outcome, names in found.items()
    )


def beats_chance(result: Result, metrics: Metrics, metric: str) -> bool | None:
    """None where that cannot be judged."""
    if (chance := chance_of(result, metric)) is None or metric not in result.shown or result.has_too_few_groups:
        return None
    beats = _against_chance(result, metrics, metric, chance) == 1
    return None if result.details.get("unanswered") and not beats else beats


def _against_chance(result: Result, metrics: Metrics, metric: str, chance: float) -> int:
    estimate = result.metrics[metric]
    # Rounding must not lift an interval of no width above the level that it equals.
    return direction(metrics, metric) * ((estimate.low > chance + 1e-9) - (estimate.high < chance - 1e-9))


def _against_baseline(result: Result, metrics: Metrics, metric: str, baseline: str) -> int | None:
    if (p_value := result.details.get("p_values", {}).get(baseline, {}).get(metric)) is None:
        return None
    higher = result.metrics[metric].value > result.baselines[baseline][metric]
    return direction(metrics, metric) * (1 if higher else -1) if p_value < LEVEL else 0


def _strongest_baseline(result: Result, metrics: Metrics, metric: str) -> str | None:
    others = (*CHANCE, *metrics.controls, result.recipe)
    levels = {key: one[metric] for key, one in result.baselines.items() if metric in one and key not in others}
    return max(levels, key=lambda key: direction(metrics, metric) * levels[key], default=None)
