"""Publish built datasets, a saved stance classifier, or the metric."""

import logging
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from connectives.cards import render
from connectives.dataset_scripts.build import FORMAT, MANIFEST, card_text, config_files, folder_configs, manifest
from connectives.dataset_scripts.corpora import CONFIGS
from connectives.errors import InputError
from connectives.metrics import space_files
from ..results.store import CLASSIFIER_FILE, RESULTS_FILE, member, read_results
from ..stance.registry import SYSTEMS
from ..stance.saving import SavedClassifier
from .entries import LOCAL, PATH, folder_name, is_built_in, trained_on
from .repo import (
    CARD,
    SPACE_SDK,
    Account,
    AlreadyPublicError,
    DryRun,
    Files,
    Repo,
    Snapshot,
    check_name,
    dump_yaml,
    namespace_of,
    split_card,
)

log = logging.getLogger(__name__)

# Text that may not be passed on gets a repository of its own, so that the main one can be opened with all its history.
RESTRICTED_SUFFIX = "_restricted"

# `evaluate` looks for a script that is named like the Space.
NAME = "connective_score"
SCRIPT = f"{NAME}.py"
PAGE = "index.html"


def push_datasets(
    folders: Sequence[Path],
    namespace: str,
    public: bool,
    only: Sequence[str] = (),
    token: str | None = None,
    dry_run: DryRun | None = None,
) -> list[str]:
    """Add each folder's configs, or `only` some, to those in `NAMESPACE/DATASET`, and return the URLs.

    A config whose texts may not be passed on goes to the private `NAMESPACE/DATASET_restricted`, and `public` leaves
    it out.
    """
    uploads = _uploads(folders, public, only)
    owner = namespace_of(namespace, list(uploads))
    urls: list[str] = []
    try:
        account = Account.sign_in(token, dry_run)
        repos = {name: Repo.named(account, f"{owner}/{name}", "dataset", public, MANIFEST) for name in uploads}
        for name, repo in repos.items():
            if name.endswith(RESTRICTED_SUFFIX):
                _check_restricted(repo)
            else:
                repo.check()
        for name, repo in repos.items():
            urls.append(repo.update(partial(_plan, uploads[name]), f"Add {', '.join(uploads[name])}"))
    except InputError as error:
        if dry_run:
            raise
        done = "".join(f"{url} was uploaded.\n" for url in urls)
        paths = [str(folder.absolute()) for folder in folders]
        options = (["--public"] if public else []) + [f"--config={name}" for name in only]
        command = shlex.join(["connectives", "push", "datasets", *paths, owner, *options])
        raise InputError(f"{error}\n{done}The built folders are kept. To try again:\n  {command}") from error
    return urls


def _uploads(folders: Sequence[Path], public: bool, only: Sequence[str]) -> dict[str, dict[str, Path]]:
    """For each repository's name, its configs and the folders that hold them."""
    uploads: dict[str, dict[str, Path]] = {}
    for folder in folders:
        if not (names := folder_configs(folder) if folder.is_dir() else []):
            raise InputError(
                f"{folder} holds no built dataset. Name a folder that `connectives build` wrote, "
                "such as data/masked_stance."
            )
        for config in (CONFIGS[name] for name in names if name in only or not only):
            if public and not config.redistributable:
                log.warning("Left out %s: its sentences may not be made public.", config.name)
                continue
            configs = uploads.setdefault(config.dataset + ("" if config.redistributable else RESTRICTED_SUFFIX), {})
            if (other := configs.setdefault(config.name, folder)).resolve() != folder.resolve():
                raise InputError(f"Both {other} and {folder} hold {config.name}. Name only one of them.")
    if missing := set(only).difference(*map(folder_configs, folders)):
        raise InputError(f"No folder holds {', '.join(sorted(missing))}. Run `connectives build` for it first.")
    if not uploads:
        raise InputError("There is nothing that may be published. Build another config, or leave out `public=`.")
    return uploads


def _check_restricted(repo: Repo) -> None:
    try:
        repo.check()
    except AlreadyPublicError as error:
        raise InputError(
            f"{repo.id} is public, but its sentences may not be passed on. Make it private at {repo.url}/settings."
        ) from error


def _plan(folders: dict[str, Path], snapshot: Snapshot) -> Files:
    hashes = stored.sha256 if (stored := snapshot.stored(MANIFEST, FORMAT)) else {}
    on_hub = [name for name in CONFIGS if snapshot.files.issuperset(config_files(name))]
    if not snapshot.private and (exposed := [name for name in on_hub if not CONFIGS[name].redistributable]):
        raise InputError(
            f"{snapshot.repo_id} is public and holds {exposed[0]}, whose sentences may not be passed on. "
            "Delete the repository, since its history holds them too, and push again."
        )
    new = {file: (folder / file).read_bytes() for name, folder in folders.items() for file in config_files(name)}
    kept = {
        file: snapshot.path(file).read_bytes() for name in on_hub if name not in folders for file in config_files(name)
    }
    names = [name for name in CONFIGS if name in folders or name in on_hub]
    return {**new, CARD: card_text(names, kept | new, snapshot.repo_id).encode(), MANIFEST: manifest(hashes, new)}


