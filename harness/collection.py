"""A run's results, as Python sees them."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from connectives.dataset_scripts.errors import InputError
from connectives.harness.display.terminal import format_table
from connectives.harness.display.verdict import verdict
from connectives.harness.results.outcome import Outcome, check_output, save_run
from connectives.harness.results.result import Result, labels
from connectives.harness.tasks.registry import task_of

if TYPE_CHECKING:
    import pandas


class Results(Sequence[Result]):
    """A sequence of `Result`, each with the fields of `results.json`. A notebook shows it as a table."""

    def __init__(self, outcomes: Sequence[Outcome], verbose: bool = False) -> None:
        self._outcomes, self._verbose = list(outcomes), verbose

    def __len__(self) -> int:
        return len(self._outcomes)

    @overload
    def __getitem__(self, index: int) -> Result: ...

    @overload
    def __getitem__(self, index: slice) -> "Results": ...

    def __getitem__(self, index: int | slice) -> "Result | Results":
        if isinstance(index, slice):
            return Results(self._outcomes[index], self._verbose)
        return self._outcomes[index].result

    def __add__(self, other: "Results") -> "Results":
        if not isinstance(other, Results):
            return NotImplemented
        return Results(self._outcomes + other._outcomes, self._verbose or other._verbose)

    def __radd__(self, other: int) -> "Results":
        """`sum` starts from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each result and metric, with its value and its 95% interval from `low` to `high`."""
        return _frame(
            [
                which | {"metric": name, **asdict(estimate), "biased": name in result.biased}
                for which, result in self._labelled()
                for name, estimate in result.metrics.items()
            ]
        )

    def rows(self) -> "pandas.DataFrame":
        """A row for each result and test item. The columns `logp_...` hold its scores."""
        records = []
        for (which, result), outcome in zip(self._labelled(), self._outcomes, strict=True):
            if outcome.rows is None and result.rows_file:
                raise InputError(f"The rows of {result.name} are missing. Restore {result.rows_file}, or run it again.")
            names = [f"logp_{name}" for name in task_of(result).score_names(result)]
            for row in outcome.rows or ():
                scores = row.get("scores", ())
                records.append(
                    which
                    | row
                    | dict(zip(names, scores.values() if isinstance(scores, dict) else scores, strict=False))
                )
        return _frame(records)

    def save(self, folder: str | Path | None = None, *, overwrite: bool = False) -> Path:
        """Write the results with their rows and classifiers, by default into the next free `results/run-NNN`."""
        folder = None if folder is None else Path(folder).expanduser()
        check_output(folder, overwrite)
        return save_run(self._outcomes, folder, overwrite)

    def _labelled(self) -> list[tuple[dict[str, Any], Result]]:
        """Each result, after the columns that say which it is."""
        return [
            ({"task": one.task, "system": label.system, "recipe": one.recipe, "variant": one.variant}, one)
            for label, one in zip(labels(self), self, strict=True)
        ]

    def _headlines(self) -> list[dict[str, Any]]:
        return [
            {name: value or "" for name, value in which.items()}
            | {"rows": one.rows, "metric": metric, "value [95% interval]": str(one.metrics[metric])}
            | {"verdict": verdict(one, task_of(one), metric), "warnings": " ".join(one.warnings)}
            for which, one in self._labelled()
            for metric in (one.metrics if self._verbose else [one.headline])
        ]

    def __repr__(self) -> str:
        lines = self._headlines()
        return format_table(list(lines[0]), [list(line.values()) for line in lines]) if lines else "Results([])"

    def _repr_html_(self) -> str:
        return str(_frame(self._headlines()).to_html(index=False))


def _frame(records: list[dict[str, Any]]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(records)
