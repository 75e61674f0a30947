"""Publish a finished run as the user asked. It imports the Hub's client only for an upload."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from connectives.errors import InputError
from ..options import TokenOption, option

if TYPE_CHECKING:
    from .repo import DryRun


@dataclass(frozen=True, kw_only=True)
class Visibility(TokenOption):
    title = "publishing on the Hub"

    public: bool = option(False, "Publish openly. Uploads are private without it.")


@dataclass(frozen=True, kw_only=True)
class Upload(Visibility):
    """What to publish of a run, and where."""

    push_to_hub: str | None = option(None, "Add the results to this dataset, as OWNER/NAME.", metavar="REPO")
    push_rows: bool = option(
        False, "Also upload the test rows, except a restricted corpus's. Without it, none of your text goes up."
    )
    model_card_pr: bool = option(
        False, "Also propose the results for each Hub model's card, in a pull request that its readers see."
    )

    @property
    def _switches(self) -> list[str]:
        return [name for name, value in vars(self).items() if value is True and name != "token"]

    def check(self) -> None:
        """Before the run, refuse an upload that is sure to fail after it."""
        if self.push_to_hub is not None:
            from .runs import results_repo

            results_repo(self.push_to_hub, self.public, self.token)
        elif self._switches:
            raise InputError(f"`{self._switches[0]}=` applies to an upload. Add `push_to_hub=`, or leave it out.")

    def push(self, folder: Path, dry_run: "DryRun | None" = None) -> Iterator[str]:
        """Publish the run in `folder`, if that was asked for, and yield a line for each address."""
        if self.push_to_hub is None:
            return
        from .model_index import propose_results
        from .runs import push_results, read_run, results_repo

        results = read_run(folder)
        try:
            repo = results_repo(self.push_to_hub, self.public, self.token, dry_run)
            entries = push_results(repo, folder, results, self.push_rows)
            yield f"Published {repo.url} ({'public' if repo.public else 'private'})"
            if self.model_card_pr:
                for url in propose_results(repo, entries):
                    yield f"Proposed {url}"
        except (InputError, OSError) as error:
            if dry_run:
                raise
            flags = [f"--{name.replace('_', '-')}" for name in self._switches]
            command = shlex.join(["connectives", "push", "results", str(folder.absolute()), self.push_to_hub, *flags])
            raise InputError(f"{error}\nThe results are kept in {folder}. To try again:\n  {command}") from error
