"""The tables of so-but.md."""

from pathlib import Path

from connectives.harness.results.result import Result
from connectives.harness.results.store import read_results
from connectives.harness.tasks.registry import TASKS
from connectives.harness.tasks.stance.paper import Grid


def number(file: Path) -> tuple[int, Path]:
    return int(file.parent.name.partition("-")[0]), file


def results(topic: str) -> list[Result]:
    files = sorted(Path(__file__).parent.glob(f"results/{topic}/*/results.json"), key=number)
    return [result for file in files for result in read_results(file)]


def so_but_results() -> list[Result]:
    return sorted(results("so-but"), key=lambda result: ("en_original", "en", "arz").index(result.task))


def reader(result: Result) -> str:
    """The model, with whatever sets its run apart."""
    method, dtype = result.provenance.get("method", "mask"), result.provenance["dtype"]
    parts = [result.system + r"\*" * (dtype == "bfloat16"), *[f"`{method}`"] * (method != "mask")]
    parts += [dtype] * (dtype not in ("float32", "bfloat16")) + [result.variant.removeprefix("connectives=")]
    return ", ".join(filter(None, parts))


def so_but() -> Grid:
    names = ["shift_accuracy", "calibrated_accuracy", "mean_calibrated_accuracy", "auc", "preference_accuracy"]
    names += ["macro_f1", "pair_accuracy", "top3_connective_share"]

    def cell(result: Result, name: str) -> str:
        if (estimate := result.shown.get(name)) is None:
            return "-"
        interval = f" [{estimate.low:.0%}, {estimate.high:.0%}]" * (name == "shift_accuracy")
        return f"{estimate.value:.1%}{interval}".replace("%", "")

    shown = so_but_results()
    chance = {name: value for result in shown for name, value in result.baselines["chance"].items()}
    rows = [[f"`{result.task}`", reader(result), *(cell(result, name) for name in names)] for result in shown]
    rows.append(["all", "chance", *(f"{100 * chance[name]:.1f}" if name in chance else "-" for name in names)])
    return Grid(["config", "model", *(TASKS["preference"].metrics[name].name for name in names)], without_repeats(rows))


def without_repeats(rows: list[list[str]]) -> list[list[str]]:
    """A config is named in its first row alone."""
    return [[row[0] * (not at or row[0] != rows[at - 1][0]), *row[1:]] for at, row in enumerate(rows)]


def so_but_controls() -> Grid:
    names, rows = ("preference_accuracy", "shift_accuracy", "scenario_shift_accuracy"), []
    for result in so_but_results():
        if "context_only" in result.baselines:
            whole = {name: estimate.value for name, estimate in result.metrics.items()}
            readers = {result.system: whole} | {
                TASKS["preference"].metrics.baseline_name(n): v for n, v in result.baselines.items() if n != "chance"
            }
            for who, values in readers.items():
                figures = [f"{100 * values[name]:.1f}" if name in values else "-" for name in names]
                rows.append([f"`{result.task}`", who, *figures])
    return Grid(
        ["config", "reader", *(TASKS["preference"].metrics[name].name for name in names)], without_repeats(rows)
    )


TABLES = {"so_but": so_but, "so_but_controls": so_but_controls}
