"""`connectives compare`: a paired bootstrap test between results."""

import argparse
from pathlib import Path

from connectives.harness.cli.task_options import seed
from connectives.harness.display.terminal import format_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a finished run")
    parser.add_argument("other", type=Path, metavar="DIR", nargs="?", help="another run (default: the same one)")
    for side in ("first", "second"):
        parser.add_argument(
            f"--{side}",
            default="",
            metavar="TEXT",
            help=f"on the {side} side, only names with TEXT, or for stance: majority",
        )
    parser.add_argument("--metric", help="default: the results' headline metric")
    parser.add_argument("--seed", type=seed, default=0, metavar="N", help="default: %(default)s")


def execute(args: argparse.Namespace) -> None:
    from connectives.harness.tasks.comparison import comparable, compare, matching

    lines = []
    for first, second in comparable(
        matching(args.folder, args.first), matching(args.other or args.folder, args.second)
    ):
        one, two = first.result, second.result
        metric, test = compare(first, second, args.metric, args.seed)
        values = [f"{result.metrics[metric].value:.4f}" for result in (one, two)]
        difference = f"{test.value:+.4f} [{test.low:+.4f}, {test.high:+.4f}]"
        names = [
            side.name if first.folder == second.folder else f"{side.folder}: {side.name}" for side in (first, second)
        ]
        lines.append([*names, metric, *values, difference, f"{test.p_value:.4f}", one.interval_unit])
    print(format_table(["first", "second", "metric", "first", "second", "difference", "p", "resampled"], lines))
    if any(line[-1] == "row" for line in lines):
        print("\nWith few topics, rows are resampled as if they were independent, which makes p too small.")
    if len(lines) > 1:
        print(f"\nThe {len(lines)} p-values are two-sided, and not corrected for multiple comparisons.")
