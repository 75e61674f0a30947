"""A run's results as text for the terminal."""

from collections.abc import Sequence
from itertools import groupby
from textwrap import fill

from connectives.harness.cli.flags import with_flags
from connectives.harness.results.result import Result
from connectives.harness.tasks.registry import task_of


def summary(results: Sequence[Result]) -> str:
    sections = []
    for task, group in groupby(results, key=lambda result: result.task):
        some = list(group)
        first = some[0]
        origin = ", model-written" if first.config and first.config.model_written else ""
        sections.append(f"{task}: {first.rows} test rows{origin}; 95% intervals over {first.interval_unit}s")
        sections += task_of(first).summary(some)
        notes = dict.fromkeys(warning for result in some for warning in result.warnings)
        lines = [fill(f"Note: {with_flags(note)}", 120, subsequent_indent="  ") for note in notes]
        sections.append("\n".join([*lines, *(result.signature for result in some)]))
    return "\n" + "\n\n".join(sections) + "\n"
