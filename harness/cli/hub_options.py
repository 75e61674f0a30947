"""The options that publish a run, shared by `connectives run` and `connectives push results`."""

import argparse
from pathlib import Path

from connectives.harness.hub.publishing import Upload

SWITCHES = {
    "--public": "publish openly (default: private)",
    "--push-rows": "also upload the test rows, with their text, scores and predictions (never argmin's)",
    "--model-card-pr": "also propose the results for each Hub model's card, in a pull request that its readers see",
}


def add_hub_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("publishing on the Hub")
    group.add_argument("--push-to-hub", metavar="REPO", help="add the results to this dataset, as OWNER/NAME")
    for switch, meaning in SWITCHES.items():
        group.add_argument(switch, action="store_true", help=meaning)


def _upload(args: argparse.Namespace) -> Upload:
    return Upload(args.push_to_hub, args.public, args.push_rows, args.model_card_pr)


def check_hub_options(args: argparse.Namespace) -> None:
    _upload(args).check()


def push_finished_run(folder: Path, args: argparse.Namespace) -> None:
    for line in _upload(args).push(folder):
        print(line)
