"""Write the docs' tables from the files in docs/results/:  python docs/tables.py

A table stands between `<!-- table: NAME -->` and `<!-- end -->`, where NAME is a function here or in the `TABLES` of a
module `tables_*.py`.
"""

import json
import re
import runpy
from pathlib import Path

from connectives.harness.results.result import Result, short_name
from connectives.harness.results.store import read_results
from connectives.harness.tasks.stance import paper
from connectives.harness.tasks.stance.paper import Grid
from connectives.harness.tasks.suite import MEMBERS, SCORES, suite_runs

DOCS = Path(__file__).parent
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
BLOCK = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
CORPORA = ("ibmcs", "perspectrum")


def results(topic: str) -> list[Result]:
    return [result for file in sorted(DOCS.glob(f"results/{topic}/*/results.json")) for result in read_results(file)]


def stored(pattern: str) -> list:
    return [json.loads(file.read_text()) for file in sorted(DOCS.glob(f"results/{pattern}"))]


def reproduced() -> list[Result]:
    order = [*paper.MODELS, paper.JOINED]
    of_the_paper = [result for result in results("paper") if paper.system(result) in order]
    return sorted(of_the_paper, key=lambda result: (order.index(paper.system(result)), result.task))


def paper_rows(table_2: bool) -> Grid:
    """The rows that the paper also has: those of its Table 2, or those of Tables 4 and 6."""

    def wanted(system: str, connectives: str) -> bool:
        in_table_4 = connectives in ("attack", "support", "both")
        in_table_2 = not in_table_4 if system == paper.JOINED else connectives == "group1"
        return (system, connectives) in paper.MACRO_F1 and in_table_2 == table_2

    kept = [one for one in reproduced() if wanted(paper.system(one), paper.connective_set(one))]
    return paper.macro_f1_grid(kept)


def paper_table_2() -> Grid:
    return paper_rows(table_2=True)


def paper_tables_4_and_6() -> Grid:
    return paper_rows(table_2=False)


def paper_table_3() -> Grid:
    of_table_3 = ("RoBERTa-large", "group1")
    kept = [one for one in reproduced() if (paper.system(one), paper.connective_set(one)) == of_table_3]
    header, rows = paper.correlation_grid(kept)
    return Grid([header[0], *header[2:]], [[row[0], *(cell.replace("*", r"\*") for cell in row[2:])] for row in rows])


SYSTEMS = ("tuned", "best", "zero-shot", "paper", "nli", "premise-only", "tfidf")
STANCE_CORPORA = (*CORPORA, "argkp", "ibmcs_targets")


def stance() -> Grid:
    """Of two results for one cell, the one that had more rows."""
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for result in sorted(results("stance"), key=lambda one: (SYSTEMS.index(one.recipe), len(one.limits))):
        row = cells.setdefault(("-" if result.models == [result.recipe] else result.system, f"`{result.recipe}`"), {})
        marks = "¹" * ("train_limit" in result.limits) + "²" * ("limit" in result.limits)
        row.setdefault(result.task, f"{result.metrics['macro_f1']}{marks}")
    for name, figures in {
        ("seven models joined", "Stodden et al. 2023, best row"): map(max, *paper.MACRO_F1.values()),
        ("MoLe", "fine-tuned, 2021"): paper.FINE_TUNED["MoLe"],
    }.items():
        cells[name] = {task: f"{figure:.3f}" for task, figure in zip(paper.CORPORA, figures, strict=True)}
    rows = [[*name, *(row.get(column, "-") for column in STANCE_CORPORA)] for name, row in cells.items()]
    return Grid(["model", "system", *STANCE_CORPORA], rows)


def _figures(part: str) -> dict[str, list[str]]:
    [measured] = stored("ensemble.json")
    return {name: [f"{one:.2f}" for one in figures] for name, figures in measured[part].items()}


def labellers() -> Grid:
    return Grid(["", "`ensemble`", "`fast`", "The peer"], [[name, *row] for name, row in _figures("english").items()])


def arabic_labeller() -> Grid:
    return Grid(["", "`ensemble`", "The peer"], [[name, *row] for name, row in _figures("arabic").items()])


def headline() -> Grid:
    names = {
        "semeval, three labels": "Tweets on an unseen target (SemEval-2016): for, against or neither",
        "semeval, after 100 labels": "The same, after you have labelled 100",
        "semeval, rows with a side": "Only the tweets that take a side: for or against",
        "arc, three labels": "Newspaper comments on unseen claims (ARC): for, against or neither",
    }
    rows = [[shown, *_figures("english")[name][::2]] for name, shown in names.items()]
    return Grid(["[Macro-F1 on test](docs/labeller.md#figures)", "`connectives`", "That classifier"], rows)


def percent(result: Result, metric: str) -> str:
    one = result.shown.get(metric)
    return f"{100 * one.value:.0f} [{100 * one.low:.0f}, {100 * one.high:.0f}]" if one else "-"


def asking() -> Grid:
    metrics = ("preference_accuracy", "shift_accuracy")
    rows = [
        [one.system, f"`{one.provenance['method']}`", *(percent(one, metric) for metric in metrics)]
        for one in results("ask")
    ]
    return Grid(["model", "method", "item", "shift"], rows)


def suite() -> Grid:
    rows = [
        [
            run.system,
            *(f"{one.metrics[one.headline].value:.2f}" if one else "-" for one in map(run.results.get, MEMBERS)),
            *(str(run.suite.scores.get(name, "-")) for name in SCORES),
        ]
        for run in suite_runs(results("suite"))
    ]
    return Grid(["model", *(f"`{name}`" for name in (*MEMBERS, *SCORES))], rows)


def learning_curve() -> Grid:
    [figures] = (run["macro_f1"] for run in stored("learning-curve.json"))
    cells = [
        f"{sum(values) / len(values):.3f}" + f" ({min(values):.3f} to {max(values):.3f})" * (len(values) > 1)
        for values in figures.values()
    ]
    return Grid(["train rows", *figures], [["macro-F1", *cells]])


def ablation() -> Grid:
    runs = stored("ablation-*.json")
    names = dict.fromkeys(name for run in runs for name in run["macro_f1"])
    rows = [
        [name, *(f"{run['macro_f1'][name]:.3f}" if name in run["macro_f1"] else "-" for run in runs)] for name in names
    ]
    return Grid(["", *(f"{short_name(run['model']).split('@')[0]}, {run['task']}" for run in runs)], rows)


def regenerated(page: Path) -> str:
    tables = dict(globals())
    for module in sorted(DOCS.glob("tables_*.py")):
        tables |= runpy.run_path(str(module))["TABLES"]

    def table(block: re.Match) -> str:
        header, rows = tables[block[2]]()
        lines = [header, ["---"] * len(header), *rows]
        return block[1] + "".join(f"| {' | '.join(cell.strip() for cell in line)} |\n" for line in lines) + block[3]

    return BLOCK.sub(table, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(regenerated(page), encoding="utf-8")
