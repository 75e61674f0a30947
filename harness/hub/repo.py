"""A repository on the Hub: who may write to it, what it holds, and changing it in one commit."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml
from huggingface_hub import CommitInfo, CommitOperationAdd, CommitOperationDelete, HfApi, get_token, is_offline_mode
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.repocard import REGEX_YAML_BLOCK
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from connectives.errors import InputError
from connectives.files import Format, write_bytes
from ..options import TokenOption
from .retrying import TOKENS_PAGE, retry

_GET_TOKEN = f"Create one with write access at {TOKENS_PAGE}, then run `hf auth login` or set HF_TOKEN."

RepoType = Literal["model", "dataset", "space"]
Files = Mapping[str, bytes | None]  # None deletes a file
T = TypeVar("T")

SPACE_SDK = "static"  # the Hub refuses a free account a Gradio or Docker Space

CARD = "README.md"
# The configs of a result's rows are ours, so one that a new card lacks is gone on purpose.
ROWS_PREFIX = "rows-"
KEEP_BELOW = "<!-- Each push rewrites the text above this line, and keeps what is below it. -->"


@dataclass(frozen=True)
class DryRun:
    """Takes the commits in place of the Hub. It lists them, and keeps a copy of each file for the user to read."""

    folder: Path = field(default_factory=lambda: Path(tempfile.mkdtemp(prefix="connectives-dry-run-")))
    lines: list[str] = field(default_factory=list)

    def record(self, snapshot: "Snapshot", files: Files, message: str, description: str) -> None:
        """Note one commit. Only a pull request has a description. The client leaves out unchanged files."""
        changed = {
            name: content
            for name, content in files.items()
            if name not in snapshot.files or snapshot.path(name).read_bytes() != content
        }
        place = f"{'' if snapshot.commit else 'new '}{'private' if snapshot.private else 'public'} {snapshot.repo_type}"
        action = "Would propose to" if description else "Would upload to" if changed else "Nothing is new for"
        self.lines.append(f'{action} the {place} {snapshot.repo_id}: "{message}"')
        for name, content in (changed | ({"description.md": description.encode()} if description else {})).items():
            if content is None:
                self.lines.append(f"  {name} (deleted)")
                continue
            write_bytes(self.folder / snapshot.repo_id / name, content)
            self.lines.append(f"  {name} ({len(content):,} bytes)")

    def __str__(self) -> str:
        return "\n".join([*self.lines, f"Nothing was uploaded. Read these files in {self.folder}"])


@dataclass(frozen=True)
class Account:
    api: HfApi
    profile: dict[str, Any]
    """The Hub's answer to `whoami`, which is asked once because its rate limit is strict."""
    dry_run: DryRun | None = None

    @classmethod
    def sign_in(cls, token: str | None = None, dry_run: DryRun | None = None) -> "Account":
        if is_offline_mode():
            raise InputError("An upload needs the Hub, and HF_HUB_OFFLINE forbids that. Unset HF_HUB_OFFLINE.")
        if not (token := token if isinstance(token, str) and token else get_token()):
            raise InputError(f"An upload needs a Hugging Face token, and none was found. {_GET_TOKEN}")
        api = HfApi(token=TokenOption(token=token).token)
        return cls(api, retry("Signing in", api.whoami), dry_run)

    @property
    def name(self) -> str:
        return str(self.profile["name"])

    def commit(
        self, snapshot: "Snapshot", files: Files, message: str, description: str = "", **target: Any
    ) -> str | None:
        """Commit on top of a snapshot, and give the URL of any new pull request. Every upload goes through here."""
        if self.dry_run:
            self.dry_run.record(snapshot, files, message, description)
            return None
        commit: CommitInfo = self.api.create_commit(
            snapshot.repo_id,
            [
                CommitOperationDelete(name) if content is None else CommitOperationAdd(name, content)
                for name, content in files.items()
            ],
            commit_message=message,
            commit_description=description,
            repo_type=snapshot.repo_type,
            parent_commit=snapshot.commit,
            **target,
        )
        return commit.pr_url

    def require_write(self, owner: str) -> None:
        """Refuse, before a long run, a read-only token or someone else's namespace. The Hub has the last word."""
        token = (self.profile.get("auth") or {}).get("accessToken") or {}
        if token.get("role") == "read":
            raise InputError(f"Your Hugging Face token is read-only. {_GET_TOKEN}")
        organisations = self.profile.get("orgs") or []
        writable = [self.name, *(o["name"] for o in organisations if o.get("roleInOrg") not in ("read", "no_access"))]
        if owner.lower() not in map(str.lower, writable):
            raise InputError(
                f"You are signed in as {self.name}, who cannot write to {owner!r}. "
                f"Choose a namespace from: {', '.join(writable)}."
            )


