"""A small survey, and simulated participants who see only its pages. No answer here is a person's."""

import csv
import json
from html.parser import HTMLParser

import pytest

from connectives.harness.cli.main import main


def write_csv(path, rows, encoding="utf-8", **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def own_items(pairs, target=("Bus {} was late.", "We took a taxi.")):
    rows = [("id", "context", "arg1", "arg2", "label")]
    for pair in range(1, pairs + 1):
        clauses = [clause.format(pair) for clause in target]
        rows += [(f"so{pair}", "We had money.", *clauses, "so"), (f"but{pair}", "We were broke.", *clauses, "but")]
    return rows


def command(*arguments):
    return main(["survey", *map(str, arguments)])


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.options, self.reading = [], {}, {}, False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append((tag, attributes))
        if tag == "fieldset":
            self.code = attributes["name"]
            self.texts[self.code] = ""
        elif tag == "input":
            self.options.setdefault(attributes["name"], []).append(attributes["value"])
        self.reading |= tag == "legend"

    def handle_endtag(self, tag):
        self.reading &= tag != "legend"

    def handle_data(self, data):
        if self.reading:
            self.texts[self.code] += data


class Exported:
    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results"
        self.manifest = json.loads((folder / "manifest.json").read_bytes())
        self.lists = self.manifest["survey"]["lists"]
        self.connectives = self.manifest["survey"]["connectives"]

    def page(self, number):
        return Page(self.folder / "pages" / f"list-{number:02}.html")

    def sitting(self, participant, number, **choices):
        """The rows that a page saves: the intended answers, except for the items or relations in `choices`."""
        return [
            (participant, code, choices.get(asked["item"], choices.get(asked["intended"], intended)))
            for code, asked in zip(self.page(number).options, self.lists[number - 1], strict=True)
            for intended in [self.connectives[asked["intended"]]]
        ]

    def save(self, name, rows, encoding="utf-8-sig", **dialect):
        header = ("participant", "question", "answer")
        return write_csv(self.folder.parent / "answers" / name, [header, *rows], encoding, **dialect)

    def read(self, *arguments):
        return command("import", self.folder, *arguments, "--overwrite")

    def variants(self):
        return {row["id"]: row for row in read_csv(self.results / "variants.csv")}

    def participants(self):
        return {row["participant"]: row for row in read_csv(self.results / "participants.csv")}

    def summary(self):
        return json.loads((self.results / "summary.json").read_bytes())


@pytest.fixture
def export(tmp_path):
    def export(rows, *arguments, name="survey"):
        data = write_csv(tmp_path / "items.csv", rows)
        assert command("export", "--data", data, "--output", tmp_path / name, *arguments) == 0
        return Exported(tmp_path / name)

    return export


@pytest.fixture
def small(export, capsys):
    """Five pairs in two lists, each with two distractors."""
    survey = export(own_items(5))
    capsys.readouterr()
    return survey


@pytest.fixture(scope="session")
def bundled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundled")
    for task in ("en", "arz"):
        assert command("export", "--task", task, "--output", folder / task) == 0
    return {task: Exported(folder / task) for task in ("en", "arz")}
