import re
from dataclasses import dataclass
from html import unescape
from pathlib import Path

import pytest

from connectives.harness.cli.main import main
from connectives.harness.display import drawing
from connectives.harness.display.blocks import Picture
from connectives.harness.report import page
from tests.report.runs import save


@pytest.fixture
def figures(monkeypatch):
    """The figures by name. They are built but not saved, which is what takes the time."""
    built = {}

    def keep(axes, name, title, subject, caption):
        built[name] = axes.figure
        return Picture(name, title, caption, b"png", b"pdf", (4, 3), False)

    monkeypatch.setattr(drawing, "picture", keep)
    monkeypatch.setattr(page, "cpu_count", lambda: 1)
    return built


@dataclass
class Report:
    folder: Path

    @property
    def page(self):
        return (self.folder / "report.html").read_text(encoding="utf-8")

    @property
    def text(self):
        """The page as it is read, without its markup."""
        return " ".join(unescape(re.sub("<[^>]+>", "", self.page)).split())

    def file(self, name):
        return (self.folder / "tables" / name).read_text(encoding="utf-8")

    def rows(self, table):
        """The cells of a Markdown table, from its header down."""
        lines = [line for line in self.file(f"{table}.md").splitlines() if line.startswith("|")]
        return [[cell.strip() for cell in line[1:-1].split(" | ")] for line in lines[:1] + lines[2:]]


@pytest.fixture
def report(tmp_path, figures):
    def make(*made, quote=False):
        assert main(["report", str(save(tmp_path / "run", *made)), *(["--quote"] if quote else [])]) == 0
        return Report(tmp_path / "run" / "report")

    return make
