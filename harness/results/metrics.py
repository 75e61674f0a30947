"""What a task's metrics are called and mean, and by which of them results may be set against each other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from connectives.harness.results.result import Result


@dataclass(frozen=True)
class Metric:
    name: str
    """As a column's heading."""
    meaning: str = ""
    raw: bool = False
    """It compares raw probabilities, and so favours the connective with fewer tokens."""
    fair: bool = False
    """It cancels a model's constant liking for one connective, and so also the effect of token counts."""
    further: bool = False
    """It goes into the report's second table."""
    on_card: bool = False
    """It has a column in the Hub's leaderboard."""
    lower_is_better: bool = False


class Metrics(dict[str, Metric]):
    """A task's metrics by their keys, in the order in which they are shown."""

    def __missing__(self, key: str) -> Metric:
        """A later release may have added one."""
        return Metric(key.replace("_", " "))

    def full_name(self, key: str) -> str:
        """For an axis or a sentence, where "item" alone would not be understood."""
        name = self[key].name
        return f"{name} accuracy" if key.endswith("_accuracy") and "accuracy" not in name else name

    def in_order(self, keys: Iterable[str]) -> list[str]:
        present = set(keys)
        return [key for key in self if key in present] + sorted(present.difference(self))

    def fair_to(self, results: Sequence[Result]) -> str | None:
        """The results' own headline where it is fair to all of them, and otherwise one that is."""
        headlines = {result.headline for result in results}
        fair = [key for key, metric in self.items() if metric.fair]
        for key in (*(headlines if len(headlines) == 1 else ()), *fair, *self.in_order(headlines)):
            if all(key in result.metrics and key not in result.biased for result in results):
                return key
        return None
