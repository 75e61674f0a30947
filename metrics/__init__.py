"""The `evaluate` module: loading it from the installed package, and its files for the Hub.

`evaluate` takes seconds to import, and the harness needs only `connective_score.definitions`, so it is imported late.
"""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import evaluate

FOLDER = Path(__file__).parent / "connective_score"


def load_metric(config: str = "stance") -> "evaluate.Metric":
    """The metric for "stance", "preference" or "choice", with no need for the Hub or a checkout.

    >>> load_metric().compute(predictions=[1, 0], references=[1, 0])
    {'macro_f1': 1.0, 'accuracy': 1.0}
    """
    from .connective_score.connective_score import ConnectiveScore

    return ConnectiveScore(config_name=config)


def space_files(repo_id: str) -> dict[str, str]:
    """Give the module's files by name, with a card whose example loads the Space and needs only `evaluate`."""
    files = {path.name: path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("[a-zA-Z]*.*"))}
    card = files["README.md"].replace(">>> from connectives import load_metric", ">>> import evaluate")
    return files | {"README.md": card.replace("= load_metric(", f'= evaluate.load("{repo_id}", ')}
