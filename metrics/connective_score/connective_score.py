"""Macro-F1 for stance, accuracies for the so/but task, and a model's agreement with people's choices."""

# `evaluate` copies this one file and scans its imports line by line: keep them plain, and none from the project.
import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import datasets
import evaluate
import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, rel_entr
from scipy.stats import rankdata

DESCRIPTION = """\
Scores three tasks that ask a language model which connective belongs between two clauses: stance detection (the
default config), "so" against "but" in minimal pairs of contexts ("preference"), and any connectives against people's
answers, counts or ratings ("choice").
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
    log_odds (optional, to `compute`): True if predictions that all lie between 0 and 1 really are log-odds.
Returns:
    preference_accuracy, pair_accuracy, shift_accuracy, macro_f1
    scenario_accuracy, scenario_shift_accuracy (with scenario_ids)
"""

CHOICE_INPUTS = """
Args:
    predictions: for each item, a list with the log-probability of each option. A tie is wrong.
    references: for each item, the position of people's answer, or a list with each option's count or rating.
    options (optional): the options' names, so that an answer may be given by name.
    ratings (optional, to `compute`): True if the lists of references are ratings, and not counts.
    log_odds (optional, to `compute`): True if predictions that all lie between 0 and 1 really are on the log scale.
Returns:
    accuracy, balanced_accuracy, calibrated_accuracy, calibrated_balanced_accuracy, auc
    spearman, calibrated_spearman (with lists); jensen_shannon (with counts)
"""
INPUTS = {"stance": STANCE_INPUTS, "preference": PREFERENCE_INPUTS, "choice": CHOICE_INPUTS}
SETTINGS = {"preference": ("log_odds",), "choice": ("log_odds", "ratings")}  # keywords that hold for all rows


def as_list(values: Any) -> list[Any]:
    if hasattr(values, "iloc"):  # Iterating over a DataFrame would give its columns' names.
        values = values.to_numpy()
    # tolist() also brings tensors off their device and out of bfloat16.
    rows = values.tolist() if hasattr(values, "tolist") else values
    return [row.tolist() if hasattr(row, "tolist") else row for row in rows]


def as_table(name: str, values: Any) -> NDArray[np.float64]:
    rows = as_list(values)
    widths = {len(row) if isinstance(row, list | tuple) else 0 for row in rows}
    if len(widths) > 1 or min(widths, default=2) < 2:
        raise ValueError(f"{name} must hold a list for each item, with a number for each of at least two options.")
    table = np.array([as_numbers(f"{name}[{position}]", row) for position, row in enumerate(rows)])
    if np.isinf(table).any():
        raise ValueError(f"{name}[{np.isinf(table).any(axis=1).argmax()}] is infinite. Give finite numbers.")
    return table


def as_numbers(name: str, values: Any) -> NDArray[np.float64]:
    array = np.asarray(as_list(values))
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
    given, keys = as_list(values), [label.strip().lower() for label in known]
    choices = ", ".join(f"{number} or {label!r}" for number, label in enumerate(known))
    for position, value in enumerate(given):
        if isinstance(value, str):
            if value.strip().lower() not in keys:
                raise ValueError(f"{name} must be labels ({choices}), but {name}[{position}] is {value!r}.")
            given[position] = known.index(value) if value in known else keys.index(value.strip().lower())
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
    ids = as_list(values)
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


def choice_batch(predictions: Any, references: Any, options: Any) -> dict[str, list[Any]]:
    """A reference is stored as a list either way: of one number where it is an answer."""
    scores, given = as_table("predictions", predictions), as_list(references)
    width = scores.shape[-1]
    if options is not None and len(scores) and (isinstance(options, str) or len(options) != width):
        raise ValueError(f"options must be a list of {width} names, one for each column of predictions.")
    if not any(isinstance(row, list | tuple) for row in given):
        if options is None and any(isinstance(row, str) for row in given):
            raise ValueError('To give answers by name, name the columns of predictions, as in options=["so", "but"].')
        names = tuple(map(str, range(width) if options is None else options))
        return {"predictions": scores.tolist(), "references": [[one] for one in as_labels("references", given, names)]}
    if (people := as_table("references", given)).shape[1] != width:
        raise ValueError(f"predictions has {width} options, but references has {people.shape[1]}.")
    return {"predictions": scores.tolist(), "references": people.tolist()}


def favourites(table: NDArray[np.float64]) -> NDArray[np.intp]:
    """Each row's best column, or -1 for a tie."""
    best = table == table.max(axis=1, keepdims=True)
    return np.where(best.sum(axis=1) == 1, best.argmax(axis=1), -1)


def auc(values: NDArray[np.float64], positive: NDArray[np.bool_]) -> float:
    """How often a positive row has a higher value than another row. A tie counts half."""
    ranks = rankdata(values)
    return float((ranks[positive].mean() - ranks[~positive].mean()) / len(ranks) + 0.5)


