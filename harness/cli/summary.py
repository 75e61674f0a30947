"""A run's results as text for the terminal."""

from collections.abc import Iterator, Sequence
from textwrap import fill

from connectives.harness.cli.flags import with_flags
from connectives.harness.display.systems import method_of, system_labels
from connectives.harness.display.terminal import format_table
from connectives.harness.display.text import one_line
from connectives.harness.display.verdict import verdict
from connectives.harness.results.result import Result
from connectives.harness.tasks.registry import task_of

_HEADER = ("task", "system", "method", "metric", "value [95% interval]", "verdict")


def summary(results: Sequence[Result], verbose: bool = False) -> str:
    """A line for each result, then each test set with its warnings. `verbose` adds all metrics and the signatures."""
    labels = system_labels(results)
    lines = [_line(result, label) for result, label in zip(results, labels, strict=True)]
    by_data: dict[object, list[tuple[Result, str]]] = {}
    for result, label in zip(results, labels, strict=True):
        by_data.setdefault((result.task, result.rows), []).append((result, label))
    gap = "\n\n" if verbose else "\n"
    about = gap.join(part for labelled in by_data.values() for part in _about(labelled, verbose))
    return f"\n{format_table(_HEADER, lines)}\n\n{about}\n"


def _line(result: Result, label: str) -> list[object]:
    task, metric = task_of(result), result.headline
    figure = [task.metrics.full_name(metric), result.metrics[metric], verdict(result, task)]
    return [result.task, label, method_of(result), *figure]


def _about(labelled: Sequence[tuple[Result, str]], verbose: bool) -> Iterator[str]:
    results = [result for result, _ in labelled]
    first = results[0]
    origin = ", model-written" if first.config and first.config.model_written else ""
    yield f"{one_line(first.task)}: {first.rows} test rows{origin}; 95% intervals over {first.interval_unit}s"
    if verbose:
        yield from task_of(first).summary(results)
    notes = []
    for warning in dict.fromkeys(warning for result in results for warning in result.warnings):
        whose = [label for result, label in labelled if warning in result.warnings]
        head = "Note" if len(whose) == len(results) else f"Note on {'; '.join(whose)}"
        notes.append(fill(one_line(f"{head}: {with_flags(warning)}"), 120, subsequent_indent="  "))
    if lines := notes + [result.signature for result in results if verbose]:
        yield "\n".join(lines)
