"""`connectives compare`: a paired bootstrap test between results."""

import argparse
from itertools import product
from pathlib import Path

from connectives.dataset_scripts.errors import InputError
from connectives.harness.cli.task_options import seed
from connectives.harness.cli.terminal import format_table
from connectives.harness.results.result import Result
from connectives.harness.results.store import load_results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a finished run")
    parser.add_argument("other", type=Path, metavar="DIR", nargs="?", help="another run (default: the same one)")
    for side in ("first", "second"):
        parser.add_argument(f"--{side}", default="", metavar="TEXT", help=f"on the {side} side, only names with TEXT")
    parser.add_argument("--metric", help="default: the results' headline metric")
    parser.add_argument("--seed", type=seed, default=0, metavar="N", help="default: %(default)s")


def execute(args: argparse.Namespace) -> None:
    from connectives.harness.results.comparison import Side, compare

    other = args.other or args.folder
    firsts, seconds = _matching(args.folder, args.first), _matching(other, args.second)
    lines, done = [], set()
    for one, two in product(firsts, seconds):
        pair = frozenset([(args.folder, one.signature), (other, two.signature)])
        if _data(one) != _data(two) or len(pair) == 1 or pair in done:
            continue
        done.add(pair)
        metric, test = compare(Side(args.folder, one), Side(other, two), args.metric, args.seed)
        values = [f"{result.metrics[metric].value:.4f}" for result in (one, two)]
        difference = f"{test.value:+.4f} [{test.low:+.4f}, {test.high:+.4f}]"
        lines.append([one.name, two.name, metric, *values, difference, f"{test.p_value:.4f}", one.interval_unit])
    if not lines:
        names = ", ".join(dict.fromkeys(result.name for result in firsts + seconds))
        raise InputError(
            f"No two of these results are on the same data: {names}. Name two runs of one task, with one --seed."
        )
    print(format_table(["first", "second", "metric", "first", "second", "difference", "p", "resampled"], lines))
    if any(line[-1] == "row" for line in lines):
        print("\nWith few topics, rows are resampled as if they were independent, which makes p too small.")
    if len(lines) > 1:
        print(f"\nThe {len(lines)} p-values are two-sided, and not corrected for multiple comparisons.")


def _matching(folder: Path, text: str) -> list[Result]:
    results = [result for result in load_results(folder) if result.rows_file]
    if not (
        matching := [result for result in results if text.lower() in result.name.lower() or [text] == result.models]
    ):
        raise InputError(f"No result in {folder} has {text!r} in its name: {', '.join(one.name for one in results)}.")
    return matching


def _data(result: Result) -> str:
    """The hash of the content, whatever the file was called."""
    return str(result.provenance["data"]).rpartition("@")[2]
