"""Publish a saved stance classifier, with a model card."""

import logging
from dataclasses import replace
from pathlib import Path

from connectives.cards.render import render
from connectives.dataset_scripts.errors import InputError
from connectives.harness.hub.access import Account, check_name
from connectives.harness.hub.card_parts import CARD, dump_yaml
from connectives.harness.hub.entries import LOCAL, folder_name
from connectives.harness.hub.repo import Repo
from connectives.harness.results.outcome import CLASSIFIER_FILE as FILE
from connectives.harness.tasks.stance.saved import Fitted

log = logging.getLogger(__name__)


def push_classifier(folder: Path, repo_id: str, public: bool = False, token: str | None = None) -> str:
    """Upload the classifier in `folder` and return its URL. It replaces an earlier one, which stays in the history."""
    check_name(repo_id)
    file = folder if folder.is_file() else folder / FILE
    if not file.is_file():
        raise InputError(
            f"There is no {file}. Name the folder that `save_pretrained` wrote, or one in a run's classifiers/."
        )
    fitted = Fitted.load(file)
    repo = Repo.named(Account.sign_in(token), repo_id, "model", public, FILE)
    content = file.read_bytes()
    if local := [model.name for model in fitted.models if model.local]:
        log.warning(
            "The classifier needs the local model %s, which is not uploaded. To load it, give a copy as `model=`.",
            " and ".join(local),
        )
        models = [replace(one, name=_pathless(one.name)) if one.local else one for one in fitted.models]
        fitted = replace(fitted, models=models)
        content = fitted.content()
    files = {FILE: content, CARD: _card(fitted, repo.id).encode()}
    return repo.update(lambda _: files, "Upload the stance classifier")


def _pathless(name: str) -> str:
    """The name may have lost its path in an earlier push."""
    return LOCAL + folder_name(name.removeprefix(LOCAL))


def _card(fitted: Fitted, repo_id: str) -> str:
    on_hub = [model.name for model in fitted.models if not model.local]
    metadata = {
        "library_name": "connectives",
        "pipeline_tag": "text-classification",
        "language": None if fitted.recipe.any_language else ["en"],
        "tags": ["connectives", "stance-detection"],
        # A null takes the key off the card of an earlier classifier.
        "base_model": on_hub or None,
        # Without this, the Hub would list it as a fine-tune or a merge.
        "base_model_relation": "adapter" if on_hub else None,
    }
    return render("classifier.md.jinja", metadata=dump_yaml(metadata), repo_id=repo_id, fitted=fitted)
