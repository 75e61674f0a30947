"""By which metric results may be set against each other."""

from collections.abc import Iterable, Sequence

from connectives.harness.results.names import METRICS
from connectives.harness.results.result import Result

# Both cancel a model's constant liking for one connective, and so also the effect of token counts.
_FAIR_METRICS = ("shift_accuracy", "calibrated_accuracy")


def fair_metric(results: Sequence[Result]) -> str | None:
    """The results' own headline where it is fair to all of them, and otherwise one that is."""
    headlines = {result.headline for result in results}
    for metric in (*(headlines if len(headlines) == 1 else ()), *_FAIR_METRICS, *in_order(headlines)):
        if all(metric in result.metrics and metric not in result.biased for result in results):
            return metric
    return None


def in_order(metrics: Iterable[str]) -> list[str]:
    present = set(metrics)
    return [metric for metric in METRICS if metric in present] + sorted(present.difference(METRICS))
