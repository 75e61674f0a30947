"""Publish the folders that `connectives build` wrote."""

import logging
import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from connectives.dataset_scripts.configs import CONFIGS
from connectives.dataset_scripts.dataset_card import card_text
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.folders import FORMAT, MANIFEST, config_files, folder_configs, manifest
from connectives.harness.hub.access import Account, namespace_of
from connectives.harness.hub.card_parts import CARD
from connectives.harness.hub.repo import AlreadyPublicError, Files, Repo, Snapshot

# Text that may not be passed on gets a repository of its own, so that the main one can be opened with all its history.
RESTRICTED_SUFFIX = "_restricted"

log = logging.getLogger(__name__)


def push_datasets(folders: Sequence[Path], namespace: str, public: bool, only: Sequence[str] = ()) -> list[str]:
    """Add each folder's configs, or `only` some, to those in `NAMESPACE/DATASET`, and return the URLs.

    Argmin goes only to the private `NAMESPACE/masked_stance_restricted`, and with `public` it is left out.
    """
    uploads = _uploads(folders, public, only)
    owner = namespace_of(namespace, list(uploads))
    urls: list[str] = []
    try:
        account = Account.sign_in()
        repos = {name: Repo.named(account, f"{owner}/{name}", "dataset", public, MANIFEST) for name in uploads}
        for name, repo in repos.items():
            if name.endswith(RESTRICTED_SUFFIX):
                _check_restricted(repo)
            else:
                repo.check()
        for name, repo in repos.items():
            urls.append(repo.update(partial(_plan, uploads[name]), f"Add {', '.join(uploads[name])}"))
    except InputError as error:
        done = "".join(f"{url} was uploaded.\n" for url in urls)
        paths = [str(folder.absolute()) for folder in folders]
        options = ["--public"] * public + [f"--config={name}" for name in only]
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
