"""How a task's results are shown: in the terminal, in the report and on the Hub."""

from collections.abc import Iterable, Mapping, Sequence

from ..display.blocks import Block, Group, Listing
from ..display.text import format_table, number
from ..results.result import Metrics, Result, labels

Reference = dict[str, Mapping[str, float]]  # metrics' values by the name of a baseline or a published system


class View:
    """What any task can show. A task's own view adds to it."""

    hub_task: Mapping[str, str] = {"type": "fill-mask"}
    """For `model-index` metadata."""
    row_noun = "test row"
    model_written_caveat = "It is not a benchmark"

    def __init__(self, metrics: Metrics) -> None:
        self.metrics = metrics

    def summary(self, results: Sequence[Result]) -> list[str]:
        """Write the terminal's paragraphs, with every metric, for the results on one corpus."""
        named = zip(results, labels(results), strict=True)
        return [
            part for result, label in named for part in (self._metric_table(result, label.system), *self.notes(result))
        ]

    def _metric_table(self, result: Result, system: str) -> str:
        names = sorted(self.metrics.in_order(result.shown), key=lambda name: name != result.headline)
        rows = [
            [
                self.metrics[name].name,
                result.metrics[name],
                *(number(values.get(name)) for values in result.baselines.values()),
            ]
            for name in names
        ]
        return format_table(["metric", system, *map(self.metrics.baseline_name, result.baselines)], rows)

    def parts_table(self, result: Result, key: str, heading: str, metrics: Sequence[str]) -> list[str]:
        """Tabulate the parts of the test set that a result's details have under `key`, if any."""
        shown, parts = [name for name in metrics if name in result.shown], result.details.get(key) or {}
        lines = [[part, one["rows"], *(number(one.get(name)) for name in shown)] for part, one in parts.items()]
        return (
            [format_table([heading, f"{self.row_noun}s", *(self.metrics[name].name for name in shown)], lines)]
            if lines
            else []
        )

    def notes(self, result: Result) -> Iterable[str]:
        """Write the paragraphs that follow a result's metrics in the terminal."""
        return ()

    def published(self, group: Group) -> Reference:
        """Give other people's figures on the group's test rows."""
        return {}

    def asides(self, group: Group) -> Iterable[str]:
        """Write the sentences above a group's leaderboard."""
        return ()

    def group_blocks(self, group: Group) -> Iterable[Block]:
        """Make what the report shows below a group's leaderboard."""
        return ()

    def result_blocks(self, group: Group, entry: Listing) -> Iterable[Block]:
        """Make what the report shows of one result."""
        return ()

    def facts(self, result: Result) -> dict[str, str]:
        """Give the short facts at the head of a result's blocks."""
        words, tokens = (result.details.get(name, {}) for name in ("connectives", "tokens"))
        counts = ", ".join(f"{words.get(key, key)}: {len(pieces)}" for key, pieces in tokens.items())
        return {"Tokens": counts} if counts else {}
