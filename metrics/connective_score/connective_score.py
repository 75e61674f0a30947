"""Macro-F1 for stance, accuracies for the so/but task, and a model's agreement with people's choices."""

# `evaluate` scans these imports line by line, and copies the files beside this one that they name. Keep them plain.
import json
from collections import Counter
from typing import Any

import datasets
import evaluate
import numpy as np
from numpy.typing import NDArray

from .definitions import Grid, Statistic, choice_statistics, likeliest, preference_statistics, stance_statistics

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
# The so/but answers by name: 1 is causal, -1 is concessive, and 0 is neither. The connectives are the datasets'.
ANSWERS = {
    **dict.fromkeys(("so", "causal", "عشان كده"), 1),
    **dict.fromkeys(("but", "concessive", "لكن"), -1),
    **dict.fromkeys(("neither", "", "when", "in fact", "temporal", "expansion", "ساعتها", "بالفعل"), 0),
}

STANCE_INPUTS = """
Args:
    predictions: labels, as numbers or by name: 0 or "attack", 1 or "support", 2 or "neutral".
    references: the true labels.
Returns:
    macro_f1, accuracy
"""

PREFERENCE_INPUTS = """
Args:
    predictions: for each item, log p(so) - log p(but), or an answer: "so", "but" or "neither". A tie is wrong.
    references: "so", "causal" or 1; "but", "concessive" or 0.
    pair_ids (optional): an id that one causal and one concessive item share.
    scenario_ids (optional): an id that the pairs of one scenario share.
    options (optional): your own words for "so" and "but", in that order.
    log_odds (optional, to `compute`): True if predictions that all lie between 0 and 1 really are log-odds.
Returns:
    preference_accuracy, macro_f1
    pair_accuracy, shift_accuracy (with pair_ids, if every pair is whole)
    scenario_accuracy, scenario_shift_accuracy (with scenario_ids too)
    The shifts need log-odds.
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
IDS = ("pair_ids", "scenario_ids")
SETTINGS = {"preference": ("log_odds",), "choice": ("log_odds", "ratings")}  # keywords that hold for all rows


def as_list(values: Any) -> list[Any]:
    if hasattr(values, "iloc"):  # Iterating over a DataFrame would give its columns' names.
        values = values.to_numpy()
    # tolist() also brings tensors off their device and out of bfloat16.
    rows = values.tolist() if hasattr(values, "tolist") else values
    return [row.tolist() if hasattr(row, "tolist") else row for row in rows]


def is_missing(value: Any) -> bool:
    """None, NaN or the NA of pandas."""
    return not isinstance(value, str) and str(value) in ("None", "nan", "<NA>")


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
    if isinstance(values, str):
        raise ValueError(f"Give {name} as a list, with one id for each row.")
    ids = as_list(values)
    for position, value in enumerate(ids):
        if is_missing(value):
            raise ValueError(f"{name}[{position}] is missing. Every row needs an id.")
    return [str(value) for value in ids]


def as_answers(name: str, values: list[Any], options: Any) -> list[int]:
    """Give each answer's sign in `ANSWERS`. Its case and the punctuation around it do not matter."""

    def plain(word: Any) -> str:
        return "" if is_missing(word) else str(word).strip(" \t\r\n.,،!\"'“”*`").lower()

    if options is not None and (isinstance(options, str) or len(options) != 2):
        raise ValueError('options must be your words for "so" and "but", as in options=["donc", "mais"].')
    known = ANSWERS if options is None else ANSWERS | dict(zip(map(plain, options), (1, -1), strict=True))
    for position, value in enumerate(values):
        if plain(value) not in known:
            raise ValueError(
                f'{name}[{position}] is {value!r}. Give "so" or "but", or "neither" for any other answer of a model. '
                'Name your own two connectives as in options=["donc", "mais"].'
            )
    return [known[plain(value)] for value in values]


