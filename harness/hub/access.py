"""Who the token belongs to, and where it may write."""

from dataclasses import dataclass
from typing import Any

from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from connectives.dataset_scripts.errors import InputError
from connectives.harness.hub.attempts import TOKENS_PAGE, persist

_GET_TOKEN = f"Create one with write access at {TOKENS_PAGE}, then run `hf auth login` or set HF_TOKEN."


@dataclass(frozen=True)
class Account:
    api: HfApi
    profile: dict[str, Any]
    """The Hub's answer to `whoami`, which is asked once because its rate limit is strict."""

    @classmethod
    def sign_in(cls, token: str | None = None) -> "Account":
        if not (token := token or get_token()):
            raise InputError(f"An upload needs a Hugging Face token, and none was found. {_GET_TOKEN}")
        if not (token.isascii() and token.isprintable()) or " " in token:
            raise InputError("The Hugging Face token holds a space or another stray character. Copy it again.")
        api = HfApi(token=token)
        return cls(api, persist("Signing in", api.whoami))

    @property
    def name(self) -> str:
        return str(self.profile["name"])

    def require_write(self, owner: str, repo: str | None = None) -> None:
        """Refuse where the profile rules out a write. The Hub has the last word, at the upload."""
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
        scopes = (token.get("fineGrained") or {}).get("scoped")
        if scopes is not None and not any(_covers(scope, owner, repo) for scope in scopes):
            raise InputError(
                f"Your fine-grained token may not write to {f'{owner}/{repo}' if repo else owner}. "
                f"Give it write access there, at {TOKENS_PAGE}."
            )


def _covers(scope: dict[str, Any], owner: str, repo: str | None) -> bool:
    if not any(right.startswith("repo.") and right.endswith(".write") for right in scope.get("permissions", [])):
        return False
    scope_owner, _, scope_repo = (scope.get("entity", {}).get("name") or owner).lower().partition("/")
    return scope_owner == owner.lower() and (repo is None or scope_repo in ("", repo.lower()))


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


def check_token(repo_or_namespace: str) -> None:
    """Fail now, before a long run, if the token cannot write to `OWNER/NAME` or under `OWNER`. Nothing is created."""
    check_name(repo_or_namespace)
    Account.sign_in().require_write(*repo_or_namespace.split("/"))
