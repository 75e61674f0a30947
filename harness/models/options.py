"""The options that say where and how a model runs."""

import os
import re
from dataclasses import dataclass
from typing import Any

from connectives.errors import InputError
from ..options import TokenOption, option

DTYPES = ("auto", "float32", "bfloat16", "float16", "int8")
_BASE_URL = re.compile(r"https?://([^\s/?#\[\]]*@)?([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?(/[^\s?#@]*)?", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class LocalOptions(TokenOption):
    """How a model on this machine is run."""

    title = "running the model"

    method: str | None = option(
        None,
        "mask for masked models, sentence or next for causal ones, infill for T5, ask for any that follows "
        "instructions. By default the first that fits, and ask for a server.",
    )
    dtype: str | None = option(
        None,
        f"One of {', '.join(DTYPES)}. auto takes bfloat16 where the hardware is fast at it. "
        "The default is auto for the recipes best, zero-shot and ensemble, and else float32.",
    )
    device: Any = option("auto", "cpu, cuda, cuda:N or mps. auto takes a GPU if there is one.")
    device_map: str | None = option(None, "auto spreads a large model over the GPUs, memory and disk.", metavar="MAP")
    threads: int | None = option(
        None, "Threads for each process. Commands take OMP_NUM_THREADS, or else share out all cores.", least=1
    )
    cache: bool = option(True, "Read and write the score cache.")
    trust_remote_code: bool = option(False, "Let the model run its own code.")


@dataclass(frozen=True, kw_only=True)
class ModelOptions(LocalOptions):
    """How a model that is given by name is run. A model that is given as an object keeps its own settings."""

    base_url: str | None = option(
        None,
        "The address of an OpenAI-compatible server that has the model. Its key is CONNECTIVES_API_KEY.",
        metavar="URL",
    )
    concurrency: int = option(32, "The most requests that the server gets at a time.", least=1)
    timeout: int = option(300, "The seconds to wait for a server's reply before trying again.", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.base_url is not None and not _BASE_URL.fullmatch(str(self.base_url)):  # never shown: it may hold a key
            raise InputError(
                "`base_url=` is no address such as http://localhost:8000/v1. Put a key in CONNECTIVES_API_KEY, "
                "and percent-encode a password."
            )


def without_login(text: str) -> str:
    """Take the user and the password out of any address in a text."""
    return re.sub(r"(?<=://)[^\s/]*@", "", text)


def share_of_cores() -> int:
    """Count the threads that a command's process uses: the user's OMP_NUM_THREADS, or else its share of the cores."""
    import joblib

    processes, given = int(os.environ.get("LOCAL_WORLD_SIZE", "1")), os.environ.get("OMP_NUM_THREADS", "")
    # Where the user set none, accelerate sets 1, and so does torchrun for several processes. That would idle cores.
    is_launchers = given == "1" and ("ACCELERATE_DYNAMO_BACKEND" in os.environ or processes > 1)
    if not is_launchers and (own := re.match(r" *([1-9]\d*)", given)):
        return int(own[1])
    return max(1, int(joblib.cpu_count()) // processes)
