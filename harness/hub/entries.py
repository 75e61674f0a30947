"""A result as it goes to the Hub: with an id, and without the paths of this machine."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path, PureWindowsPath

from huggingface_hub import HfApi, try_to_load_from_cache

from connectives.dataset_scripts.corpora import CONFIGS
from connectives.files import digest
from ..display.text import reworded
from ..display.verdict import has_model
from ..options import one_or_more
from ..results.result import Result, signature
from .repo import is_hub_id
from .retrying import retry

# No Hub id has a colon, so nothing that starts like this can be taken for one.
LOCAL = "local:"
PATH = re.compile(r"(~|\.\.?|[A-Za-z]:)?[/\\].")
CONTENT_HASH = re.compile("[0-9a-f]{40}")  # a commit on the Hub, or the hash of a folder's weights

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HubResult:
    id: str
    """The same for the same numbers made in the same way, whichever folder they come from."""
    result: Result


def public_entries(api: HfApi, results: Sequence[Result]) -> list[HubResult]:
    models = sorted({model for result in filter(has_model, results) for model in result.pinned_models})
    local = {name: LOCAL + folder_name(name) for name, revision in models if not _is_on_hub(api, name, revision)}
    for name, label in local.items():
        log.info("%s is not a model on the Hub, so it is listed as %s.", name, label)
    return [HubResult(_identify(result), _without_paths(result, local)) for result in results]


def is_built_in(result: Result) -> bool:
    """Whether it was neither tested nor trained on a user's data."""
    return result.config is not None and all(name in CONFIGS for name in trained_on(result))


def trained_on(result: Result) -> list[str]:
    """Name the corpora that its train rows come from, if they are not its own."""
    return [str(corpus).rpartition("@")[0] for corpus in result.provenance.get("train", ())]


def folder_name(path: str) -> str:
    # This class splits at both kinds of slash.
    return PureWindowsPath(path).name or "folder"


def _is_on_hub(api: HfApi, name: str, revision: str) -> bool:
    """A folder such as `models/bert` looks like an id, and may be gone by now. Only a Hub model has this commit."""
    if not is_hub_id(name) or (revision and not CONTENT_HASH.fullmatch(revision)):
        return False
    if isinstance(try_to_load_from_cache(name, "config.json", revision=revision or None), str):
        return True
    # The Hub's own models have an owner, so a bare word that is not in the cache is a folder or from `name=`.
    if "/" not in name or Path(name).is_dir():
        return False
    return retry(name, partial(api.revision_exists, name, revision or "main"))


def _identify(result: Result) -> str:
    metrics = {name: asdict(estimate) for name, estimate in result.metrics.items()}
    made = [result.task, result.user_data, result.models, result.recipe, result.variant, result.signature, metrics]
    return digest([*made, result.suite.run] if result.suite else made)


def _without_paths(result: Result, local: Mapping[str, str]) -> Result:
    local = local if has_model(result) else {}
    paths = {name: label for name, label in local.items() if re.search(r"[/\\]", name)}
    for text in (one for value in (result.task, *result.provenance.values()) for one in one_or_more(value)):
        name = re.sub(r"@\w+$", "", str(text))
        if name not in local and PATH.match(name):
            paths[name] = folder_name(name)
    provenance = reworded(result.provenance, paths)
    if "models" in provenance and has_model(result):
        provenance["models"] = [f"{local.get(name, name)}@{revision}" for name, revision in result.pinned_models]
    details = reworded(result.details, paths)
    for feature, original in zip(details.get("features", []), result.details.get("features", []), strict=True):
        if original.get("model") in local:
            feature["model"] = local[original["model"]]
    return replace(
        result,
        task=reworded(result.task, paths),
        models=[local.get(name, name) for name in result.models],
        variant=reworded(result.variant, paths),
        signature=result.signature if provenance == result.provenance else signature(provenance),
        provenance=provenance,
        warnings=reworded(result.warnings, paths),
        details=details,
        rows_file=None,
        classifier=None,
    )
