"""Small made-up runs in the format of docs/results.md."""

import re

from connectives.files import digest
from connectives.harness.results.result import Estimate, Result, signature
from connectives.harness.results.store import RESULTS_FILE, results_json, save_rows
from connectives.harness.tasks.so_but.metrics import METRICS


def limits(changes):
    return {name: int(most) for name, most in re.findall(r"(\w*limit)=(\d+)", changes.get("variant", ""))}


def around(value):
    return Estimate(value, value - 0.05, value + 0.04)


def feature(model, connective, importance, spearman, template="claim-premise", p_value=0.001):
    return {
        "model": model,
        "template": template,
        "connective": connective,
        "importance": importance,
        "spearman": spearman,
        "p_value": None if spearman is None else p_value,
    }


def stance(model="org/small", score=0.7, task="ibmcs", data=None, text="Trams are quiet.", seed=0, **changes):
    # Three rows are wrong: from the most confident down, r2, r3 and r4.
    answers = [(0, 0.1), (1, 0.9), (0, 0.97), (1, 0.2), (0, 0.6), (1, 0.99), (1, 0.7)]
    rows = [
        {
            "id": f"r{index}",
            "topic": "trams",
            "claim": "Towns need trams.",
            "premise": text,
            "label": label,
            "prediction": int(probability > 0.5),
            "probability": probability,
            "seen_premise": False,
            "scores": [-1.0, -2.0, -3.0],
        }
        for index, (label, probability) in enumerate(answers)
    ]
    provenance = {"models": [f"{model}@abc"], "data": data or f"{task}@{digest(task)}", "seed": seed, **limits(changes)}
    fields = {
        "task": task,
        "kind": "stance",
        "models": [model],
        "recipe": "paper",
        "rows": len(rows),
        "metrics": {"macro_f1": around(score), "accuracy": around(0.71)},
        "headline": "macro_f1",
        "interval_unit": "topic",
        "signature": signature(provenance),
        "provenance": provenance,
        "baselines": {"majority": {"macro_f1": 0.364, "accuracy": 0.571}, "random": {"macro_f1": 0.498}},
        "details": {
            "confusion": [[1, 2], [1, 3]],
            "features": [
                feature(model, "because", 0.3, 0.12, p_value=0.4),
                feature(model, "but", 0.7, -0.5, "premise-claim"),
                feature(model, "nor", 0.0, None),
            ],
            "correlation_splits": ["train", "validation", "test"],
            "train_rows": 50,
            "p_values": {"majority": {"macro_f1": 0.001}},
            "trimmed": 0,
        },
    }
    return Result(**fields | changes), rows


def scored(model, wrong, task="ibmcs", **changes):
    """A stance result on 200 rows, with the figures of its rows. `wrong` holds the indices of its errors."""
    result, (row, *_) = stance(model, task=task, rows=200, interval_unit="row", **changes)
    answers = [(index % 2, index % 2 ^ (index in wrong)) for index in range(200)]
    rows = [
        row | {"id": f"r{index}", "label": label, "prediction": answer, "probability": 0.1 + 0.8 * answer}
        for index, (label, answer) in enumerate(answers)
    ]
    result.metrics = dict.fromkeys(result.metrics, around(1 - len(wrong) / 200))
    return result, rows


def baseline(name, score, **changes):
    return stance(name, score, recipe=name, details={"baseline": True, "confusion": [[1, 2], [1, 3]]}, **changes)


def guesses(*words):
    return [
        {"word": word, "probability": probability, "is_connective": word in ("so", "but", "and", "لكن")}
        for word, probability in zip(words, (0.5, 0.2, 0.1), strict=True)
    ]


def preference(model="org/small", item=0.6, shift=0.8, task="en", biased=False, text=None, **changes):
    arabic = task == "arz"
    so, but = ("عشان كده", "لكن") if arabic else ("so", "but")
    context = text or ("الترام بيقف بدري." if arabic else "The tram stops early.")
    arg1, arg2 = ("الساعة بقت عشرة.", "رجعنا مشي.") if arabic else ("It was ten.", "We walked home.")
    # Causal and concessive log-odds. The shifts are +3, -2, 0 and +0.5.
    pairs = [(2.0, -1.0), (-1.5, 0.5), (1.0, 1.0), (3.0, 2.5)]
    rows = [
        {
            "id": f"p{index}-{('but', 'so')[label]}",
            "pair_id": f"p{index}",
            "scenario_id": f"s{index}",
            "context": context,
            "arg1": arg1,
            "arg2": arg2,
            "label": label,
            "log_odds": pair[1 - label],
            "calibrated_log_odds": pair[1 - label] - 2.75,
            "top3": guesses("and", but, text or "then") if label else guesses(but, "and", "the"),
        }
        for index, pair in enumerate(pairs)
        for label in (0, 1)
    ]
    provenance = {"models": [f"{model}@abc"], "data": f"{task}@{digest(task)}", **limits(changes)}
    values = {"preference_accuracy": item, "shift_accuracy": shift, "calibrated_accuracy": 0.55, "so_rate": 0.4}
    fields = {
        "task": task,
        "kind": "preference",
        "models": [model],
        "recipe": None,
        "rows": len(rows),
        "metrics": {name: around(value) for name, value in values.items()},
        "headline": "shift_accuracy" if biased else "preference_accuracy",
        "interval_unit": "scenario",
        "signature": signature(provenance),
        "provenance": provenance,
        "baselines": {
            "chance": {"preference_accuracy": 0.5, "shift_accuracy": 0.5},
            "negation_rule": {"preference_accuracy": 0.52, "shift_accuracy": 0.13},
            "context_only": {"preference_accuracy": item - 0.1, "shift_accuracy": shift - 0.2},
        },
        "warnings": [f"{so} has 3 tokens and {but} has 1."] if biased else [],
        "details": {
            "connectives": {"causal": so, "concessive": but},
            "tokens": {"causal": ["a", "b", "c"] if biased else [so], "concessive": [but]},
            "biased_metrics": [name for name in METRICS if METRICS[name].raw] if biased else [],
            "by_reasoning": {
                "taste": {"rows": 6, "preference_accuracy": 0.25, "shift_accuracy": 0.75},
                "physical_cause": {"rows": 2, "preference_accuracy": 0.5, "shift_accuracy": 1.0},
            },
            "participants_alpha": None,
            "p_values": {"negation_rule": {"preference_accuracy": 0.3, "shift_accuracy": 0.001}},
            "trimmed": 0,
        },
    }
    return Result(**fields | changes), rows


def save(folder, *made):
    folder.mkdir(parents=True, exist_ok=True)
    for result, rows in made:
        save_rows(folder, result, rows)
    (folder / RESULTS_FILE).write_text(results_json([result for result, _ in made]), encoding="utf-8")
    return folder
