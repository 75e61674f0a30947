"""`connectives score`: log-probabilities of connectives, for one sentence or a file."""

import argparse
import logging
import math
from collections.abc import Sequence
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.masking import MASK
from connectives.harness.cli.data_options import add_data_options, read_options
from connectives.harness.cli.model_options import add_model_options, scorer_options
from connectives.harness.cli.table_output import add_output_options, check_output_options, write_output
from connectives.harness.display.terminal import format_table
from connectives.harness.tasks.options import listed
from connectives.harness.userdata.cells import as_text
from connectives.harness.userdata.clauses import languages, row_list
from connectives.harness.userdata.reading import UserTable
from connectives.harness.userdata.unlabelled import around_mask, read_masked, with_columns

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sentence", nargs="?", help=f"a text with one {MASK}, such as 'It rained, {MASK} we left.'")
    parser.add_argument(
        "--data",
        metavar="FILE",
        help="a file or Hub dataset with the column masked; or claim and premise; or context, arg1 and arg2",
    )
    parser.add_argument(
        "--model", default="FacebookAI/xlm-roberta-base", help="a masked language model (default: %(default)s)"
    )
    parser.add_argument(
        "--connectives",
        nargs="+",
        metavar="WORD",
        help="such as: so but 'as a result' (default: a causal, a concessive, a temporal and an expanding one, "
        "in English or, for Arabic script, in Egyptian Arabic)",
    )
    parser.add_argument("--premise-first", action="store_true", help=f"score 'Premise {MASK} claim', not the reverse")
    add_output_options(parser)
    add_data_options(parser)
    add_model_options(parser)


def execute(args: argparse.Namespace) -> None:
    if (args.sentence is None) == (args.data is None):
        raise InputError(f"Give either a sentence with {MASK}, in quotes and before --connectives, or --data FILE.")
    check_output_options(args)
    table = None
    if args.data is None:
        parts = [around_mask(as_text(args.sentence))]
    else:
        table, parts = read_masked(args.data, read_options(args), args.premise_first)
    connectives = listed(args.connectives) if args.connectives else _usual(table, parts)

    from connectives.harness.scoring.scorer import Scorer

    scorer = Scorer.from_pretrained(args.model, **{"dtype": "float32", **scorer_options(args)})
    tokens = [len(scorer.spell(connective)) for connective in connectives]
    if len(set(tokens)) > 1:
        log.warning(
            "The connectives differ in their number of tokens (%s), and every further token lowers a score. "
            "Compare a connective across texts, rather than with a shorter one.",
            ", ".join(f"{connective}: {count}" for connective, count in zip(connectives, tokens, strict=True)),
        )
    typed = table is None or len(table.layout) == 1  # the spaces around the mask are then the user's
    scores = scorer.score(map(MASK.join, parts) if typed else parts, connectives)
    if table is None:
        _show_ranking(args, connectives, scores[0].tolist(), tokens)
        return
    added: dict[str, Sequence[Any]] = {}
    if len(table.layout) > 1:
        added["masked"] = [MASK.join(sides) for sides in parts]
    added |= {f"logp_{connective}": column.tolist() for connective, column in zip(connectives, scores.T, strict=True)}
    write_output(args, with_columns(table, added))


def _usual(table: UserTable | None, parts: list[tuple[str, str]]) -> list[str]:
    from connectives.dataset_scripts.languages import LANGUAGES

    language, others = languages([left + right for left, right in parts])
    if table is not None and others:
        raise InputError(
            f"{table.source} mixes Arabic script with another (see {row_list(table, others)}). "
            "Name the connectives with --connectives, or give each language its own file."
        )
    return list(LANGUAGES[language].options.values())


def _show_ranking(args: argparse.Namespace, connectives: list[str], scores: list[float], tokens: list[int]) -> None:
    header = ["connective", "log_probability", "probability", "tokens"]
    ranked = sorted(zip(connectives, scores, map(math.exp, scores), tokens, strict=True), key=lambda row: -row[1])
    if args.output is not None:
        write_output(args, dict(zip(header, zip(*ranked, strict=True), strict=True)))
    rows = [[word, f"{score:.3f}", f"{probability:.3g}", str(count)] for word, score, probability, count in ranked]
    print(format_table(header, rows))