def preference_batch(predictions: Any, references: Any, options: Any) -> dict[str, list[Any]]:
    given, labels = as_list(predictions), as_list(references)
    if labels and all(isinstance(label, str) for label in labels):
        if 0 in (signs := as_answers("references", labels, options)):
            raise ValueError(f'references[{signs.index(0)}] is {labels[signs.index(0)]!r}. Give "so" or "but".')
        labels = [sign > 0 for sign in signs]
    # A missing answer is wrong, while missing log-odds are a fault.
    answered = any(isinstance(one, str) for one in given) or all(one is None for one in given)
    values = as_answers("predictions", given, options) if answered else as_numbers("predictions", given).tolist()
    return {
        "predictions": values,
        "references": as_labels("references", labels, PREFERENCE_LABELS),
        "answered": [answered] * len(given),
    }


def ids_of_all(name: str, stored: list[str | None], given: Any) -> list[str] | None:
    """The ids that `compute` was given for all rows, or else those that came with the rows."""
    ids = [one for one in stored if one is not None] if given is None else as_ids(name, given)
    if ids and len(ids) != len(stored):
        raise ValueError(f"There are {len(ids)} {name} for {len(stored)} rows. Give one for every row.")
    return ids or None


def check_pairs(labels: list[int], pairs: list[str], scenarios: list[str] | None) -> None:
    """A pair may lack an item, as in a filtered set, but not have one twice."""
    [((pair, label), count)] = Counter(zip(pairs, labels, strict=True)).most_common(1)
    if count > 1:
        raise ValueError(f"Pair {pair!r} has {count} {PREFERENCE_LABELS[label]} items. A pair has one of each label.")
    homes: dict[str, str] = {}
    for pair, scenario in zip(pairs, scenarios or (), strict=False):
        if homes.setdefault(pair, scenario) != scenario:
            raise ValueError(f"The items of pair {pair!r} have different scenario_ids. Give both the same.")


def check_log_scale(predictions: list[Any]) -> None:
    if np.min(predictions) >= 0 and 0 < np.max(predictions) <= 1:
        raise ValueError(
            "All predictions lie between 0 and 1, like probabilities or labels. For preference, give log p(so) - "
            'log p(but), or the answers "so" and "but". For choice, give each option\'s log-probability. If they are '
            "on the log scale already, pass log_odds=True to compute."
        )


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


def choice_grid(predictions: list[Any], references: list[Any], ratings: bool) -> Grid:
    if any(len(set(map(len, rows))) > 1 for rows in (predictions, references)):
        raise ValueError("The batches differ in their number of options, or in the form of their references.")
    scores, people = np.array(predictions), np.array(references)
    options = list(map(str, range(scores.shape[1])))
    if people.shape[1] == 1:
        answers = people[:, 0].astype(int)
        return Grid.of(options, "answer", scores, np.eye(len(options))[answers], answers)
    if not ratings:
        if people.min() < 0:
            raise ValueError("references has a negative count. If these are ratings, pass ratings=True to compute.")
        if not (voted := people.any(axis=1)).any():
            raise ValueError("There is nothing to score: no item has a vote.")
        scores, people = scores[voted], people[voted]
    return Grid.of(options, "ratings" if ratings else "counts", scores, people, likeliest(people))