def is_hub_id(name: str) -> bool:
    """Whether the name has the form of a repository's id."""
    try:
        validate_repo_id(name)
    except HFValidationError:
        return False
    return name.isascii()


def check_name(name: str) -> None:
    if not is_hub_id(name):
        raise InputError(
            f"{name!r} is not a name on the Hub. Write OWNER or OWNER/NAME, not a URL or a path, with up to 96 ASCII "
            "letters, digits, '_' and single '-' or '.' between them."
        )


def namespace_of(name: str, repos: list[str]) -> str:
    """The owner under whom repositories with fixed names go. The full id of the only one is understood too."""
    check_name(name)
    owner, _, repo = name.partition("/")
    if repo and [repo] != repos:
        raise InputError(
            f"Give only the user or organisation, {owner!r}, and not {name!r}: "
            f"the upload goes to {' and '.join(f'{owner}/{fixed}' for fixed in repos)}."
        )
    return owner


def check_token(repo_or_namespace: str, token: str | None = None) -> None:
    """Fail now, before a long run, if the token cannot write to `OWNER/NAME` or under `OWNER`. Nothing is created."""
    check_name(repo_or_namespace)
    Account.sign_in(token).require_write(repo_or_namespace.partition("/")[0])


class AlreadyPublicError(InputError):
    """A private upload was aimed at a public repository."""


@dataclass(frozen=True)
class Snapshot:
    """A repository at one commit."""

    api: HfApi
    repo_id: str
    repo_type: RepoType
    commit: str | None
    private: bool
    files: frozenset[str]

    @classmethod
    def take(cls, api: HfApi, repo_id: str, repo_type: RepoType, revision: str | None = None) -> "Snapshot":
        info = api.repo_info(repo_id, repo_type=repo_type, revision=revision)
        files = api.list_repo_files(repo_id, repo_type=repo_type, revision=info.sha) if info.sha else []
        return cls(api, repo_id, repo_type, info.sha, info.private is True, frozenset(files))

    def path(self, name: str) -> Path:
        return Path(self.api.hf_hub_download(self.repo_id, name, repo_type=self.repo_type, revision=self.commit))

    def card(self) -> str:
        return self.path(CARD).read_bytes().decode("utf-8-sig") if CARD in self.files else ""

    def stored(self, name: str, format: Format[T]) -> T | None:
        """One of our JSON files, or None before the first push."""
        if name not in self.files:
            return None
        remedy = "Restore it from the repository's history, or choose another repository."
        return replace(format, remedy=remedy).read(self.path(name), f"{name} in {self.repo_id}")

    def damaged(self, name: str) -> InputError:
        return InputError(
            f"{name} in {self.repo_id} is damaged or was not written by connectives. "
            "Restore it from the repository's history, or choose another repository."
        )


