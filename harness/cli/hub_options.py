"""The options that publish a run, shared by `connectives run` and `connectives push results`."""

import argparse
import shlex
from pathlib import Path

from connectives.dataset_scripts.errors import InputError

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


def check_hub_options(args: argparse.Namespace) -> None:
    """Before the run, refuse an upload that is sure to fail after it."""
    if args.push_to_hub is None:
        if switches := _switches(args):
            raise InputError(f"{switches[0]} applies to an upload. Add --push-to-hub REPO, or leave it out.")
        return
    from connectives.harness.hub.runs import results_repo

    results_repo(args.push_to_hub, args.public)


def push_finished_run(folder: Path, args: argparse.Namespace) -> None:
    """Publish the run in `folder`, if the options ask for it, and print the URLs."""
    if args.push_to_hub is None:
        return
    from connectives.harness.hub.model_index import propose_results
    from connectives.harness.hub.runs import push_results, read_run, results_repo

    results = read_run(folder)
    try:
        repo = results_repo(args.push_to_hub, args.public)
        entries = push_results(repo, folder, results, args.push_rows)
        print(f"Published {repo.url} ({'public' if repo.public else 'private'})")
        if args.model_card_pr:
            # A private dataset's name stays out of other people's cards.
            for url in propose_results(repo.account, entries, repo.url if repo.public else None):
                print(f"Proposed {url}")
    except (InputError, OSError) as error:
        command = shlex.join(
            ["connectives", "push", "results", str(folder.absolute()), args.push_to_hub, *_switches(args)]
        )
        raise InputError(f"{error}\nThe results are kept in {folder}. To try again:\n  {command}") from error


def _switches(args: argparse.Namespace) -> list[str]:
    return [switch for switch in SWITCHES if getattr(args, switch[2:].replace("-", "_"))]