def push_classifier(
    folder: Path,
    repo_id: str,
    public: bool = False,
    token: str | None = None,
    push_words: bool = False,
    dry_run: DryRun | None = None,
) -> str:
    """Upload the classifier in `folder` and return its URL. It replaces an earlier one, which stays in the history."""
    check_name(repo_id)
    file = folder if folder.is_file() else folder / CLASSIFIER_FILE
    if not file.is_file():
        raise InputError(
            f"There is no {file}. Name the folder that `save_pretrained` wrote, or one in a run's classifiers/."
        )
    saved = SavedClassifier.load(file)
    if SYSTEMS[saved.system].stores_words and not (push_words or _has_published_words(file)):
        raise InputError(
            f"A {saved.system} classifier holds the words and word pairs of all its training texts. If those may be "
            "read by others, add `push_words=True`. Otherwise push a recipe's classifier, which holds none."
        )
    repo = Repo.named(Account.sign_in(token, dry_run), repo_id, "model", public, CLASSIFIER_FILE)
    content = file.read_bytes()
    if local := [model.name for model in saved.models if model.local]:
        log.warning(
            "The classifier needs the local model %s, which is not uploaded. To load it, give a copy as `model=`.",
            " and ".join(local),
        )
    # A server may know its model by a path too.
    if paths := local + [model.name for model in saved.models if model.served and PATH.match(model.name)]:
        models = [replace(one, name=_pathless(one.name)) if one.name in paths else one for one in saved.models]
        saved = replace(saved, models=models)
        content = saved.content()
    if (chat := saved.signals.get("chat")) and chat.codebook.examples and not push_words:
        log.warning("The codebook's examples are your texts, and stay here. To upload them too, add `push_words=True`.")
        saved = replace(saved, signals={"chat": chat.without_examples()})
        content = saved.content()
    if saved.seen:  # They would tell anyone whether a given text was trained on.
        content = replace(saved, seen=None).content()
    files = {**saved.files, CLASSIFIER_FILE: content, CARD: _card(saved, repo.id).encode()}
    return repo.update(lambda _: files, "Upload the stance classifier")


def _has_published_words(file: Path) -> bool:
    """Whether it lies in a run's folder, which says that it was fitted on built-in corpora that may be passed on."""
    folder = file.resolve().parent
    run = folder.parent.parent
    return (run / RESULTS_FILE).is_file() and any(
        is_built_in(result) and all(CONFIGS[name].redistributable for name in trained_on(result) or [result.task])
        for result in read_results(run)
        if member(run, result.classifier) == folder
    )


def _pathless(name: str) -> str:
    """The name may have lost its path in an earlier push."""
    return LOCAL + folder_name(name.removeprefix(LOCAL))


def _card(saved: SavedClassifier, repo_id: str) -> str:
    recipe = next((one.recipe for one in saved.signals.values() if one.name in ("connectives", "premise alone")), None)
    on_hub = [model.name for model in saved.models if not (model.local or model.served)]
    metadata = {
        "library_name": "connectives",
        "pipeline_tag": "text-classification",
        "language": None if recipe is None or recipe.any_language else [recipe.language],
        "tags": ["connectives", "stance-detection"],
        # A null takes the key off the card of an earlier classifier.
        "base_model": on_hub or None,
        # Without this, the Hub would list it as a fine-tune or a merge.
        "base_model_relation": "adapter" if on_hub else None,
    }
    return render("classifier.md.jinja", metadata=dump_yaml(metadata), repo_id=repo_id, saved=saved, recipe=recipe)


def push_metric(namespace: str, public: bool, token: str | None = None, dry_run: DryRun | None = None) -> str:
    """Upload the metric to the Space `NAMESPACE/connective_score`, and return its URL."""
    owner = namespace_of(namespace, [NAME])
    repo = Repo.named(Account.sign_in(token, dry_run), f"{owner}/{NAME}", "space", public, SCRIPT)
    module = space_files(repo.id)
    metadata, text = split_card(module[CARD])
    metadata |= {"sdk": SPACE_SDK, "app_file": PAGE}
    files = {name: content.encode() for name, content in module.items()} | {
        CARD: f"---\n{dump_yaml(metadata)}\n---\n{text}".encode(),
        PAGE: render("metric.html.jinja", repo_id=repo.id, url=repo.url).encode(),
    }
    return repo.update(lambda _: files, "Upload the metric")
