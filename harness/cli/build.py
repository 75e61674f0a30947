"""`connectives build`: write the datasets as Hub-ready folders, and publish them on request."""

import argparse
from pathlib import Path

from connectives.dataset_scripts.configs import CONFIGS
from connectives.dataset_scripts.errors import InputError
from connectives.harness.cli.flags import with_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "configs", nargs="*", metavar="CONFIG", help=f"any of {', '.join(CONFIGS)} (default: all that can be built)"
    )
    parser.add_argument(
        "--source",
        type=Path,
        metavar="PATH",
        help="a local copy of a corpus (file, folder or zip), or a folder of several "
        "(default: CONNECTIVES_CORPORA, else download)",
    )
    parser.add_argument(
        "--output", type=Path, default=Path("data"), metavar="DIR", help="where the dataset folders go (default: data)"
    )
    parser.add_argument(
        "--push-to-hub", metavar="NAMESPACE", help="publish the folders under this user or organisation"
    )
    parser.add_argument("--public", action="store_true", help="publish openly, without argmin (default: private)")


def execute(args: argparse.Namespace) -> None:
    if args.public and args.push_to_hub is None:
        raise InputError("--public applies to an upload. Add --push-to-hub NAMESPACE, or leave it out.")
    if args.push_to_hub is not None:
        from connectives.harness.hub.access import check_token

        check_token(args.push_to_hub)

    from connectives.dataset_scripts.build import build

    report = build(args.configs, args.output, args.source)
    for folder, configs in report.folders.items():
        print(f"Built {', '.join(configs)} in {folder}")
    for config, reason in report.skipped.items():
        print(f"Skipped {config}: {with_flags(str(reason))}")

    if args.push_to_hub is not None:
        from connectives.harness.hub.corpora import push_datasets

        for url in push_datasets(list(report.folders), args.push_to_hub, args.public, args.configs):
            print(f"Published {url}")
