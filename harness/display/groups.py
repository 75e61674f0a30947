"""Results on the same test rows, as a report shows them."""

from dataclasses import dataclass
from pathlib import Path

from connectives.dataset_scripts.config import Config
from connectives.harness.display.text import counted
from connectives.harness.display.verdict import chance_of, direction
from connectives.harness.results.metrics import Metrics
from connectives.harness.results.result import Result
from connectives.harness.results.store import Row, load_rows, member


@dataclass(frozen=True)
class Listing:
    result: Result
    folder: Path
    row_type: type
    label: str = ""
    """Unique within its group."""
    name: str = ""
    """The stem of its files."""

    @property
    def has_rows(self) -> bool:
        return member(self.folder, self.result.rows_file) is not None

    @property
    def lost_rows(self) -> bool:
        """A mean over random sets of connectives never had any."""
        return not self.has_rows and "draws" not in self.result.details

    def rows(self) -> list[Row] | None:
        return load_rows(self.folder, self.result, self.row_type)


@dataclass(frozen=True)
class Group:
    """Results on the same test rows."""

    title: str
    name: str
    entries: list[Listing]
    """Best first, where they are ranked."""
    metric: str | None
    """What they are ranked by, or None where no metric is fair to all."""
    has_namesake: bool
    """Whether another group has the same task, with other data."""
    metrics: Metrics
    row_noun: str

    @property
    def first(self) -> Result:
        """Stands for all in what they share: the task, its kind and the data."""
        return self.entries[0].result

    @property
    def config(self) -> Config | None:
        return self.first.config

    @property
    def model_written(self) -> bool:
        return self.config is not None and self.config.model_written

    @property
    def limit(self) -> str:
        return limit_of(self.first)

    @property
    def is_whole_corpus(self) -> bool:
        """Whether any result used a built-in corpus with its own train and no limit, as published figures do."""
        results = (entry.result for entry in self.entries)
        return self.config is not None and any(not one.limits and "train" not in one.provenance for one in results)

    @property
    def size(self) -> str:
        return counted(self.first.rows, self.row_noun)

    def chance(self, metric: str) -> float | None:
        return chance_of(self.first, metric)

    def subject(self, entry: Listing | None = None) -> str:
        """What a table or a figure is about, so that it is still honest on its own."""
        data = f"{self.title} (model-written data)" if self.model_written else self.title
        return f"{entry.label} on {data}" if entry else data

    def rank(self, entry: Listing) -> int | None:
        """Equal values share a rank."""
        if (metric := self.metric) is None:
            return None
        value, sign = entry.result.metrics[metric].value, direction(self.metrics, metric)
        return 1 + sum(sign * (other.result.metrics[metric].value - value) > 1e-12 for other in self.entries)


def limit_of(result: Result) -> str:
    return f"limit={result.limits['limit']}" if "limit" in result.limits else ""
