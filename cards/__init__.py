"""The Hub cards' templates, each corpus's part of its card, and the papers that the cards cite."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Card:
    """A corpus's part of its dataset's card."""

    heading: str
    text: str
    credit: str  # whose text it is, in a few words
    license: str  # the Hub's identifier
    cite: tuple[str, ...] = ()  # keys in references.bib
    redistributable: bool = True  # whether the text may be made public
    model_written: bool = False

    @classmethod
    def read(cls, name: str) -> "Card":
        """Read `corpora/NAME.md`, which has the other fields as YAML above its text."""
        _, metadata, text = (_FOLDER / "corpora" / f"{name}.md").read_text("utf-8").split("---\n", 2)
        fields = yaml.safe_load(metadata)
        return cls(text=text, **fields | {"cite": tuple(fields.get("cite", ()))})

    @property
    def bibtex(self) -> str:
        return "\n\n".join(map(bibtex, self.cite))


def bibtex(key: str) -> str:
    entries = (_FOLDER / "references.bib").read_text("utf-8").strip().split("\n\n")
    return {entry[entry.index("{") + 1 : entry.index(",")]: entry for entry in entries}[key]


def paper(key: str) -> str:
    """Give a Markdown link to a paper.

    >>> paper("chen2019")
    '[Chen et al. (2019)](https://aclanthology.org/N19-1053)'
    """
    fields = dict(re.findall(r"(\w+) = {(.*)}", bibtex(key)))
    authors = fields["author"].partition(",")[0] + (" et al." if " and " in fields["author"] else "")
    return f"[{authors} ({fields['year']})]({fields['url']})"


def markdown_text(value: object) -> str:
    """Make a value one line of literal Markdown text, also inside a table's cell."""
    line = " ".join(str(value).split())
    return re.sub(r"[\\`*_\[\]<>|#&~$!]", lambda mark: f"\\{mark[0]}", line)


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(_FOLDER / "templates"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters.update(text=markdown_text, paper=paper, bibtex=bibtex)


def render(template_name: str, **values: object) -> str:
    """Fill the template with this file name. A missing value is an error.

    Templates write anything that a user typed as `{{ value | text }}`, which escapes Markdown and HTML.
    """
    return _ENVIRONMENT.get_template(template_name).render(**values)
