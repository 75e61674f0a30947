"""`connectives push`: publish a finished run, a saved classifier, built datasets or the metric."""

import argparse
from collections.abc import Callable
from pathlib import Path

from connectives.harness.cli.hub_options import SWITCHES, push_finished_run

REPO_HELP = "OWNER/NAME, or NAME under your own account"
NAMESPACE_HELP = "your user name, or an organisation"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="what", required=True, metavar="WHAT")

    def add_kind(name: str, push: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        kind = kinds.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        for switch in SWITCHES if name == "results" else ["--public"]:
            kind.add_argument(switch, action="store_true", help=SWITCHES[switch])
        kind.set_defaults(push=push)
        return kind

    results = add_kind("results", _results, "add a finished run to a results dataset and its leaderboard")
    results.add_argument("folder", type=_path, metavar="DIR", help="the folder that `connectives run` wrote")
    results.add_argument("push_to_hub", metavar="REPO", help=REPO_HELP)

    classifier = add_kind("classifier", _classifier, "publish a saved stance classifier, with a model card")
    classifier.add_argument("folder", type=_path, metavar="DIR", help="the folder with classifier.json")
    classifier.add_argument("repo", metavar="REPO", help=REPO_HELP)

    datasets = add_kind("datasets", _datasets, "publish folders that `connectives build` wrote")
    datasets.add_argument("folders", type=_path, nargs="+", metavar="DIR", help="such as data/masked_stance")
    datasets.add_argument("namespace", metavar="NAMESPACE", help=NAMESPACE_HELP)
    datasets.add_argument("--config", action="append", default=[], metavar="NAME", help="only this; may be repeated")

    metric = add_kind("metric", _metric, "publish the metric as the Space NAMESPACE/connective_score")
    metric.add_argument("namespace", metavar="NAMESPACE", help=NAMESPACE_HELP)


def execute(args: argparse.Namespace) -> None:
    args.push(args)


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _results(args: argparse.Namespace) -> None:
    push_finished_run(args.folder, args)


def _datasets(args: argparse.Namespace) -> None:
    from connectives.harness.hub.corpora import push_datasets

    for url in push_datasets(args.folders, args.namespace, args.public, args.config):
        _announce(url, args)


def _classifier(args: argparse.Namespace) -> None:
    from connectives.harness.hub.classifier import push_classifier

    _announce(push_classifier(args.folder, args.repo, args.public), args)


def _metric(args: argparse.Namespace) -> None:
    from connectives.harness.hub.metric import push_metric

    _announce(push_metric(args.namespace, args.public), args)


def _announce(url: str, args: argparse.Namespace) -> None:
    print(f"Published {url} ({'public' if args.public else 'private'})")
