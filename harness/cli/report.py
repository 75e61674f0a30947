"""`connectives report`: one HTML page, with its figures and tables as files, from finished runs."""

import argparse
import os
from pathlib import Path

from connectives.dataset_scripts.errors import InputError
from connectives.harness.results.reports import MANIFEST
from connectives.harness.results.store import RESULTS_FILE, run_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs",
        nargs="+",
        type=Path,
        metavar="DIR",
        help="a run's folder, its results.json, or a folder with runs in it",
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help="the folder for report.html, figures/ and tables/ (default: DIR/report for one DIR, else ./report)",
    )


def execute(args: argparse.Namespace) -> None:
    output = args.output or (run_folder(args.runs[0]) if len(args.runs) == 1 else Path()) / "report"
    if output.suffix.lower() in (".html", ".htm"):
        raise InputError(f"--output names a folder, not the page. Try --output {output.with_suffix('')}.")
    runs = [run for path in args.runs for run in _runs_in(path)]
    if not runs:
        raise InputError(f"{args.runs[0]} holds a report, not a run. Name the folder that `connectives run` wrote.")

    from connectives.harness.report.page import write_report

    print(f"Wrote {write_report(runs, output)}, with its figures and tables beside it.")


def _runs_in(path: Path) -> list[Path]:
    if (path / RESULTS_FILE).is_file():
        return [path]
    inside = []
    for folder, subfolders, files in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        linked = [Path(folder, name) for name in subfolders if Path(folder, name).is_symlink()]
        inside += [Path(folder)] * (RESULTS_FILE in files) + [one for one in linked if (one / RESULTS_FILE).is_file()]
    # `results/*` also names an earlier report.
    return inside or ([] if (path / MANIFEST).is_file() else [path])
