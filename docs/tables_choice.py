"""The table of choice.md."""

from pathlib import Path

from connectives.harness.results.result import Result
from connectives.harness.results.store import read_results
from connectives.harness.tasks.stance.paper import Grid

# For each config, its columns' headings and metrics.
COLUMNS = {
    "explica": {"accuracy": "accuracy", "calibrated": "calibrated_accuracy", "rated 6+": "", "Spearman": "spearman"},
    "gum": {"balanced": "balanced_accuracy", "calibrated balanced": "calibrated_balanced_accuracy"},
    "arz_wiki": {"calibrated": "calibrated_accuracy", "AUC": "auc"},
}
WITH_INTERVAL = {("explica", "calibrated_accuracy"), ("gum", "balanced_accuracy"), ("arz_wiki", "auc")}


def cell(result: Result | None, metric: str) -> str:
    if result is None or (metric and metric not in result.shown):
        return "-"
    if not metric:
        return f"{100 * result.details['by_part']['top rating at least 6']['calibrated_accuracy']:.1f}"
    estimate = result.metrics[metric]
    interval = f" [{100 * estimate.low:.0f}, {100 * estimate.high:.0f}]" * ((result.task, metric) in WITH_INTERVAL)
    return f"{100 * estimate.value:.1f}{interval}"


def choice() -> Grid:
    files = sorted(Path(__file__).parent.glob("results/choice/*/results.json"))
    runs = [{result.task: result for result in read_results(file)} for file in files]
    columns = [(task, metric) for task, some in COLUMNS.items() for metric in some.values()]
    rows = [
        [
            f"{run['gum'].system}, `{run['gum'].provenance['method']}`",
            *(cell(run.get(task), metric) for task, metric in columns),
            str(run["arz_wiki"].rows) if "arz_wiki" in run else "-",
        ]
        for run in runs
    ]
    chance = {task: result.baselines["chance"] for run in runs for task, result in run.items()}
    rows.append(["chance", *(f"{100 * chance[task][metric or 'accuracy']:.1f}" for task, metric in columns), ""])
    headings = [f"`{task}` " * (not at) + name for task, some in COLUMNS.items() for at, name in enumerate(some)]
    return Grid(["model", *headings, "items"], rows)


TABLES = {"choice": choice}
