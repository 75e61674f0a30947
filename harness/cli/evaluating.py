"""The commands that evaluate models: `run`, `analyse` and `search`."""

import argparse
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from textwrap import fill

from .. import api, studies
from ..display.text import format_table, one_line
from ..display.verdict import method_of, system_labels, verdict
from ..hub.publishing import Upload
from ..options import Options, declared
from ..results.result import Result
from ..tasks.registry import task_of
from ..tasks.runner import Plan
from ..tasks.suite import ALL, suite_runs
from ..tasks.sweep import SweepError
from .flags import Keywords, add_flags, with_flags
from .tables import print_costs

log = logging.getLogger(__name__)

_HEADER = ("task", "system", "method", "metric", "value [95% interval]", "verdict")


def run_command(parser: argparse.ArgumentParser) -> None:
    _add_models(parser, _run, required=False)
    add_flags(parser, *api.RUN_OPTIONS)
    parser.epilog = "Without --task, --data or --test, it takes the bundled en, arz and sample."


def analyse_command(parser: argparse.ArgumentParser) -> None:
    _add_models(parser, _analyse, required=False)
    _add_study_flags(parser, studies.ANALYSIS_OPTIONS)
    parser.epilog = "By default it takes the paper's seven models, on ibmcs and perspectrum."


def search_command(parser: argparse.ArgumentParser) -> None:
    _add_models(parser, _search)
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="A search that is there is resumed.")
    _add_study_flags(parser, studies.SEARCH_OPTIONS)
    parser.epilog = "By default it takes the bundled sample."


def _add_study_flags(parser: argparse.ArgumentParser, groups: Sequence[type[Options]]) -> None:
    add_flags(parser, *groups, only=declared(groups).keys() - set(studies.UNUSED))


def _add_models(parser: argparse.ArgumentParser, job: Callable[[Keywords], None], required: bool = True) -> None:
    meaning = "A Hub id, ID@REVISION or a folder. A stance recipe that is fitted also joins several."
    meaning += " With --base-url, a served model, by default the only one."
    parser.add_argument("--model", nargs="+", action="extend", required=required, metavar="M", help=meaning)
    parser.set_defaults(execute=job)


def _run(keywords: Keywords) -> None:
    if api.SummaryOptions.pick(keywords).dry_run:
        print_costs(list(map(asdict, Plan(keywords).costs(keywords["model"]))))
        return
    folder, upload = api.run_folder_for("run", keywords["model"], keywords), Upload.pick(keywords)
    upload.check()
    verbose = api.SummaryOptions.pick(keywords).verbose
    try:
        print(summary(api.collect(Plan(keywords).sweep(keywords["model"]), folder), verbose))
    except SweepError as error:
        if error.results:
            print(summary(error.results, verbose))
        raise
    print(f"Saved in {folder.path}")
    for line in upload.push(folder.path):
        print(line)


def summary(results: Sequence[Result], verbose: bool = False) -> str:
    """Write each result's main figures, then each test set with its warnings. `verbose` adds the rest."""
    labels = system_labels(results)
    lines = [line for result, label in zip(results, labels, strict=True) for line in _lines(result, label)]
    by_data: dict[object, list[tuple[Result, str]]] = {}
    for result, label in zip(results, labels, strict=True):
        by_data.setdefault((result.task, result.rows), []).append((result, label))
    gap = "\n\n" if verbose else "\n"
    about = gap.join(part for labelled in by_data.values() for part in _about(labelled, verbose))
    overall = [
        [ALL, run.label, run.method, name, run.suite.scores.get(name, "none"), run.suite.verdict]
        for run in suite_runs(results)
        for name in [run.suite.headline]
    ]
    table = format_table(_HEADER, [*lines, *overall])
    return f"\n{about}\n\n{table}\n" if overall else f"\n{table}\n\n{about}\n"


def _lines(result: Result, label: str) -> Iterator[list[object]]:
    metrics = task_of(result).metrics
    for metric in metrics.summarised(result):
        figure = [metrics.full_name(metric), result.metrics[metric], verdict(result, metrics, metric)]
        yield [result.task, label, method_of(result), *figure]


def _about(labelled: Sequence[tuple[Result, str]], verbose: bool) -> Iterator[str]:
    results = [result for result, _ in labelled]
    first = results[0]
    origin = ", model-written" if first.config and first.config.model_written else ""
    yield f"{one_line(first.task)}: {first.rows} test rows{origin}; 95% intervals over {first.interval_unit}s"
    if verbose:
        yield from task_of(first).view.summary(results)
    yield from (_condition_table(result, label, verbose) for result, label in labelled if result.conditions)
    notes = []
    for warning in dict.fromkeys(warning for result in results for warning in result.warnings):
        whose = [label for result, label in labelled if warning in result.warnings]
        head = "Note" if len(whose) == len(results) else f"Note on {'; '.join(whose)}"
        notes.append(fill(one_line(f"{head}: {with_flags(warning)}"), 120, subsequent_indent="  "))
    if lines := notes + [result.signature for result in results if verbose]:
        yield "\n".join(lines)


def _condition_table(result: Result, label: str, verbose: bool) -> str:
    """Tabulate the conditions of `by=`, with the headline and the next two main metrics, or with all."""
    metrics = task_of(result).metrics
    present = metrics.in_order(name for one in result.conditions for name in one.metrics)
    main = [name for name in present if metrics[name].on_card or name == result.headline]
    names = present if verbose else sorted(main, key=lambda name: name != result.headline)[:3]
    lines = [[one.name, one.rows, *(one.metrics.get(name, "-") for name in names)] for one in result.conditions]
    return f"\n{format_table([label, 'rows', *map(metrics.full_name, names)], lines)}\n"


def _analyse(keywords: Keywords) -> None:
    folder = api.run_folder_for("analyse", keywords["model"], keywords)
    results = api.collect(studies.analysis_sweep(keywords["model"], keywords), folder)
    for title, grid in studies.Analysis(results.outcomes).grids():
        print(f"\n{title}\n\n{format_table(*grid)}")
    print(f"\nSaved in {folder.path}")


def _search(keywords: Keywords) -> None:
    folder, recipe = keywords["output"], studies.SearchOptions.pick(keywords).studied
    state = studies.tune(keywords["model"], keywords, folder)
    lines = []
    for classifier, trials in state.trials.items():
        best = state.best(classifier)
        parameters = ", ".join(f"{name}={value:.3g}" for name, value in best.parameters.items())
        lines.append([classifier, len(trials), f"{best.macro_f1:.4f}", parameters])
    print(format_table(["classifier", "trials", f"macro-F1 ({state.selection})", "best parameters"], lines))
    if "lightgbm" in state.trials:
        print(f"\nTo score test with LightGBM's, give `run` --recipe {recipe} --params {folder}.")
