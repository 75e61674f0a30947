"""`connectives predict`: label comments for or against a claim, with a saved classifier or with none."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.cli.connective_options import add_case_option
from connectives.harness.cli.data_options import add_data_options, read_options
from connectives.harness.cli.model_options import add_model_options, scorer_options
from connectives.harness.cli.table_output import add_output_options, check_output_options, write_output
from connectives.harness.tasks.stance.labels import STANCE
from connectives.harness.userdata.unlabelled import with_columns

MODEL = "answerdotai/ModernBERT-large"
REASONS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "classifier", nargs="?", metavar="CLASSIFIER", help="a saved one's folder or Hub id (default: zero-shot)"
    )
    parser.add_argument(
        "--data",
        required=True,
        metavar="FILE",
        help="a file or Hub dataset with the column premise, text or comment, or with only one",
    )
    about = parser.add_mutually_exclusive_group()
    about.add_argument("--claim", metavar="TEXT", help="a statement for all rows (default: the column claim or target)")
    about.add_argument("--target", metavar="TEXT", help="a noun phrase in place of a claim, such as 'nuclear power'")
    parser.add_argument(
        "--model",
        action="append",
        metavar="M",
        help=f"for zero-shot (default: {MODEL}), or where a classifier's model is now; may be repeated",
    )
    parser.add_argument(
        "--explain",
        action="store_true",
        help=f"add the {REASONS} connectives that weighed most, and what each adds to the log-odds of support",
    )
    add_case_option(parser)
    add_output_options(parser)
    add_data_options(parser)
    add_model_options(parser)


def execute(args: argparse.Namespace) -> None:
    from connectives.harness.tasks.stance.unlabelled import read_comments

    check_output_options(args)
    if args.classifier and args.keep_case:
        raise InputError("A classifier treats capitals as it did in training. Leave out `keep_case=`.")
    table, pairs, labels = read_comments(args.data, read_options(args), args.claim, args.target)

    from connectives.harness.classifier import StanceClassifier

    if args.classifier:
        classifier = StanceClassifier.from_pretrained(args.classifier, model=args.model, **scorer_options(args))
    else:
        classifier = StanceClassifier(
            args.model or MODEL, "zero-shot", keep_case=args.keep_case, **scorer_options(args)
        )
    probabilities, explanations = classifier.decide(pairs, top=REASONS if args.explain else 0)
    predictions = probabilities.argmax(axis=1).tolist()
    added: dict[str, Sequence[Any]] = {"prediction": [STANCE.names[label] for label in predictions]}
    for label in (1, 0, 2) if probabilities.shape[1] > 2 else (1,):
        added[f"p_{STANCE.names[label]}"] = probabilities[:, label].tolist()
    for rank in range(REASONS * args.explain):
        reasons = [row[rank] if rank < len(row) else (None, None) for row in explanations]
        added[f"connective_{rank + 1}"] = [connective for connective, _ in reasons]
        added[f"contribution_{rank + 1}"] = [contribution for _, contribution in reasons]
    write_output(args, with_columns(table, added))
    if labels:
        from connectives.harness.tasks.stance.metrics import agreement

        # Without a file, the table has standard output to itself.
        print(
            agreement(list(labels.values()), [predictions[row] for row in labels], probabilities.shape[1]),
            file=sys.stdout if args.output else sys.stderr,
        )
