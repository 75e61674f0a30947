"""The Hub cards' templates, and filling them."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def markdown_text(value: object) -> str:
    """Make a value one line of literal Markdown text, also inside a table's cell."""
    line = " ".join(str(value).split())
    return re.sub(r"[\\`*_\[\]<>|#&~$!]", lambda mark: f"\\{mark[0]}", line)


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters["text"] = markdown_text


def render(template_name: str, **values: object) -> str:
    """Fill the template with this file name. A missing value is an error.

    Templates write anything that a user typed as `{{ value | text }}`, which escapes Markdown and HTML.
    """
    return _ENVIRONMENT.get_template(template_name).render(**values)
