"""The options of every command that runs a model."""

import argparse
from typing import Any


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running the model")
    group.add_argument(
        "--method",
        metavar="METHOD",
        help="mask for masked models; sentence or next for causal ones; infill for T5 (default: the first that fits)",
    )
    group.add_argument(
        "--dtype",
        choices=("auto", "float32", "bfloat16", "float16", "int8"),
        help="auto takes bfloat16 where the hardware is fast at it, and never int8 "
        "(default: auto for the recipe best, else float32)",
    )
    group.add_argument("--device", default="auto", help="cpu, cuda, cuda:N or mps (default: a GPU if there is one)")
    group.add_argument("--device-map", metavar="MAP", help="auto spreads a large model over the GPUs, memory and disk")
    group.add_argument("--threads", type=positive, metavar="N", help="for each process (default: all cores, shared)")
    group.add_argument("--no-cache", action="store_true", help="neither read nor write the score cache")
    group.add_argument("--trust-remote-code", action="store_true", help="let the model run its own code")


def scorer_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keyword arguments for `from_pretrained`. There is a dtype, method or device map only if one was given."""
    from connectives.harness.scoring.cores import share_of_cores

    return {
        **{name: value for name in ("method", "dtype", "device_map") if (value := getattr(args, name))},
        "device": args.device,
        "threads": args.threads or share_of_cores(),
        "cache": not args.no_cache,
        "trust_remote_code": args.trust_remote_code,
    }
