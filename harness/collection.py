"""A run's results, as Python sees them."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from connectives.dataset_scripts.errors import InputError
from connectives.harness.display.terminal import format_table
from connectives.harness.results.outcome import Outcome, check_output, save_run
from connectives.harness.results.result import Result
from connectives.harness.tasks.registry import task_of

if TYPE_CHECKING:
    import pandas


class Results(Sequence[Result]):
    """A sequence of `Result`, each with the fields of `results.json`. A notebook shows it as a table."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self._outcomes = list(outcomes)

    def __len__(self) -> int:
        return len(self._outcomes)

    @overload
    def __getitem__(self, index: int) -> Result: ...

    @overload
    def __getitem__(self, index: slice) -> "Results": ...

    def __getitem__(self, index: int | slice) -> "Result | Results":
        return Results(self._outcomes[index]) if isinstance(index, slice) else self._outcomes[index].result

    def __add__(self, other: "Results") -> "Results":
        return Results(self._outcomes + other._outcomes)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each result and metric, with its value and its 95% interval from `low` to `high`."""
        return _frame(
            [
                _which(result) | {"metric": name, **asdict(estimate), "biased": name in result.biased}
                for result in self
                for name, estimate in result.metrics.items()
            ]
        )

    def rows(self) -> "pandas.DataFrame":
        """A row for each result and test item. The columns `logp_...` hold its scores."""
        records = []
        for outcome in self._outcomes:
            result = outcome.result
            if outcome.rows is None and result.rows_file:
                raise InputError(f"The rows of {result.name} are missing. Restore {result.rows_file}, or run it again.")
            which, names = _which(result), [f"logp_{name}" for name in task_of(result).score_names(result)]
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

    def _headlines(self) -> list[dict[str, Any]]:
        return [
            {name: value or "" for name, value in _which(result).items()}
            | {
                "rows": result.rows,
                "metric": result.headline,
                "value [95% interval]": str(result.metrics[result.headline]),
            }
            | {"warnings": " ".join(result.warnings)}
            for result in self
        ]

    def __repr__(self) -> str:
        lines = self._headlines()
        return format_table(list(lines[0]), [list(line.values()) for line in lines]) if lines else "Results([])"

    def _repr_html_(self) -> str:
        return str(_frame(self._headlines()).to_html(index=False))


def _which(result: Result) -> dict[str, Any]:
    return {"task": result.task, "system": result.system, "recipe": result.recipe, "variant": result.variant}


def _frame(records: list[dict[str, Any]]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(records)