@dataclass(frozen=True)
class Repo:
    account: Account
    id: str
    type: RepoType
    public: bool | None
    """None takes it as it is, which is only for a change that uploads nothing new."""
    marker_file: str
    """The file by which we know a repository as one of ours, of this sort."""

    @classmethod
    def named(cls, account: Account, name: str, type: RepoType, public: bool | None, marker_file: str) -> "Repo":
        """`name` is `OWNER/NAME`, or `NAME` for one of the user's own."""
        check_name(name)
        repo_id = name if "/" in name else f"{account.name}/{name}"
        account.require_write(repo_id.partition("/")[0])
        return cls(account, repo_id, type, public, marker_file)

    @property
    def url(self) -> str:
        prefix = "" if self.type == "model" else f"{self.type}s/"
        return f"{self.account.api.endpoint}/{prefix}{self.id}"

    def check(self) -> Snapshot | None:
        """Refuse now what `update` would refuse, and create nothing. Returns the repository, if it exists."""

        def attempt() -> Snapshot | None:
            snapshot = self._existing()
            # In an organisation, a member's rights can differ from one repository to the next.
            if snapshot is not None and self.id.split("/")[0].lower() != self.account.name.lower():
                self.account.api.auth_check(self.id, repo_type=self.type, write=True)
            return snapshot

        return retry(self.id, attempt)

    def update(self, plan: Callable[[Snapshot], Files], message: str) -> str:
        """Commit the files that `plan` returns, a card among them, and return the repository's URL.

        The Hub rejects the commit if another has landed since the snapshot, and then `plan` runs again on a new one.
        The client leaves out unchanged files, and makes no commit if there are no others.
        """

        def attempt() -> None:
            snapshot = self._existing() or self._create()
            files = dict(plan(snapshot))
            card = (files[CARD] or b"").decode()
            files[CARD] = merge_card(card, snapshot.card(), self.marker_file in snapshot.files).encode()
            self.account.commit(snapshot, files, message)

        retry(self.id, attempt)
        return self.url

    def _existing(self) -> Snapshot | None:
        try:
            return self._vetted_snapshot()
        except RepositoryNotFoundError:
            return None

    def _create(self) -> Snapshot:
        if self.account.dry_run:
            return Snapshot(self.account.api, self.id, self.type, None, not self.public, frozenset())
        sdk = SPACE_SDK if self.type == "space" else None
        self.account.api.create_repo(
            self.id, repo_type=self.type, private=not self.public, space_sdk=sdk, exist_ok=True
        )
        # Someone else may have created it in the meantime, with the other visibility.
        return self._vetted_snapshot()

    def _vetted_snapshot(self) -> Snapshot:
        snapshot = Snapshot.take(self.account.api, self.id, self.type)
        if not snapshot.private and self.public is False:
            raise AlreadyPublicError(
                f"{self.id} exists and is public, so nothing was uploaded. To publish there, add `public=True`. "
                "To stay private, choose another name."
            )
        if snapshot.private and self.public:
            raise InputError(
                f"{self.id} exists and is private, and opening it would publish its whole history, so nothing was "
                f"uploaded. Leave out `public=`, choose another name, or open it yourself at {self.url}/settings."
            )
        if self.marker_file not in snapshot.files and (others := sorted(snapshot.files - {CARD, ".gitattributes"})):
            raise InputError(
                f"{self.id} holds something else: it has {others[0]} and no {self.marker_file}. "
                "Choose another name, so that its card is not overwritten."
            )
        return snapshot


def dump_yaml(metadata: dict[str, Any]) -> str:
    return yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True, width=float("inf")).rstrip("\n")


def split_card(card: str) -> tuple[dict[str, Any], str]:
    """The metadata and the text."""
    if (block := REGEX_YAML_BLOCK.search(card)) is None:
        return {}, card
    try:
        metadata = yaml.safe_load(block[2]) or {}
    except yaml.YAMLError:
        metadata = None
    if not isinstance(metadata, dict):
        raise InputError(f"The metadata of the {CARD} on the Hub is not a YAML mapping. Mend it there.")
    return metadata, card[block.end() :]


def merge_card(new: str, old: str, old_is_ours: bool) -> str:
    """`new`, with the metadata, configs and notes that only `old` has. A null in `new` removes the key."""
    (metadata, text), (old_metadata, old_text) = split_card(new), split_card(old)
    for key in ("configs", "dataset_info"):
        names = [entry.get("config_name") for entry in _as_list(metadata.get(key))]
        others = [entry for entry in _as_list(old_metadata.get(key)) if entry.get("config_name") not in names]
        if others := [entry for entry in others if not str(entry.get("config_name")).startswith(ROWS_PREFIX)]:
            metadata[key] = _as_list(metadata.get(key)) + others
            _unite(metadata, old_metadata, "license")
    _unite(metadata, old_metadata, "tags")
    metadata |= {key: value for key, value in old_metadata.items() if key not in metadata}
    metadata = {key: value for key, value in metadata.items() if value is not None}
    notes = (old_text.partition(KEEP_BELOW)[2] if old_is_ours else old_text).strip("\r\n")
    return f"---\n{dump_yaml(metadata)}\n---\n{text.rstrip()}\n\n{KEEP_BELOW}\n" + (f"\n{notes}\n" if notes else "")


def _unite(metadata: dict[str, Any], old_metadata: dict[str, Any], key: str) -> None:
    if ours := _as_list(metadata.get(key)):
        metadata[key] = ours + [value for value in _as_list(old_metadata.get(key)) if value not in ours]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
