"""What the user says about a table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.harness.userdata.cells import as_cell, as_text

QUOTINGS = ("none", "standard")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table whose encoding, names or labels are not the usual ones."""

    encoding: str = "utf-8"
    columns: Mapping[str, str] = field(default_factory=dict)
    """From a role, such as `claim`, to the user's name for that column. An empty name turns an optional role off."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """From the user's spelling of a label to a usual one."""
    sheet: str | None = None
    config: str | None = None
    """The config of a Hub dataset or a dataset folder."""
    quoting: str | None = None
    """Whether quotation marks are text (`none`) or enclose cells (`standard`). By default the file shows it."""
    header_line: str = ""
    """For a text file that has no header, whose columns a dataset's card names."""

    def __post_init__(self) -> None:
        if self.quoting not in (None, *QUOTINGS):
            raise unknown_name("`quoting=`", str(self.quoting), QUOTINGS)

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "ReadOptions":
        """From the arguments of `connectives.run`, or a command's flags. A mapping may be texts, as KEY=VALUE."""
        return cls(
            arguments["encoding"],
            _mapping("column", "ROLE=NAME, as in claim=Motion", arguments["column"], str.split),
            _mapping("label", "VALUE=LABEL, as in refutes=attack", arguments.get("label"), str.rsplit),
            arguments["sheet"],
            arguments.get("data_config"),
            arguments.get("quoting"),
        )

    def check_roles(self, known: Iterable[str]) -> None:
        """Refuse a misspelt role, which would otherwise have no effect."""
        roles = list(dict.fromkeys(known))
        for role in self.columns:
            if role not in roles:
                raise InputError(
                    f"{unknown_name('column role', role, roles)} The role comes first: "
                    + '`column={"claim": "Motion"}`.'
                )


def _mapping(argument: str, form: str, given: Any, split: Callable[[str, str, int], list[str]]) -> dict[str, str]:
    if isinstance(given, Mapping):
        pairs = [[as_text(as_cell(part)) for part in pair] for pair in given.items()]
    else:
        pairs = [split(str(text), "=", 1) for text in ([given] if isinstance(given, str) else given or ())]
    mapping: dict[str, str] = {}
    for pair in pairs:
        if len(pair) != 2 or not pair[0].strip():
            raise InputError(f"`{argument}=` takes {form}, not {'='.join(pair)!r}.")
        key, value = pair[0].strip().casefold(), pair[1].strip()
        if mapping.setdefault(key, value) != value:
            raise InputError(f"`{argument}=` maps {key!r} to both {mapping[key]!r} and {value!r}. Keep one of them.")
    return mapping
