"""Macro-F1 for stance detection, and item, pair and scenario accuracies for the so/but task."""

# `evaluate` copies this one file and scans its imports line by line: keep them plain, and none from the project.
import json
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import datasets
import evaluate
import numpy as np
from numpy.typing import NDArray

DESCRIPTION = """\
Scores the two tasks that ask a masked language model which connective belongs between two clauses: stance detection
(the default config), and the choice between "so" and "but" in minimal pairs of contexts (the config "preference").
"""

CITATION = """\
Regina Stodden, Laura Kallmeyer, Lea Kawaletz and Heidrun Dorgeloh. 2023. Using Masked Language Model Probabilities of
Connectives for Stance Detection in English Discourse.
Ahmed Ruby, Sara Stymne and Christian Hardmeier. 2023. Unpacking Ambiguous Structure: A Dataset for Ambiguous Implicit
Discourse Relations for English and Egyptian Arabic.
"""

STANCE_LABELS = ("attack", "support", "neutral")
PREFERENCE_LABELS = ("concessive", "causal")

STANCE_INPUTS = """
Args:
    predictions: labels, as numbers or by name: 0 or "attack", 1 or "support", 2 or "neutral".
    references: the true labels.
Returns:
    macro_f1, accuracy
"""

PREFERENCE_INPUTS = """
Args:
    predictions: log p(so) - log p(but) for each item. A tie is wrong.
    references: labels, 0 or "concessive" and 1 or "causal".
    pair_ids: an id that one causal and one concessive item share.
    scenario_ids (optional): an id that the pairs of one scenario share.
Returns:
    preference_accuracy, pair_accuracy, shift_accuracy, macro_f1
    scenario_accuracy, scenario_shift_accuracy (with scenario_ids)
"""


def as_numbers(name: str, values: Any) -> NDArray[np.float64]:
    # tolist() also brings tensors off their device and out of bfloat16.
    array = np.asarray(values.tolist() if hasattr(values, "tolist") else list(values))
    if array.ndim != 1:
        raise ValueError(f"{name} must hold one number for each row, but has the shape {array.shape}.")
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold only numbers, with none missing, but begins {array[:3].tolist()}.")
    numbers = array.astype(np.float64)
    if np.isnan(numbers).any():
        raise ValueError(f"{name}[{np.isnan(numbers).argmax()}] is NaN. Every row needs a value.")
    return numbers


def as_labels(name: str, values: Any, known: tuple[str, ...]) -> list[int]:
    """Each label is its position in `known`, or its name there."""
    given = values.tolist() if hasattr(values, "tolist") else list(values)
    choices = ", ".join(f"{number} or {label!r}" for number, label in enumerate(known))
    for position, value in enumerate(given):
        if isinstance(value, str):
            if value.strip().lower() not in known:
                raise ValueError(f"{name} must be labels ({choices}), but {name}[{position}] is {value!r}.")
            given[position] = known.index(value.strip().lower())
    numbers = as_numbers(name, given)
    wrong = np.flatnonzero(~np.isin(numbers, range(len(known))))
    if wrong.size:
        raise ValueError(
            f"{name} must be labels ({choices}), but {name}[{wrong[0]}] is {numbers[wrong[0]]}. "
            "Turn probabilities into labels first, as in `probabilities > 0.5`."
        )
    return [int(number) for number in numbers]


def as_ids(name: str, values: Any) -> list[str]:
    if values is None or isinstance(values, str):
        raise ValueError(f"The preference config needs {name} as a list, with one id for each row.")
    ids = values.tolist() if hasattr(values, "tolist") else list(values)
    for position, value in enumerate(ids):
        if value is None or (isinstance(value, float) and np.isnan(value)):
            raise ValueError(f"{name}[{position}] is missing. Every row needs an id.")
    return [str(value) for value in ids]


def macro_f1(predicted: NDArray[Any], true: NDArray[Any]) -> float:
    """As in scikit-learn, the mean is over the labels that occur in either list."""
    sides = [(predicted == label, true == label) for label in np.union1d(predicted, true)]
    return float(np.mean([2 * (p & t).sum() / (p.sum() + t.sum()) for p, t in sides]))


