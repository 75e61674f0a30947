"""`predict`: label a user's comments, which may come without a claim and without labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from connectives.errors import InputError
from connectives.harness.models.base import ModelOptions, Models
from connectives.harness.options import option
from connectives.harness.tables.reading import Source
from connectives.harness.tables.sheets import ReadOptions
from connectives.harness.tables.writing import Columns, with_columns
from connectives.harness.tasks.base import CaseOption
from connectives.harness.tasks.stance.data import LABELS, read_comments
from connectives.harness.tasks.stance.metrics import agreement

MODEL = "answerdotai/ModernBERT-large"
REASONS = 3


@dataclass(frozen=True, kw_only=True)
class PredictOptions(CaseOption):
    title = "what to ask"

    claim: str | None = option(None, "A statement for all rows, in place of a column claim or target.", metavar="TEXT")
    target: str | None = option(None, "A noun phrase in place of a claim, such as 'nuclear power'.", metavar="TEXT")
    explain: bool = option(
        False, f"Add the {REASONS} connectives that weighed most, and what each adds to the log-odds of support."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.claim is not None and self.target is not None:
            raise InputError("Give `claim=` or `target=`, not both.")


def label_comments(
    data: Source, classifier: str | Path | None, model: Models | None, keywords: Mapping[str, Any]
) -> tuple[Columns, str]:
    """Give the user's table with the predictions, and a sentence on how they match any labels that it has."""
    options, settings = PredictOptions.pick(keywords), ModelOptions.pick(keywords).given()
    if classifier and options.keep_case:
        raise InputError("A classifier treats capitals as it did in training. Leave out `keep_case=`.")
    table, pairs, labels, unusable = read_comments(data, ReadOptions.pick(keywords), options.claim, options.target)
    table.refuse({row: f"the comment is unusable ({reason})" for row, reason in unusable.items()})

    from connectives.harness.classifier import StanceClassifier

    if classifier:
        labeller = StanceClassifier.from_pretrained(classifier, model=model, **settings)
    else:
        labeller = StanceClassifier(model or MODEL, "zero-shot", keep_case=options.keep_case, **settings)
    shown = REASONS if options.explain else 0
    probabilities, explanations = labeller.decide(pairs, top=shown)
    predictions, known = probabilities.argmax(axis=1).tolist(), probabilities.shape[1]
    added: dict[str, Sequence[Any]] = {"prediction": [LABELS.names[label] for label in predictions]}
    for label in (1, 0, 2) if known > 2 else (1,):
        added[f"p_{LABELS.names[label]}"] = probabilities[:, label].tolist()
    for rank in range(shown):
        reasons = [row[rank] if rank < len(row) else (None, None) for row in explanations]
        added[f"connective_{rank + 1}"] = [connective for connective, _ in reasons]
        added[f"contribution_{rank + 1}"] = [contribution for _, contribution in reasons]
    verdict = agreement(list(labels.values()), [predictions[row] for row in labels], known) if labels else ""
    return with_columns(table, added), verdict
