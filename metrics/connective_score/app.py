"""The page of the metric's Space. The widget that comes with `evaluate` needs an older Gradio, and shows one config."""

from pathlib import Path

import evaluate
import gradio  # type: ignore[import-not-found, unused-ignore]

FOLDER = Path(__file__).resolve().parent


def compute(config: str, predictions: str, references: str, **ids: str) -> dict[str, float]:
    metric = evaluate.load(str(FOLDER / "connective_score.py"), config, keep_in_memory=True)
    try:
        return dict(
            metric.compute(
                predictions=[float(number) for number in predictions.split()],
                references=[float(number) for number in references.split()],
                **{name: text.split() for name, text in ids.items() if text.strip()},
            )
        )
    except ValueError as error:
        raise gradio.Error(str(error)) from error


def stance(predictions: str, references: str) -> dict[str, float]:
    return compute("stance", predictions, references)


def preference(log_odds: str, references: str, pair_ids: str, scenario_ids: str) -> dict[str, float]:
    return compute("preference", log_odds, references, pair_ids=pair_ids, scenario_ids=scenario_ids)


EXAMPLES = {
    stance: {"Predictions (0 attack, 1 support)": "1 0 1 1", "References": "1 0 0 1"},
    preference: {
        "log p(so) - log p(but)": "1.2 -0.4 2.0 0.7",
        "References (0 concessive, 1 causal)": "1 0 1 0",
        "Pair ids": "a a b b",
        "Scenario ids (optional)": "",
    },
}

with gradio.Blocks(title="Connective score", analytics_enabled=False) as page:
    for function, fields in EXAMPLES.items():
        with gradio.Tab(function.__name__.capitalize()):
            boxes = [gradio.Textbox(text, label=label, info="Separated by spaces") for label, text in fields.items()]
            gradio.Button("Compute").click(function, boxes, gradio.JSON(label="Scores"))
    gradio.Markdown((FOLDER / "README.md").read_text(encoding="utf-8").split("---\n", 2)[-1])

if __name__ == "__main__":
    page.launch()
