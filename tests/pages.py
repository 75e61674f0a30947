"""Reading the manual's pages."""

import re

from tests.conftest import ROOT


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def example(heading, language="python"):
    """The first block of code under a heading of CONTRIBUTING.md."""
    section = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8").split(f"## {heading}\n")[1]
    return blocks(section, language)[0]
