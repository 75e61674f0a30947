"""Score a so/but task with one model."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from connectives.dataset_scripts import arabic
from connectives.dataset_scripts.casing import Casing
from connectives.dataset_scripts.languages import LANGUAGES
from connectives.dataset_scripts.masking import MASK, so_but_parts
from connectives.harness.results.measures import estimates, warn_if_few
from connectives.harness.results.outcome import Outcome
from connectives.harness.results.result import Result
from connectives.harness.results.store import Row
from connectives.harness.scoring.scorer import Scorer
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.options import Options
from connectives.harness.tasks.preference import baselines
from connectives.harness.tasks.preference.choices import Choices
from connectives.harness.tasks.preference.metrics import METRICS, preference_statistics, scenarios

_KEPT = ("id", "pair_id", "scenario_id", "reasoning", "context", "arg1", "arg2", "label")


def evaluate_preference(corpus: Corpus, scorer: Scorer, choices: Choices, options: Options) -> Outcome:
    items, seed, tokens = corpus.splits["test"], options.seed, choices.tokens(scorer)
    words = {relation: choices.connectives[relation] for relation in tokens}
    inside = Casing.of((item[part] for item in items for part in ("context", "arg1", "arg2")), options.keep_case).inside
    rows, trimmed = _scored_rows(items, scorer, choices, words, inside)

    values = baselines.preference_metrics(rows, [row["log_odds"] for row in rows])
    calibrated = baselines.preference_metrics(rows, [row["calibrated_log_odds"] for row in rows])
    values["calibrated_accuracy"] = calibrated["preference_accuracy"]
    metrics = estimates(preference_statistics(rows), values, scenarios(rows), seed)
    metrics = {name: metrics[name] for name in METRICS if name in metrics}
    references = {"chance": {name: value for name, value in baselines.chance(rows).items() if name in metrics}}
    if choices.language:
        references["negation_rule"] = baselines.negation_rule(rows, choices.language)
    if options.controls:
        references |= baselines.controls(scorer, rows, choices, inside)

    unequal = scorer.favours_short and len(tokens["causal"]) != len(tokens["concessive"])
    four_unequal = scorer.favours_short and len({len(spelling) for spelling in tokens.values()}) > 1
    biased = [
        name for name in metrics if METRICS[name].raw and (four_unequal if name == "four_way_accuracy" else unequal)
    ]
    warnings = [
        *corpus.notes,
        *warn_if_few("scenario", scenarios(rows)),
        *filter(None, [choices.why_unreadable(scorer)]),
    ]
    if biased:
        warnings.append(_length_warning(words, tokens, unequal))
    if words != choices.connectives:
        warnings.append(f"{scorer.name} cannot spell all four options, so there is no four-way choice.")
    if trimmed:
        warnings.append(f"{trimmed} items were too long for the model and were trimmed at their far ends.")

    usual = LANGUAGES[corpus.language].options
    own = [word for relation, word in words.items() if word != usual[relation]]
    normalisation = arabic.NORMALISATION if any(arabic.has_arabic(row["masked"]) for row in rows) else "none"
    changes = ["connectives=" + "+".join(own)] if own else []
    changes += ["keep_case"] * options.keep_case
    settings = {"connectives": list(words.values()), "normalisation": normalisation}
    alphas = [item["agreement"] for item in items if item["agreement"] is not None]
    result = Result(
        **corpus.identity([scorer], seed, changes, **settings, keep_case=options.keep_case or None),
        rows=len(rows),
        metrics=metrics,
        headline="shift_accuracy" if unequal else "preference_accuracy",
        interval_unit="scenario",
        baselines=references,
        warnings=warnings,
        details={
            "language": choices.language_name,
            "connectives": words,
            "tokens": tokens,
            "biased_metrics": biased,
            "by_reasoning": _by_reasoning(rows),
            "participants_alpha": float(np.mean(alphas)) if alphas else None,
            "trimmed": trimmed,
        },
    )
    return Outcome(result, rows)


def _scored_rows(
    items: Sequence[Row], scorer: Scorer, choices: Choices, words: dict[str, str], inside: Callable[[str], str]
) -> tuple[list[Row], int]:
    """The rows of the result, and how many were trimmed. `words` begins with the causal and the concessive one."""
    gaps = [so_but_parts(item["context"], item["arg1"], item["arg2"], inside) for item in items]
    bare = [so_but_parts("", item["arg1"], item["arg2"], inside) for item in items]
    scores = scorer.read(gaps, words.values(), top=True, arabic=choices.arabic)
    calibrated = scores.log_probs - scorer.read(bare, words.values(), arabic=choices.arabic).log_probs
    rows = []
    for index, item in enumerate(items):
        raw, relative = scores.log_probs[index], calibrated[index]
        row = {key: item[key] for key in _KEPT} | {
            "masked": MASK.join(gaps[index]),
            "prediction": None if raw[0] == raw[1] else int(raw[0] > raw[1]),
            "scores": dict(zip(words, raw.tolist(), strict=True)),
            "log_odds": float(raw[0] - raw[1]),
            "calibrated_log_odds": float(relative[0] - relative[1]),
            "top3": [
                {
                    "word": (word := scorer.word(token)),
                    "probability": float(np.exp(log_prob)),
                    "is_connective": choices.language.is_connective(word) if choices.language else None,
                }
                for token, log_prob in zip(
                    scores.top_tokens[index, :3].tolist(), scores.top_log_probs[index], strict=False
                )
            ],
        }
        if len(words) > 2:
            row |= {"four_way": _choice(list(words), raw), "calibrated_four_way": _choice(list(words), relative)}
        rows.append(row)
    return rows, int(scores.trimmed.sum())


def _choice(relations: list[str], scores: NDArray[np.float64]) -> str | None:
    return relations[scores.argmax()] if (scores == scores.max()).sum() == 1 else None


def _length_warning(words: dict[str, str], tokens: dict[str, list[str]], two_way: bool) -> str:
    counts = ", ".join(f"{word} {len(tokens[relation])}" for relation, word in words.items())
    if two_way:
        return (
            f"Token counts differ ({counts}). Raw figures favour the shorter: read the shift, calibrated ones and AUC."
        )
    return f"Token counts differ ({counts}). The raw four-way choice favours the shorter: read the calibrated one."


def _by_reasoning(rows: Sequence[Row]) -> dict[str, dict[str, float]]:
    # By the scenario's first row, so that no pair is torn apart.
    kinds: dict[str, str | None] = {}
    by_kind = defaultdict(list)
    for row in rows:
        if kind := kinds.setdefault(row["scenario_id"], row["reasoning"]):
            by_kind[kind].append(row)
    return {
        kind: {"rows": len(some), **{name: one.value for name, one in preference_statistics(some).items()}}
        for kind, some in sorted(by_kind.items())
    }
