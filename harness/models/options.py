"""The options that say where and how a model runs."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from connectives.errors import InputError
from connectives.files import digest
from ..options import TokenOption, one_or_more, option

DTYPES = ("auto", "float32", "bfloat16", "float16", "int8")
_FIXED_FIELDS = ("model", "messages", "prompt", "stream")
_PLAIN_VALUE, _PRIVATE_FIELD = re.compile(r"[a-z]{1,10}|[-\d.e]{1,12}"), re.compile("key|secret|password|user|token$")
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
        "The default is auto for the recipes best, zero-shot, ensemble, fast and tuned, and else float32.",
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
    request: Mapping[str, Any] | str | Sequence[str] | None = option(
        None,
        'A field to add to each request, as in `request={"reasoning_effort": "low"}`. A value may be JSON, and null '
        "takes a field out.",
        metavar="KEY=VALUE",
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
        if self.request_fields and not self.base_url:
            raise InputError("`request=` is for a server. Give `base_url=`, or leave it out.")

    @property
    def request_fields(self) -> dict[str, Any]:
        given = self.request
        fields = dict(given) if isinstance(given, Mapping) else dict(map(_field, one_or_more(given)))
        if fixed := [name for name in _FIXED_FIELDS if name in fields]:
            raise InputError(f"`request=` cannot set the field {fixed[0]}. Leave it out.")
        try:
            return dict(json.loads(json.dumps(fields, allow_nan=False)))
        except (TypeError, ValueError) as error:
            raise InputError(f"`request=` takes only what JSON can hold. {error}.") from None


def _field(pair: Any) -> tuple[str, Any]:
    name, equals, value = map(str.strip, str(pair).partition("="))
    if not (name and equals and value):
        raise InputError("`request=` takes KEY=VALUE, as in reasoning_effort=low.")
    try:
        return name, json.loads(value.lower() if value in ("True", "False") else value)
    except ValueError:
        if value.startswith(("{", "[")):
            raise InputError(
                f"The value of {name} in `request=` is not JSON. Put its texts in double quotes."
            ) from None
        return name, value


def shown_fields(fields: Mapping[str, Any]) -> str:
    """Write a request's fields for a signature. That may be published, so all but numbers and short words is hashed.

    >>> shown_fields({"top_p": 0.9, "reasoning_effort": "low", "user": "ann@example.org"})
    'reasoning_effort=low,top_p=0.9,user=#e72d1c'
    """
    texts = {name: json.dumps(fields[name]).strip('"') for name in sorted(fields)}
    return ",".join(
        f"{name}={text if _PLAIN_VALUE.fullmatch(text) and not _PRIVATE_FIELD.search(name) else '#' + digest(text)[:6]}"
        for name, text in texts.items()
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
