"""What guessing scores on so/but, and what a reader scores who skips part of each item."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from connectives.dataset_scripts.languages import Language
from connectives.dataset_scripts.masking import so_but_parts
from connectives.harness.results.store import Row
from connectives.harness.scoring.scorer import Scorer
from connectives.harness.tasks.preference.choices import TWO_WAY, Choices
from connectives.harness.tasks.preference.metrics import offset_free_statistics
from connectives.metrics.loading import load_metric


def preference_metrics(items: Sequence[Row], log_odds: ArrayLike) -> dict[str, float]:
    ids = {"pair_ids": [item["pair_id"] for item in items], "scenario_ids": [item["scenario_id"] for item in items]}
    if len(set(ids["scenario_ids"])) == len(set(ids["pair_ids"])):
        del ids["scenario_ids"]  # they would only repeat the figures of the pairs
    labels = [item["label"] for item in items]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All predictions lie between 0 and 1")  # these are log-odds all the same
        values = dict(load_metric("preference").compute(predictions=log_odds, references=labels, **ids))
    further = offset_free_statistics(np.array(labels), np.asarray(log_odds, dtype=float))
    return values | {name: statistic.value for name, statistic in further.items()}


def chance(items: Sequence[Row]) -> dict[str, float]:
    """The expected score of a random guess for each item."""
    sizes = np.array(list(Counter(item["scenario_id"] for item in items).values()))
    return {
        **dict.fromkeys(("preference_accuracy", "shift_accuracy", "calibrated_accuracy", "macro_f1", "so_rate"), 0.5),
        **dict.fromkeys(("mean_calibrated_accuracy", "auc"), 0.5),
        **dict.fromkeys(("pair_accuracy", "four_way_accuracy", "calibrated_four_way_accuracy"), 0.25),
        "scenario_accuracy": float(np.mean(0.5**sizes)),
        "scenario_shift_accuracy": float(np.mean(0.5 ** (sizes / 2))),
    }


def negation_rule(items: Sequence[Row], language: Language) -> dict[str, float]:
    """Answer "but" where an item has an odd number of negations."""
    counts = [language.negations(" ".join(item[part] for part in ("context", "arg1", "arg2"))) for item in items]
    return preference_metrics(items, [-1.0 if count % 2 else 1.0 for count in counts])


def controls(
    scorer: Scorer, items: Sequence[Row], choices: Choices, inside: Callable[[str], str]
) -> dict[str, dict[str, float]]:
    """The model on items with a part taken out. Whatever it still gets right needs no reasoning over that part."""
    texts = {"without_arg1": [so_but_parts("", item["context"], item["arg2"], inside) for item in items]}
    if choices.language:
        texts["context_only"] = [so_but_parts(item["context"], *choices.language.dummy) for item in items]
    words = [choices.connectives[relation] for relation in TWO_WAY]
    return {
        name: preference_metrics(items, scorer.read(some, words, arabic=choices.arabic).log_probs @ [1, -1])
        for name, some in texts.items()
    }
