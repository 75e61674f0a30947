"""Say in words what a result's interval shows, for the terminal, a notebook and the report alike."""

from collections.abc import Mapping
from typing import Protocol

from connectives.harness.results.metrics import Metrics
from connectives.harness.results.result import Result

CHANCE = ("chance", "random")
# In every release's warning about too few topics, scenarios or rows.
_TOO_FEW = "to resample, the intervals"
_RELATIONS = {1: "beats", 0: "is not clearly different from", -1: "is worse than"}


class Measured(Protocol):
    """What a verdict needs of a task."""

    metrics: Metrics
    controls: Mapping[str, str]

    def baseline_name(self, key: str) -> str: ...


def direction(metrics: Metrics, metric: str) -> int:
    return -1 if metrics[metric].lower_is_better else 1


def chance_of(result: Result, metric: str) -> float | None:
    return next((result.baselines[key][metric] for key in CHANCE if metric in result.baselines.get(key, ())), None)


def verdict(result: Result, task: Measured, metric: str | None = None) -> str:
    """Such as "beats chance (0.500) and majority (0.341)": whether the interval of the metric, by default the
    headline, clears chance and the strongest other baseline that needs no model. It is empty where there is neither.
    """
    metric = metric or result.headline
    if doubt := _doubt(result, metric):
        return doubt
    found: dict[int, list[str]] = {}
    for name, level in _levels(result, task, metric).items():
        found.setdefault(_outcome(result, task.metrics, metric, level), []).append(f"{name} ({level:.3f})")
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
    if any(_TOO_FEW in warning for warning in result.warnings):
        return f"cannot be judged on so few {result.interval_unit}s"
    return ""


def _outcome(result: Result, metrics: Metrics, metric: str, level: float) -> int:
    estimate = result.metrics[metric]
    # Rounding must not lift an interval of no width above the level that it equals.
    return direction(metrics, metric) * ((estimate.low > level + 1e-9) - (estimate.high < level - 1e-9))


def _levels(result: Result, task: Measured, metric: str) -> dict[str, float]:
    chance = chance_of(result, metric)
    levels = {} if chance is None else {"chance": chance}
    others = {
        task.baseline_name(key): values[metric]
        for key, values in result.baselines.items()
        if metric in values and key not in (*CHANCE, *task.controls, result.recipe)
    }
    if others:
        strongest = max(others, key=lambda name: direction(task.metrics, metric) * others[name])
        if chance is None or f"{others[strongest]:.3f}" != f"{chance:.3f}":
            levels[strongest] = others[strongest]
    return levels
