"""The options that `predict` and `shares` have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from connectives.errors import InputError
from ..options import Options, one_or_more, option
from ..tables.columns import has_words
from ..tables.table import as_text, is_number


@dataclass(frozen=True, kw_only=True)
class SharesOptions(Options):
    title = "the sample and the shares"

    claim: str | None = option(None, "A statement for all rows, in place of a column claim or target.", metavar="TEXT")
    target: str | None = option(None, "A noun phrase in place of a claim, such as 'nuclear power'.", metavar="TEXT")
    by: str | Sequence[str] | None = option(
        None, "Give each group's shares, and their differences. predict spreads its sample over them.", metavar="COLUMN"
    )
    population: bool = option(False, "Treat the comments as a random sample of more, and give intervals for those.")
    distinct: bool = option(False, "Count each text once, however often it was sent.")
    coding_sheet: str | Path | None = option(
        None, "Write the sample's rows alone, shuffled and without predictions, for coders to label.", metavar="FILE"
    )
    codes: str | Path | Sequence[str | Path] | None = option(
        None, "Filled-in coding sheets, one for each coder.", metavar="FILE"
    )
    margin: float | str = option(
        "0.03", "Say how large a sample gives intervals of plus or minus this much.", metavar="SHARE"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.claim is not None and self.target is not None:
            raise InputError("Give `claim=` or `target=`, not both.")
        if (self.claim, self.target) != (None, None) and not has_words(self.about):
            raise InputError("The claim or target is empty. Give the statement or the topic of the comments.")
        checked_margin(self.margin)

    @property
    def side(self) -> str:
        return "claim" if self.target is None else "target"

    @property
    def about(self) -> str:
        """The claim or the target that holds for all rows, or ""."""
        return as_text(self.claim or self.target)

    @property
    def groups(self) -> list[str]:
        return list(map(str, one_or_more(self.by)))


def checked_margin(margin: float | str) -> float:
    if not (is_number(str(margin)) and 0.0001 <= float(margin) <= 0.5):
        raise InputError(f"`margin=` is {margin}. Give a share from 0.0001 to 0.5, such as 0.03 for 3 points.")
    return float(margin)
