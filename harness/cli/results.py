"""The commands that load no model: `compare` and `report` for finished runs, and `build` and `push` for the Hub."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from connectives.errors import InputError
from ..common_options import SeedOption
from ..display.text import format_table
from ..hub.publishing import Upload, Visibility
from ..options import TokenOption, declared
from .flags import Keywords, add_flags, with_flags

if TYPE_CHECKING:
    from ..hub.repo import DryRun

_REPO = "OWNER/NAME, or NAME under your own account."
_NAMESPACE = "Your user name, or an organisation."


def _path(text: str) -> Path:
    return Path(text).expanduser()


def compare_command(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=_path, metavar="DIR", help="A finished run.")
    parser.add_argument("other", type=_path, metavar="DIR", nargs="?", help="Another run. By default the same one.")
    for side in ("first", "second"):
        meaning = f"On the {side} side, take only names with TEXT, or a baseline such as majority."
        parser.add_argument(f"--{side}", default="", metavar="TEXT", help=meaning)
    parser.add_argument("--metric", help="By default the results' headline. overall or overall_en for --task all.")
    add_flags(parser, SeedOption)
    parser.set_defaults(execute=_compare)


def _compare(keywords: Keywords) -> None:
    from ..review import paired_tests

    folder, other, first, second, metric = (keywords[name] for name in ("folder", "other", "first", "second", "metric"))
    lines = [
        [
            *(one.first, one.second, one.metric, f"{one.first_value:.4f}", f"{one.second_value:.4f}"),
            *(f"{one.difference:+.4f} [{one.low:+.4f}, {one.high:+.4f}]", f"{one.p:.4f}", one.resampled),
        ]
        for one in paired_tests(folder, other, first, second, metric, SeedOption.pick(keywords).seed)
    ]
    print(format_table(["first", "second", "metric", "first", "second", "difference", "p", "resampled"], lines))
    if any(line[-1] == "row" for line in lines):
        print("\nWhere rows are resampled, p speaks of further rows on the same topics, and not of other topics.")
    if len(lines) > 1:
        print(f"\nThe {len(lines)} p-values are two-sided, and not corrected for multiple comparisons.")


def report_command(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", type=_path, metavar="DIR", help="A run's folder, its results.json, or a folder of runs.")
    add(
        "--output",
        type=_path,
        metavar="DIR",
        help="The report's folder. By default DIR/report, or ./report for several.",
    )
    add("--quote", action="store_true", help="Show the worst errors also of your own data and of restricted corpora.")
    parser.set_defaults(execute=_report)


def _report(keywords: Keywords) -> None:
    from ..review import report

    page = report(keywords["runs"], output=keywords["output"], quote=keywords["quote"])
    print(f"Wrote {page}, with its figures and tables beside it.")


def build_command(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("configs", nargs="*", metavar="CONFIG", help="Such as arz, ibmcs or gum. By default all that can be built.")
    add(
        "--source",
        type=_path,
        metavar="PATH",
        help="A local copy of a corpus (file, folder or zip), or a folder of several.",
    )
    add(
        "--output", type=_path, default=Path("data"), metavar="DIR", help="Where the dataset folders go. Default: data."
    )
    add("--push-to-hub", metavar="NAMESPACE", help="Publish the folders under this user or organisation.")
    add_flags(parser, Visibility)
    parser.set_defaults(execute=_build)


def _build(keywords: Keywords) -> None:
    namespace, visibility = keywords["push_to_hub"], Visibility.pick(keywords)
    public, token = visibility.public, visibility.token
    if public and namespace is None:
        raise InputError("--public applies to an upload. Add --push-to-hub NAMESPACE, or leave it out.")

    from connectives.dataset_scripts.build import build
    from ..hub.repo import check_token
    from ..hub.uploads import push_datasets

    if namespace is not None:
        check_token(namespace, token)
    report = build(keywords["configs"], keywords["output"], keywords["source"], token)
    for folder, configs in report.folders.items():
        print(f"Built {', '.join(configs)} in {folder}")
    for config, reason in report.skipped.items():
        print(f"Skipped {config}: {with_flags(str(reason))}")
    if namespace is not None:
        for url in push_datasets(list(report.folders), namespace, public, keywords["configs"], token):
            print(f"Published {url}")


def remove_command(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repo", metavar="REPO", help=_REPO)
    parser.add_argument("ids", nargs="+", metavar="ID", help="A result's id, as the leaderboard shows it.")
    add_flags(parser, TokenOption)
    parser.set_defaults(execute=_remove)


def _remove(keywords: Keywords) -> None:
    from ..hub.runs import remove_results

    url = remove_results(keywords["repo"], keywords["ids"], TokenOption.pick(keywords).token)
    print(f"Removed {', '.join(keywords['ids'])} from {url}. The repository's history keeps what was removed.")


def push_command(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="what", required=True, metavar="WHAT")

    results = kinds.add_parser("results", help="add a finished run to a results dataset and its leaderboard")
    results.add_argument("folder", type=_path, metavar="DIR", help="The folder that `connectives run` wrote.")
    results.add_argument("push_to_hub", metavar="REPO", help=_REPO)
    add_flags(results, Upload, only=declared([Upload]).keys() - {"push_to_hub"})

    classifier = kinds.add_parser("classifier", help="publish a saved stance classifier, with a model card")
    classifier.add_argument("folder", type=_path, metavar="DIR", help="The folder with classifier.json.")
    classifier.add_argument("repo", metavar="REPO", help=_REPO)
    classifier.add_argument(
        "--push-words", action="store_true", help="Allow your texts: the words in tfidf, and a codebook's examples."
    )

    datasets = kinds.add_parser("datasets", help="publish folders that `connectives build` wrote")
    datasets.add_argument("folders", type=_path, nargs="+", metavar="DIR", help="Such as data/masked_stance.")
    datasets.add_argument("namespace", metavar="NAMESPACE", help=_NAMESPACE)
    datasets.add_argument("--config", action="append", default=[], metavar="NAME", help="Only this. May be repeated.")

    metric = kinds.add_parser("metric", help="publish the metric as the Space NAMESPACE/connective_score")
    metric.add_argument("namespace", metavar="NAMESPACE", help=_NAMESPACE)

    for kind in (classifier, datasets, metric):
        add_flags(kind, Visibility)
    for kind in kinds.choices.values():
        kind.add_argument("--dry-run", action="store_true", help="Upload nothing, and list the files that would go up.")
    parser.set_defaults(execute=_push)


def _push(keywords: Keywords) -> None:
    from ..hub.repo import DryRun

    dry_run = DryRun() if keywords["dry_run"] else None
    for line in _published(keywords, dry_run):
        if not dry_run:
            print(line)
    if dry_run:
        print(dry_run)


def _published(keywords: Keywords, dry_run: "DryRun | None") -> Iterable[str]:
    """Upload what the command names, and give a line for each address."""
    if keywords["what"] == "results":
        return Upload.pick(keywords).push(keywords["folder"], dry_run)

    from ..hub.uploads import push_classifier, push_datasets, push_metric

    visibility = Visibility.pick(keywords)
    public, token = visibility.public, visibility.token
    if keywords["what"] == "datasets":
        urls = push_datasets(keywords["folders"], keywords["namespace"], public, keywords["config"], token, dry_run)
    elif keywords["what"] == "classifier":
        urls = [push_classifier(keywords["folder"], keywords["repo"], public, token, keywords["push_words"], dry_run)]
    else:
        urls = [push_metric(keywords["namespace"], public, token, dry_run)]
    return [f"Published {url} ({'public' if public else 'private'})" for url in urls]