def choice_scores(scores: NDArray[np.float64], people: NDArray[np.float64], ratings: bool) -> dict[str, float]:
    """A metric that is undefined on these items is left out."""
    graded = people.shape[1] > 1
    if graded and not ratings:
        if people.min() < 0:
            raise ValueError("references has a negative count. If these are ratings, pass ratings=True to compute.")
        if not (voted := people.any(axis=1)).any():
            raise ValueError("There is nothing to score: no item has a vote.")
        scores, people = scores[voted], people[voted] / people[voted].sum(axis=1, keepdims=True)
    answers = favourites(people) if graded else people[:, 0].astype(int)
    raw = log_softmax(scores, axis=1)
    # Measured from the first item, the rows of a model that ignores the text tie exactly.
    calibrated = log_softmax(raw - raw[0] - (raw - raw[0]).mean(axis=0), axis=1)
    found = {}
    for prefix, log_probs in (("", raw), ("calibrated_", calibrated)):
        if present := sorted(set(answers) - {-1}):
            right = favourites(log_probs) == answers
            found[f"{prefix}accuracy"] = right[answers >= 0].mean()
            found[f"{prefix}balanced_accuracy"] = np.mean([right[answers == option].mean() for option in present])
        if graded and np.ptp(log_probs) and np.ptp(people):
            found[f"{prefix}spearman"] = np.corrcoef(rankdata(log_probs), rankdata(people))[0, 1]
    if len(present) > 1:
        values = raw - raw[:, ::-1] if scores.shape[1] == 2 else calibrated
        found["auc"] = np.mean([auc(values[answers >= 0, one], answers[answers >= 0] == one) for one in present])
    if graded and not ratings:
        middle = (np.exp(raw) + people) / 2
        found["jensen_shannon"] = (rel_entr(np.exp(raw), middle) + rel_entr(people, middle)).sum(1).mean() / np.log(4)
    return {name: float(value) for name, value in found.items()}


class ConnectiveScore(evaluate.Metric):  # type: ignore[misc]
    def _info(self) -> Any:
        if self.config_name not in ("default", *INPUTS):
            raise ValueError(f"Unknown config {self.config_name!r}. Choose from: {', '.join(INPUTS)}.")
        label, number = datasets.Value("int8"), datasets.Value("float64")
        features = {
            "preference": {"predictions": number, "references": label, "pair_ids": datasets.Value("string")},
            "choice": {"predictions": datasets.List(number), "references": datasets.List(number)},
        }.get(self.config_name, {"predictions": label, "references": label})
        return evaluate.MetricInfo(
            description=DESCRIPTION,
            citation=CITATION,
            inputs_description=INPUTS.get(self.config_name, STANCE_INPUTS),
            features=datasets.Features(features),
            license="Apache-2.0",
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None, **ids: Any) -> None:
        """Check a batch of rows, and store it for `compute`. A pair may be spread over batches."""
        if predictions is None or references is None:
            raise ValueError("Give both predictions and references.")
        # Checked before storing, because `evaluate` would silently cut 0.9 down to the label 0.
        if self.config_name == "choice":
            batch = choice_batch(predictions, references, ids.pop("options", None))
        elif self.config_name == "preference":
            batch = {"references": as_labels("references", references, PREFERENCE_LABELS)}
            batch["predictions"] = as_numbers("predictions", predictions).tolist()
            batch["pair_ids"] = as_ids("pair_ids", ids.pop("pair_ids", None))
            if (scenario_ids := ids.pop("scenario_ids", None)) is not None:
                batch["scenario_ids"] = as_ids("scenario_ids", scenario_ids)
        else:
            given = {"references": references, "predictions": predictions}
            batch = {name: as_labels(name, labels, STANCE_LABELS) for name, labels in given.items()}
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
        options = {"options": ids.pop("options")} if "options" in ids else {}
        row = {"predictions": prediction, "references": reference, **ids}
        single = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in row.items()}
        self.add_batch(**{name: [value] for name, value in single.items() if value is not None}, **options)

    def compute(self, *, predictions: Any = None, references: Any = None, **ids: Any) -> Any:
        """Score the stored rows together with those given here, and forget them all."""
        settings = {name: ids.pop(name) for name in SETTINGS.get(self.config_name, ()) if name in ids}
        if predictions is not None or references is not None:
            self.add_batch(predictions=predictions, references=references, **ids)
            return super().compute(**settings)
        if self.writer is None:
            raise ValueError("There is nothing to score. Give predictions and references, or call add_batch first.")
        if unexpected := ids.keys() - {"scenario_ids"}:
            raise ValueError(f"Give {', '.join(unexpected)} along with the predictions that they belong to.")
        return super().compute(**ids, **settings)

    def _compute(
        self,
        *,
        predictions: list[Any],
        references: list[Any],
        pair_ids: Any = None,
        scenario_ids: Any = None,
        ratings: bool = False,
        log_odds: bool = False,
    ) -> dict[str, float]:
        if not references:
            raise ValueError("There is nothing to score: the lists are empty.")
        if self.config_name == "choice" and any(len(set(map(len, rows))) > 1 for rows in (predictions, references)):
            raise ValueError("The batches differ in their number of options, or in the form of their references.")
        if self.config_name in SETTINGS and not log_odds and np.min(predictions) >= 0 and 0 < np.max(predictions) <= 1:
            raise ValueError(
                "All predictions lie between 0 and 1, like probabilities or labels. Give log p(so) - log p(but), or "
                "for choice each option's log-probability. If they are such already, pass log_odds=True to compute."
            )
        if self.config_name == "choice":
            return choice_scores(np.array(predictions), np.array(references), ratings)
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
