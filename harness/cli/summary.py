"""A run's results as text for the terminal."""

from collections.abc import Sequence
from itertools import groupby
from textwrap import fill

from connectives.harness.cli.terminal import format_table
from connectives.harness.results.names import BASELINES, METRICS
from connectives.harness.results.result import Result

_UNITS = {"topic": "topics", "scenario": "scenarios", "row": "rows"}


def summary(results: Sequence[Result]) -> str:
    sections = []
    for task, group in groupby(results, key=lambda result: result.task):
        some = list(group)
        first = some[0]
        bundled = ", model-written" if first.config and first.config.bundled else ""
        sections.append(f"{task}: {first.rows} test rows{bundled}; 95% intervals over {_UNITS[first.interval_unit]}")
        sections += [_stance(some)] if first.kind == "stance" else map(_preference, some)
        notes = dict.fromkeys(warning for result in some for warning in result.warnings)
        lines = [fill(f"Note: {note}", 120, subsequent_indent="  ") for note in notes]
        sections.append("\n".join([*lines, *(result.signature for result in some)]))
    return "\n" + "\n\n".join(sections) + "\n"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _stance(results: Sequence[Result]) -> str:
    names = [name for name in METRICS if name in results[0].metrics]
    rows: list[list[object]] = [
        [result.system, ", ".join(filter(None, [result.recipe, result.variant])), *map(result.metrics.get, names)]
        for result in results
    ]
    for name, values in results[0].baselines.items():
        rows.append([BASELINES[name], "baseline", *(_number(values.get(metric)) for metric in names)])
    return format_table(["model", "recipe", *(METRICS[name] for name in names)], rows)


def _preference(result: Result) -> str:
    biased = result.biased
    names = sorted(result.metrics, key=lambda name: (name != result.headline, name in biased, name == "macro_f1"))
    rows = [
        [
            METRICS[name] + " (biased)" * (name in biased),
            result.metrics[name],
            *(_number(values.get(name)) for values in result.baselines.values()),
        ]
        for name in names
    ]
    parts = [format_table(["metric", result.system, *(BASELINES[name] for name in result.baselines)], rows)]
    if by_reasoning := result.details["by_reasoning"]:
        shown = [
            name for name in ("shift_accuracy", "calibrated_accuracy", "preference_accuracy") if name not in biased
        ]
        lines = [[kind, one["rows"], *(_number(one[name]) for name in shown)] for kind, one in by_reasoning.items()]
        parts.append(format_table(["reasoning", "rows", *(METRICS[name] for name in shown)], lines))
    if (alpha := result.details["participants_alpha"]) is not None:
        parts.append(f"The participants' mean alpha is {alpha:.2f}. That is their agreement, not an accuracy.")
    return "\n\n".join(parts)