def pair_rows(pair_ids: Iterable[str], causal: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each pair, the position of its concessive item and of its causal one."""
    pairs: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for position, pair in enumerate(pair_ids):
        pairs[pair][int(causal[position])].append(position)
    for pair, (concessives, causals) in pairs.items():
        if len(concessives) != 1 or len(causals) != 1:
            raise ValueError(
                f"Pair {pair!r} has {len(causals)} causal and {len(concessives)} concessive items. "
                "Every pair needs exactly one of each."
            )
    return np.array([concessives + causals for concessives, causals in pairs.values()])


def share_of_scenarios(right: NDArray[np.bool_], scenarios: NDArray[np.str_]) -> float:
    """The share of scenarios in which every pair is right."""
    count = np.unique(scenarios).size
    return (count - np.unique(scenarios[~right]).size) / count


def preference_scores(
    log_odds: NDArray[np.float64], causal: NDArray[np.bool_], pair_ids: list[str], scenario_ids: list[str] | None
) -> dict[str, float]:
    rows = pair_rows(pair_ids, causal)
    if 0 <= log_odds.min() < log_odds.max() <= 1:
        warnings.warn(
            "All predictions lie between 0 and 1, like labels or probabilities. "
            "The preference config takes log p(so) - log p(but).",
            stacklevel=2,
        )
    right = np.where(causal, log_odds > 0, log_odds < 0)
    both_right = right[rows[:, 0]] & right[rows[:, 1]]
    shifted = log_odds[rows[:, 1]] > log_odds[rows[:, 0]]
    scores = {
        "preference_accuracy": float(right.mean()),
        "pair_accuracy": float(both_right.mean()),
        "shift_accuracy": float(shifted.mean()),
        "macro_f1": macro_f1(causal == right, causal),
    }
    if scenario_ids is not None:
        scenarios = np.array(scenario_ids)[rows]
        if (apart := rows[scenarios[:, 0] != scenarios[:, 1], 0]).size:
            raise ValueError(
                f"The items of pair {pair_ids[apart[0]]!r} have different scenario_ids. Give both the same."
            )
        scores["scenario_accuracy"] = share_of_scenarios(both_right, scenarios[:, 0])
        scores["scenario_shift_accuracy"] = share_of_scenarios(shifted, scenarios[:, 0])
    return scores


class ConnectiveScore(evaluate.Metric):  # type: ignore[misc]
    def _info(self) -> Any:
        if self.config_name not in ("default", "stance", "preference"):
            raise ValueError(f"Unknown config {self.config_name!r}. Choose from: stance, preference.")
        preference = self.config_name == "preference"
        types = {"predictions": "float64" if preference else "int8", "references": "int8"}
        if preference:
            types["pair_ids"] = "string"
        return evaluate.MetricInfo(
            description=DESCRIPTION,
            citation=CITATION,
            inputs_description=PREFERENCE_INPUTS if preference else STANCE_INPUTS,
            features=datasets.Features({name: datasets.Value(dtype) for name, dtype in types.items()}),
            license="Apache-2.0",
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None, **ids: Any) -> None:
        """Check a batch of rows, and store it for `compute`. A pair may be spread over batches."""
        if predictions is None or references is None:
            raise ValueError("Give both predictions and references.")
        # Checked before storing, because `evaluate` would silently cut 0.9 down to the label 0.
        known = PREFERENCE_LABELS if self.config_name == "preference" else STANCE_LABELS
        batch: dict[str, list[Any]] = {"references": as_labels("references", references, known)}
        if self.config_name == "preference":
            batch["predictions"] = as_numbers("predictions", predictions).tolist()
            batch["pair_ids"] = as_ids("pair_ids", ids.pop("pair_ids", None))
            if (scenario_ids := ids.pop("scenario_ids", None)) is not None:
                batch["scenario_ids"] = as_ids("scenario_ids", scenario_ids)
        else:
            batch["predictions"] = as_labels("predictions", predictions, known)
        if ids:
            raise ValueError(f"This config does not take {', '.join(ids)}.{self.inputs_description}")
        lengths = {name: len(column) for name, column in batch.items()}
        if len(set(lengths.values())) > 1:
            raise ValueError(f"The inputs must have the same length, but have {lengths}.")
        if "pair_ids" in batch:
            # `evaluate` has no optional columns, so the scenario is stored along with the pair's id.
            scenarios = batch.pop("scenario_ids", [None] * lengths["pair_ids"])
            batch["pair_ids"] = [json.dumps(both) for both in zip(batch["pair_ids"], scenarios, strict=True)]
        super().add_batch(**batch)

    def add(self, *, prediction: Any = None, reference: Any = None, **ids: Any) -> None:
        """Check one row, and store it for `compute`."""
        # `evaluate.combine` passes a single row under the plural names.
        row = {"predictions": prediction, "references": reference, **ids}
        single = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in row.items()}
        self.add_batch(**{name: [value] for name, value in single.items() if value is not None})

    def compute(self, *, predictions: Any = None, references: Any = None, **ids: Any) -> Any:
        """Score the stored rows together with those given here, and forget them all."""
        if predictions is not None or references is not None:
            self.add_batch(predictions=predictions, references=references, **ids)
            return super().compute()
        if self.writer is None:
            raise ValueError("There is nothing to score. Give predictions and references, or call add_batch first.")
        if unexpected := ids.keys() - {"scenario_ids"}:
            raise ValueError(f"Give {', '.join(unexpected)} along with the predictions that they belong to.")
        return super().compute(**ids)

    def _compute(
        self, *, predictions: list[float], references: list[int], pair_ids: Any = None, scenario_ids: Any = None
    ) -> dict[str, float]:
        if not references:
            raise ValueError("There is nothing to score: the lists are empty.")
        true = np.array(references)
        if pair_ids is None:
            predicted = np.array(predictions)
            return {"macro_f1": macro_f1(predicted, true), "accuracy": float(np.mean(predicted == true))}
        pairs, stored = zip(*map(json.loads, pair_ids), strict=True)
        if scenario_ids is None:
            scenarios = [scenario for scenario in stored if scenario is not None] or None
        else:
            scenarios = as_ids("scenario_ids", scenario_ids)
        if scenarios is not None and len(scenarios) != len(pairs):
            raise ValueError(f"There are {len(scenarios)} scenario_ids for {len(pairs)} rows. Give one for every row.")
        return preference_scores(np.array(predictions), true == 1, list(pairs), scenarios)
