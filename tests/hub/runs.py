"""Run folders with made-up numbers."""

from connectives.files import digest, write_text
from connectives.harness.results.result import Estimate, Result, signature
from connectives.harness.results.store import RESULTS_FILE, results_json, save_rows

PREMISE = "Bakers rise before the gulls do."
LOCAL_REVISION = "ab12" * 10


def hub_model(hub, name="maker/bert", card=None):
    """Put a model on the Hub, and return it as `name@revision`."""
    files = {"config.json": b"{}"} | ({} if card is None else {"README.md": card.encode()})
    return f"{name}@{hub.add('model', name, files).refs['main']}"


def result(*models, value=0.7, task="ibmcs", data=None, **fields):
    models = list(models or [f"/models/tiny@{LOCAL_REVISION}"])
    provenance = {"models": models, "data": data or f"{task}@{digest(task)}", "dtype": "float32", "seed": 0}
    defaults = {
        "kind": "stance",
        "recipe": "best",
        "rows": 2,
        "metrics": {"macro_f1": Estimate(value, value - 0.05, value + 0.05), "accuracy": Estimate(0.5, 0.4, 0.6)},
        "headline": "macro_f1",
        "interval_unit": "topic",
        "baselines": {"majority": {"macro_f1": 0.333}},
    }
    names = [model.rpartition("@")[0] for model in models]
    return Result(task=task, models=names, signature=signature(provenance), provenance=provenance, **defaults | fields)


def baseline(name, model=None, **fields):
    made = result(model or f"{name}@none", recipe=name, details={"baseline": True}, **fields)
    if model is None:
        del made.provenance["models"]
    return made


def causal(made):
    made.provenance["method"] = "sentence"
    return made


def preference(model, pair, shift, biased):
    return result(
        model,
        task="arz",
        kind="preference",
        recipe=None,
        metrics={"pair_accuracy": Estimate(pair, 0, 1), "shift_accuracy": Estimate(shift, 0, 1)},
        headline="shift_accuracy" if biased else "pair_accuracy",
        interval_unit="scenario",
        details={"biased_metrics": ["pair_accuracy"] if biased else []},
    )


def save_run(folder, *results, claim="Harbours need bakeries."):
    rows = [{"id": f"r{n}", "claim": claim, "premise": PREMISE, "label": n, "scores": [-1.5, -2.0]} for n in (0, 1)]
    for one in results:
        save_rows(folder, one, rows)
    write_text(folder / RESULTS_FILE, results_json(results))
    return folder
