"""A codebook: a user's instructions, labels and examples, which a chat model is shown."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import yaml

from connectives.errors import InputError, unknown_name
from ..options import Options, option
from .comments import LABELS

MOST_LABELS = 20  # each gets a letter, and a server gives the probabilities of at most 20 tokens


@dataclass(frozen=True, kw_only=True)
class CodebookOption(Options):
    title = "stance"

    codebook: str | Path | dict[str, Any] | None = option(
        None, "A YAML file with your instructions, labels and examples, for the recipe chat.", metavar="FILE"
    )


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    claim: str = ""
    """If it is not the claim of the comment that is to be labelled."""
    parent: str = ""


@dataclass(frozen=True)
class Codebook:
    labels: dict[str, str]
    """Each label's definition by its name, in the order in which they were written."""
    instructions: str = ""
    examples: list[Example] = field(default_factory=list)

    @classmethod
    def read(cls, source: "str | Path | Mapping[str, Any] | Codebook") -> "Codebook":
        """Read a YAML file, or a dict with the same keys. An error names the file's line.

        >>> Codebook.read({"labels": {"rude": "Insults someone.", "civil": "Does not."}}).names
        ('rude', 'civil')
        """
        if isinstance(source, Codebook):
            return source
        reader = _Reader(str(source) if isinstance(source, str | Path) else "The codebook")
        return reader.codebook(reader.nodes(source))

    @property
    def is_about_stance(self) -> bool:
        """Whether its labels are attack, support and perhaps neutral, in any usual spelling."""
        stances = [LABELS.find(name) for name in self.labels]
        return set(stances) == set(range(len(stances)))

    @property
    def names(self) -> tuple[str, ...]:
        """The labels in the order of a system's columns: attack, support and neutral, or else as they were written."""
        return tuple(sorted(self.labels, key=LABELS.of) if self.is_about_stance else self.labels)


class _Reader:
    """Reads YAML's nodes, which know their lines, keep repeated keys, and leave names such as `no` and `1` as text."""

    def __init__(self, name: str) -> None:
        self._name = name

    def nodes(self, source: str | Path | Mapping[str, Any]) -> yaml.Node:
        try:
            if isinstance(source, str | Path):
                root = yaml.compose(Path(source).expanduser().read_bytes(), yaml.SafeLoader)
            else:
                root = yaml.representer.SafeRepresenter(sort_keys=False).represent_data(source)
        except OSError as error:
            raise InputError(f"Cannot read the codebook {self._name}: {error.strerror}. Check `codebook=`.") from None
        except yaml.MarkedYAMLError as error:
            # An open quote or bracket is noticed only later, so the line that opened it counts.
            is_open = any(word in (error.context or "") for word in ("quoted", "flow"))
            fault = f"this is not YAML ({error.problem}). Indent with spaces, and put quotes around text with a colon."
            self._refuse(error.context_mark if is_open else error.problem_mark, fault)
        except yaml.reader.ReaderError as error:
            line = Path(str(source)).expanduser().read_bytes()[: error.position].count(b"\n") + 1
            raise InputError(f"{self._name}, line {line}: this is not plain text. Save it as YAML in UTF-8.") from None
        except yaml.YAMLError:
            self._refuse(None, "it holds something else than text, lists and dicts. Give a file's name or a dict.")
        return root or yaml.MappingNode("", [], yaml.Mark("", 0, 0, 0, None, 0))

    def codebook(self, root: yaml.Node) -> Codebook:
        parts = self._fields(root, "a codebook", ["labels"], ["instructions", "examples"])
        labels = {
            name: self._text(definition, f"the definition of {name!r}")
            for name, (_, definition) in self._entries(parts["labels"], "labels", "NAME: DEFINITION").items()
        }
        if not 2 <= len(labels) <= MOST_LABELS:
            self._refuse(parts["labels"].start_mark, f"give from 2 to {MOST_LABELS} labels, and not {len(labels)}.")
        examples = parts.get("examples", yaml.SequenceNode("", []))
        if not isinstance(examples, yaml.SequenceNode):
            self._refuse(examples.start_mark, "write examples as a list, with a dash before each.")
        instructions = self._text(parts["instructions"], "instructions") if "instructions" in parts else ""
        return Codebook(labels, instructions, [self._example(one, labels) for one in examples.value])

    def _example(self, node: yaml.Node, labels: Collection[str]) -> Example:
        parts = self._fields(node, "an example", ["text", "label"], ["claim", "parent"])
        texts = {key: self._text(value, f"an example's {key}") for key, value in parts.items()}
        label = next((name for name in labels if name.casefold() == texts["label"].casefold()), None)
        if label is None:
            self._refuse(parts["label"].start_mark, str(unknown_name("label", texts["label"], labels)))
        return Example(**texts | {"label": label})

    def _fields(self, node: yaml.Node, what: str, required: list[str], optional: list[str]) -> dict[str, yaml.Node]:
        """Give a mapping's values by their keys in lower case. An optional key without a value is left out."""
        fields = {}
        for name, (key, value) in self._entries(node, what, f"{required[0]}: ...").items():
            if name.lower() not in required + optional:
                self._refuse(key.start_mark, str(unknown_name("key", name, required + optional)))
            if name.lower() in required or not _is_empty(value):
                fields[name.lower()] = value
        if missing := [name for name in required if name not in fields]:
            self._refuse(node.start_mark, f"{what} needs the key {missing[0]}. Add it.")
        return fields

    def _entries(self, node: yaml.Node, what: str, form: str) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        if not isinstance(node, yaml.MappingNode):
            self._refuse(node.start_mark, f"write {what} as lines of the form {form!r}.")
        entries: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            name = " ".join(key.value.split()) if isinstance(key, yaml.ScalarNode) else ""
            if not name:
                self._refuse(key.start_mark, f"a name is missing in {what}. Write {form!r}.")
            if name.casefold() in map(str.casefold, entries):
                self._refuse(key.start_mark, f"{name!r} stands twice in {what}. Rename or delete one.")
            entries[name] = key, value
        return entries

    def _text(self, node: yaml.Node, what: str) -> str:
        if not isinstance(node, yaml.ScalarNode):
            self._refuse(node.start_mark, f"{what} must be one text. Put it in quotes, or after a | on its own lines.")
        if _is_empty(node):
            self._refuse(node.start_mark, f"{what} is empty. Write it, in quotes if it begins with #.")
        return str(node.value).strip()

    def _refuse(self, mark: Any, fault: str) -> NoReturn:
        raise InputError(f"{self._name}{f', line {mark.line + 1}' if mark else ''}: {fault}") from None


def _is_empty(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and (node.tag.endswith(":null") or not node.value.strip())
