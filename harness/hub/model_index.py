"""Propose results for the scored model's own card, as `model-index` metadata in a pull request."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.repocard import REGEX_YAML_BLOCK

from connectives.cards import render
from connectives.errors import InputError
from ..display.verdict import USUAL_METHOD, is_baseline, method_of
from ..results.result import Result
from ..tasks.registry import task_of
from .entries import HubResult, is_built_in
from .repo import CARD, Account, Repo, Snapshot, dump_yaml, is_hub_id, split_card
from .retrying import retry

TITLE = "Add evaluation results from connectives"
KEY = "model-index"

# The key's line, and the indented lines or list items below it.
_SECTION = re.compile(rf"^{KEY}:[^\r\n]*(?:[\r\n]+[ -][^\r\n]*)*", re.MULTILINE)

log = logging.getLogger(__name__)


def propose_results(repo: Repo, entries: Sequence[HubResult]) -> Iterator[str]:
    """Open or extend one pull request for each Hub model that has results of its own, and yield their URLs."""
    by_model: dict[str, list[Result]] = {}
    for result in filter(_is_proposed, (entry.result for entry in entries)):
        by_model.setdefault(result.models[0], []).append(result)
    if not by_model:
        log.warning("No pull request was opened: no result is of a single Hub model on built-in data.")
    # A private dataset's name stays out of other people's cards.
    source_url = repo.url if repo.public else None
    names = {result.config.dataset for results in by_model.values() for result in results if result.config}
    datasets = {name: retry(name, partial(_dataset_id, repo, name)) for name in sorted(names)}
    # One model that takes no pull requests should not keep the others from getting theirs.
    errors = []
    for model, results in by_model.items():
        additions = [_index_entry(result, datasets, source_url) for result in results]
        text = render(
            "pull_request.md.jinja", results=results, task_of=task_of, method_of=method_of, source_url=source_url
        )
        try:
            url = retry(model, partial(_propose, repo.account, model, additions, text))
        except InputError as error:
            errors.append(f"No pull request for {model}. {error}")
            continue
        if url is not None:
            yield url
    if errors:
        raise InputError("\n".join(errors))


def _is_proposed(result: Result) -> bool:
    """Others see a pull request, so it has nothing that was tested or trained on the user's data."""
    return is_built_in(result) and len(result.models) == 1 and is_hub_id(result.models[0]) and not is_baseline(result)


def _dataset_id(repo: Repo, name: str) -> str:
    """A public copy beside the results or under the user's name, or else the place where one is expected."""
    owner, user = repo.id.partition("/")[0], repo.account.name
    for candidate in dict.fromkeys((f"{owner}/{name}", f"{user}/{name}")):
        with suppress(RepositoryNotFoundError):
            if not repo.account.api.dataset_info(candidate).private:
                return candidate
    owner = owner if repo.public else user
    log.warning(
        "The pull request names the dataset %s/%s, which is not public yet. "
        "Publish it with `connectives build --public --push-to-hub %s`.",
        *(owner, name, owner),
    )
    return f"{owner}/{name}"


def _propose(account: Account, model: str, additions: Sequence[dict[str, Any]], description: str) -> str | None:
    api = account.api
    requests = api.get_repo_discussions(
        model, author=account.name, discussion_type="pull_request", discussion_status="open"
    )
    ours = next((request for request in requests if request.title == TITLE), None)
    revision = ours.git_reference if ours else None
    snapshot = Snapshot.take(api, model, "model", revision)
    card = snapshot.card()
    updated = add_to_card(card, model, additions)
    if updated == card:
        log.info("The card of %s, or your open request, has these results already.", model)
        return ours.url if ours else None
    files = {CARD: updated.encode()}
    url = account.commit(snapshot, files, TITLE, description, revision=revision, create_pr=ours is None)
    return ours.url if ours else url


def _index_entry(result: Result, datasets: Mapping[str, str], source_url: str | None) -> dict[str, Any]:
    corpus = result.config
    assert corpus is not None
    conditions = [corpus.summary, result.recipe and f"recipe {result.recipe}", result.variant]
    task, method = dict(task_of(result).view.hub_task), method_of(result)
    if method != USUAL_METHOD:
        conditions.append(f"method {method}")
        if task["type"] == "fill-mask":
            task["type"] = "text-generation"
    return {
        "task": task,
        "dataset": {
            "type": datasets[corpus.dataset],
            "name": f"{corpus.name} ({'; '.join(filter(None, conditions))})",
            "config": corpus.name,
            "split": "test",
            "args": {"rows": result.rows, "signature": result.signature},
        },
        "metrics": [
            {
                "type": name,
                "name": task_of(result).metrics[name].name,
                "value": round(estimate.value, 4),
                "args": {"low": round(estimate.low, 4), "high": round(estimate.high, 4)},
            }
            for name, estimate in result.shown.items()
        ],
        **({"source": {"name": "connectives", "url": source_url}} if source_url else {}),
    }


def add_to_card(card: str, model: str, additions: Sequence[dict[str, Any]]) -> str:
    """The card with those results that it lacks.

    `metadata_update` is not used: it drops the fields that it does not know, and reformats all the metadata.
    """
    metadata, text = split_card(card)
    index = metadata.get(KEY) or [{"name": model.rpartition("/")[2]}]
    try:
        results = list(index[0].get("results") or [])
        known = [_measurement(result) for result in results]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The {KEY} of its card is not a list of models and their results.") from error
    if not (new := [result for result in additions if _measurement(result) not in known]):
        return card
    metadata[KEY] = [index[0] | {"results": results + new}, *index[1:]]
    newline = "\r\n" if "\r\n" in card else "\n"
    if block := REGEX_YAML_BLOCK.search(card):
        section = dump_yaml({KEY: metadata[KEY]}).replace("\n", newline)
        edited, count = _SECTION.subn(lambda _: section, block[2], count=1)
        spliced = block[1] + (edited if count else block[2] + newline + section) + card[block.end(2) :]
        if _has_metadata(spliced, metadata):
            return spliced
    return f"---\n{dump_yaml(metadata)}\n---\n".replace("\n", newline) + text


def _measurement(result: dict[str, Any]) -> dict[str, Any]:
    """The signature says what was measured, whoever's copy of the dataset is named."""
    dataset = dict(result.get("dataset") or {})
    return dataset | {"type": str(dataset.get("type")).rpartition("/")[2]}


def _has_metadata(card: str, metadata: dict[str, Any]) -> bool:
    """False where the card's YAML is in a style that an edit of its lines does not fit."""
    try:
        return split_card(card)[0] == metadata
    except InputError:
        return False
