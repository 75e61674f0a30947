"""A repository that we publish to. Every upload is one commit on top of the state that it was planned from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeVar

from huggingface_hub import CommitOperationAdd, HfApi
from huggingface_hub.errors import RepositoryNotFoundError

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.stored import Format
from connectives.harness.hub.access import Account, check_name
from connectives.harness.hub.attempts import persist
from connectives.harness.hub.card_parts import CARD, merge_card

RepoType = Literal["model", "dataset", "space"]
Files = Mapping[str, bytes]
T = TypeVar("T")

SPACE_SDK = "static"  # the Hub refuses a free account a Gradio or Docker Space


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
    public: bool
    landmark: str
    """The file by which we know a repository as one of ours, of this sort."""

    @classmethod
    def named(cls, account: Account, name: str, type: RepoType, public: bool, landmark: str) -> "Repo":
        """`name` is `OWNER/NAME`, or `NAME` for one of the user's own."""
        check_name(name)
        repo_id = name if "/" in name else f"{account.name}/{name}"
        account.require_write(*repo_id.split("/"))
        return cls(account, repo_id, type, public, landmark)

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

        return persist(self.id, attempt)

    def update(self, plan: Callable[[Snapshot], Files], message: str) -> str:
        """Commit the files that `plan` returns, a card among them, and return the repository's URL.

        The Hub rejects the commit if another has landed since the snapshot, and then `plan` runs again on a new one.
        The client leaves out unchanged files, and makes no commit if there are no others.
        """

        def attempt() -> None:
            snapshot = self._existing() or self._create()
            files = dict(plan(snapshot))
            files[CARD] = merge_card(files[CARD].decode(), snapshot.card(), self.landmark in snapshot.files).encode()
            self.account.api.create_commit(
                self.id,
                [CommitOperationAdd(name, content) for name, content in files.items()],
                commit_message=message,
                repo_type=self.type,
                parent_commit=snapshot.commit,
            )

        persist(self.id, attempt)
        return self.url

    def _existing(self) -> Snapshot | None:
        try:
            return self._vetted_snapshot()
        except RepositoryNotFoundError:
            return None

    def _create(self) -> Snapshot:
        sdk = SPACE_SDK if self.type == "space" else None
        self.account.api.create_repo(
            self.id, repo_type=self.type, private=not self.public, space_sdk=sdk, exist_ok=True
        )
        # Someone else may have created it in the meantime, with the other visibility.
        return self._vetted_snapshot()

    def _vetted_snapshot(self) -> Snapshot:
        snapshot = Snapshot.take(self.account.api, self.id, self.type)
        if not snapshot.private and not self.public:
            raise AlreadyPublicError(
                f"{self.id} exists and is public, so nothing was uploaded. To publish there, add `public=True`. "
                "To stay private, choose another name."
            )
        if snapshot.private and self.public:
            raise InputError(
                f"{self.id} exists and is private, and opening it would publish its whole history, so nothing was "
                f"uploaded. Leave out `public=`, choose another name, or open it yourself at {self.url}/settings."
            )
        if self.landmark not in snapshot.files and (others := sorted(snapshot.files - {CARD, ".gitattributes"})):
            raise InputError(
                f"{self.id} holds something else: it has {others[0]} and no {self.landmark}. "
                "Choose another name, so that its card is not overwritten."
            )
        return snapshot
