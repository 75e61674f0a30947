"""The tables of so-but.md."""

from pathlib import Path

from connectives.harness.results.result import Result
from connectives.harness.results.store import load_results
from connectives.harness.tasks.registry import TASKS
from connectives.harness.tasks.stance.paper_tables import Grid


def results(topic: str) -> list[Result]:
    files = sorted(Path(__file__).parent.glob(f"results/{topic}/*/results.json"))
    return [result for file in files for result in load_results(file)]


def so_but_results() -> list[Result]:
    return sorted(results("so-but"), key=lambda result: ("en_original", "en", "arz").index(result.task))


def so_but() -> Grid:
    with_intervals = ("shift_accuracy", "calibrated_accuracy")
    names = [*with_intervals, "preference_accuracy", "pair_accuracy", "scenario_accuracy", "so_rate"]
    names += ["four_way_accuracy", "calibrated_four_way_accuracy", "top3_connective_share"]

    def cell(result: Result, name: str) -> str:
        if (estimate := result.metrics.get(name)) is None:
            return "-"
        interval = f" [{estimate.low:.0%}, {estimate.high:.0%}]" * (name in with_intervals)
        return (f"{estimate.value:.1%}{interval}" + "†" * (name in result.details["biased_metrics"])).replace("%", "")

    everything = so_but_results()
    chance = {name: value for result in everything for name, value in result.baselines["chance"].items()}
    rows = [[f"`{result.task}`", result.system, *(cell(result, name) for name in names)] for result in everything]
    rows.append(["", "chance", *(f"{100 * chance[name]:.1f}" if name in chance else "-" for name in names)])
    return Grid(["config", "model", *(TASKS["preference"].metrics[name].name for name in names)], rows)


def so_but_controls() -> Grid:
    names, rows = ("preference_accuracy", "shift_accuracy", "scenario_shift_accuracy"), []
    for result in so_but_results():
        if "context_only" in result.baselines:
            whole = {name: estimate.value for name, estimate in result.metrics.items()}
            readers = {result.system: whole} | {
                TASKS["preference"].baseline_name(n): v for n, v in result.baselines.items() if n != "chance"
            }
            for reader, values in readers.items():
                figures = [f"{100 * values[name]:.1f}" if name in values else "-" for name in names]
                rows.append([f"`{result.task}`", reader, *figures])
    return Grid(["config", "reader", *(TASKS["preference"].metrics[name].name for name in names)], rows)


TABLES = {"so_but": so_but, "so_but_controls": so_but_controls}