class ConnectiveScore(evaluate.Metric):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        # `evaluate` forgets its own store before it computes, so an error there would lose the rows.
        self._rows: list[dict[str, Any]] = []

    def __len__(self) -> int:
        return len(self._rows)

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
        self._rows += self._checked(predictions, references, ids)

    def _checked(self, predictions: Any, references: Any, ids: dict[str, Any]) -> list[dict[str, Any]]:
        """Make rows of the module's features. Unchecked, `evaluate` would silently cut 0.9 down to the label 0."""
        if predictions is None or references is None:
            raise ValueError("Give both predictions and references.")
        if self.config_name == "choice":
            batch = choice_batch(predictions, references, ids.pop("options", None))
        elif self.config_name == "preference":
            batch = preference_batch(predictions, references, ids.pop("options", None))
            batch |= {name: as_ids(name, given) for name in IDS if (given := ids.pop(name, None)) is not None}
        else:
            labels = {"references": references, "predictions": predictions}
            batch = {name: as_labels(name, values, STANCE_LABELS) for name, values in labels.items()}
        if ids:
            raise ValueError(f"This config does not take {', '.join(ids)}.{self.inputs_description}")
        lengths = {name: len(column) for name, column in batch.items() if name != "answered"}
        if len(set(lengths.values())) > 1:
            raise ValueError(f"The inputs must have the same length, but have {lengths}.")
        rows = [dict(zip(batch, cells, strict=True)) for cells in zip(*batch.values(), strict=True)]
        if self.config_name == "preference":
            for row in rows:  # `evaluate` has no optional columns, so all that is optional shares one.
                row["pair_ids"] = json.dumps([row.pop(name, None) for name in (*IDS, "answered")])
        return rows

    def add(self, *, prediction: Any = None, reference: Any = None, **ids: Any) -> None:
        """Check one row, and store it for `compute`."""
        # `evaluate.combine` passes a single row under the plural names.
        options = {"options": ids.pop("options")} if "options" in ids else {}
        row = {"predictions": prediction, "references": reference, **ids}
        single = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in row.items()}
        batch = {name: [value] for name, value in single.items() if value is not None}
        self.add_batch(**{"predictions": [None]} | batch, **options)

    def compute(self, *, predictions: Any = None, references: Any = None, **ids: Any) -> Any:
        """Score the stored rows together with those given here, and forget them all. After an error, they stay."""
        settings = {name: ids.pop(name) for name in SETTINGS.get(self.config_name, ()) if name in ids}
        rows = self._rows
        if predictions is not None or references is not None:
            rows = rows + self._checked(predictions, references, ids)
        elif unexpected := ids.keys() - set(IDS if self.config_name == "preference" else ()):
            raise ValueError(f"Give {', '.join(unexpected)} along with the predictions that they belong to.")
        else:
            settings |= {f"all_{name}": given for name, given in ids.items()}
        columns: dict[str, Any] = {name: [row[name] for row in rows] for name in self.features}
        try:
            if self.num_process == 1:
                scores = self._compute(**columns, **settings)
            else:  # `evaluate` gathers the processes' rows
                super().add_batch(**columns)
                scores = super().compute(**settings)
        except ValueError as error:
            if not self._rows:
                raise
            kept = f"The {len(self._rows):,} stored rows are kept. To drop them, load the metric again."
            raise ValueError(f"{error} {kept}") from None
        self._rows = []
        return scores

    def _compute(
        self,
        *,
        predictions: list[Any],
        references: list[Any],
        pair_ids: Any = None,
        all_pair_ids: Any = None,
        all_scenario_ids: Any = None,
        ratings: bool = False,
        log_odds: bool = False,
    ) -> dict[str, float]:
        if not references:
            raise ValueError("There is nothing to score. Give predictions and references, or call add_batch first.")
        found: dict[str, Statistic]
        if self.config_name == "choice":
            found = choice_statistics(choice_grid(predictions, references, ratings))
            if not log_odds:
                check_log_scale(predictions)
        elif self.config_name == "preference":
            stored_pairs, stored_scenarios, answered = map(list, zip(*map(json.loads, pair_ids), strict=True))
            pairs = ids_of_all("pair_ids", stored_pairs, all_pair_ids)
            scenarios = ids_of_all("scenario_ids", stored_scenarios, all_scenario_ids)
            if pairs:
                check_pairs(references, pairs, scenarios)
            if not (log_odds or all(answered)):
                check_log_scale([one for one, is_answer in zip(predictions, answered, strict=True) if not is_answer])
            degrees = None if any(answered) else predictions
            found = preference_statistics(references, predictions, degrees, pairs, scenarios)
        else:
            found = stance_statistics(references, predictions)
        return {name: statistic.value for name, statistic in found.items()}
