"""`connectives predict`: apply a saved stance classifier to a file of pairs."""

import argparse
from collections.abc import Sequence
from typing import Any

from connectives.harness.cli.data_options import add_data_options, read_options
from connectives.harness.cli.model_options import add_model_options, scorer_options
from connectives.harness.cli.table_output import add_output_options, check_output_options, write_output
from connectives.harness.tasks.stance.labels import STANCE
from connectives.harness.userdata.unlabelled import with_columns

REASONS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("classifier", metavar="CLASSIFIER", help="the folder or Hub id of a saved classifier")
    parser.add_argument(
        "--data", required=True, metavar="FILE", help="a file or Hub dataset with the columns claim and premise"
    )
    parser.add_argument(
        "--explain",
        action="store_true",
        help=f"add the {REASONS} connectives that weighed most, and what each adds to the log-odds of support",
    )
    add_output_options(parser)
    add_data_options(parser)
    add_model_options(parser)


def execute(args: argparse.Namespace) -> None:
    from connectives.harness.tasks.stance.items import read_pairs

    check_output_options(args)
    table, pairs = read_pairs(args.data, read_options(args))

    from connectives.harness.classifier import StanceClassifier

    classifier = StanceClassifier.from_pretrained(args.classifier, **scorer_options(args))
    # Not predict_proba, whose columns are in the order of the labels that the classifier was fitted with.
    support = classifier.support_probability(pairs).tolist()
    added: dict[str, Sequence[Any]] = {
        "prediction": [STANCE.names[probability > 0.5] for probability in support],
        "p_support": support,
    }
    if args.explain:
        explanations = classifier.explain(pairs, top=REASONS)
        for rank in range(REASONS):
            reasons = [row[rank] if rank < len(row) else (None, None) for row in explanations]
            added[f"connective_{rank + 1}"] = [connective for connective, _ in reasons]
            added[f"contribution_{rank + 1}"] = [contribution for _, contribution in reasons]
    write_output(args, with_columns(table, added))
