"""`connectives score`: log-probabilities of connectives, for one sentence or a file."""

import argparse
import logging
import math
from collections.abc import Sequence
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.masking import MASK
from connectives.harness.cli.connective_options import add_case_option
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
    parser.add_argument(
        "sentence", nargs="?", help=f"a text with one {MASK} or ___, such as 'It rained, {MASK} we left.'"
    )
    parser.add_argument(
        "--data",
        metavar="FILE",
        help="a file or Hub dataset with the column masked; or claim and premise; or arg1 and arg2, with any context",
    )
    parser.add_argument(
        "--model",
        default="FacebookAI/xlm-roberta-base",
        help="a masked, causal or T5-like model (default: %(default)s)",
    )
    parser.add_argument(
        "--connectives",
        nargs="+",
        metavar="WORD",
        help="such as: so but 'as a result' (default: a causal, a concessive, a temporal and an expanding one, "
        "in English or, for Arabic script, in Egyptian Arabic)",
    )
    parser.add_argument("--premise-first", action="store_true", help=f"score 'Premise {MASK} claim', not the reverse")
    parser.add_argument(
        "--long", action="store_true", help="a row for each item and connective, with surprisal, probability and rank"
    )
    add_case_option(parser)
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
        table, parts = read_masked(args.data, read_options(args), args.premise_first, args.keep_case)
    connectives = listed(args.connectives) if args.connectives else _usual(table, parts)

    from connectives.harness.results.long_form import long_form
    from connectives.harness.scoring.scorer import Scorer

    scorer = Scorer.from_pretrained(args.model, **{"dtype": "float32", **scorer_options(args)})
    typed = table is None or len(table.layout) == 1  # the spaces around the mask are then the user's
    texts = list(map(MASK.join, parts)) if typed else parts
    tokens = scorer.token_counts(texts, connectives)
    if scorer.favours_short and len(unequal := tokens[tokens.max(axis=1) > tokens.min(axis=1)]):
        log.warning(
            "The connectives differ in their number of tokens (%s), and every further token lowers a score. "
            "Compare a connective across texts, rather than with a shorter one.",
            ", ".join(f"{connective}: {count}" for connective, count in zip(connectives, unequal[0], strict=True)),
        )
    if whole := scorer.method == "sentence":
        log.info("Each score covers the connective and the text after it. For the connective alone, use --method next.")
    scores = scorer.score(texts, connectives)
    if table is None and not args.long:
        _show_ranking(args, long_form(connectives, scores, tokens), whole)
        return
    added: dict[str, Sequence[Any]] = {}
    if table is None or not typed:
        added["masked"] = [MASK.join(sides) for sides in parts]
    if table is not None and not args.long:
        added |= {f"logp_{word}": column.tolist() for word, column in zip(connectives, scores.T, strict=True)}
        write_output(args, with_columns(table, added))
        return
    # Named beside the user's columns first, so that theirs keep their names.
    added |= long_form(connectives, scores, tokens)
    columns = added if table is None else with_columns(table, added)
    rows = [row for row in range(len(parts)) for _ in connectives]
    write_output(args, {name: _repeated(values, rows) for name, values in columns.items()})


def _repeated(values: Sequence[Any], rows: list[int]) -> Sequence[Any]:
    """A column with a value for each item gets one for each row of the long form."""
    return values if len(values) == len(rows) else [values[row] for row in rows]


def _usual(table: UserTable | None, parts: list[tuple[str, str]]) -> list[str]:
    from connectives.dataset_scripts.languages import LANGUAGES

    language, others = languages([left + right for left, right in parts])
    if table is not None and others:
        raise InputError(
            f"{table.source} mixes Arabic script with another (see {row_list(table, others)}). "
            "Name the connectives with --connectives, or give each language its own file."
        )
    return list(LANGUAGES[language].options.values())


def _show_ranking(args: argparse.Namespace, columns: dict[str, Sequence[Any]], renormalised: bool) -> None:
    """A whole sentence's probability is tiny, and says little until it is `renormalised` over the options."""
    formats = {"connective": "", "log_probability": ".3f", "probability": ".3g", "tokens": "d"}
    formats |= {"renormalised_probability": ".3f"} if renormalised else {}
    columns["probability"] = list(map(math.exp, columns["log_probability"]))
    ranked = sorted(zip(*(columns[name] for name in formats), strict=True), key=lambda row: -row[1])
    if args.output is not None:
        write_output(args, dict(zip(formats, zip(*ranked, strict=True), strict=True)))
    print(format_table(list(formats), [list(map(format, row, formats.values())) for row in ranked]))
