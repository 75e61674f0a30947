import ast
import configparser
import doctest
import importlib
import inspect
import re
import runpy

import pytest

from connectives.harness.cli.main import parse
from connectives.harness.tasks.stance import paper
from connectives.harness.tasks.stance.paper import connective_set, system
from tests.conftest import ROOT
from tests.pages import commands

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_links_in_the_docs_exist(page):
    text = page.read_text(encoding="utf-8")
    for program, *arguments in commands(text):
        assert program != "connectives" or parse(arguments).command == arguments[0]
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


def test_the_tables_in_the_docs_are_those_of_the_committed_results():
    tables = runpy.run_path(ROOT / "docs/tables.py")
    assert [page.name for page in PAGES if tables["regenerated"](page) != page.read_text(encoding="utf-8")] == []


@pytest.fixture(scope="module")
def reproduced():
    results = runpy.run_path(ROOT / "docs/tables.py")["reproduced"]()
    by_cell = {(system(result), connective_set(result), result.task): result for result in results}
    assert len(by_cell) == len(results)
    return by_cell


@pytest.mark.parametrize("corpus", ["ibmcs", "perspectrum"])
def test_the_committed_results_agree_with_the_paper(reproduced, corpus):
    column = paper.CORPORA.index(corpus)
    ours = {cell[:2]: result.metrics["macro_f1"].value for cell, result in reproduced.items() if cell[2] == corpus}
    assert ours == pytest.approx({row: figures[column] for row, figures in paper.MACRO_F1.items()}, abs=0.017)

    features = reproduced["RoBERTa-large", "group1", corpus].details["features"]
    theirs = {word: triple[column] for word, triple in paper.SPEARMAN.items()}
    assert {one["connective"]: one["spearman"] for one in features} == pytest.approx(theirs, abs=0.006)


def test_every_subpackage_is_installed():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    found = {
        ".".join(["connectives", *file.parent.relative_to(ROOT).parts])
        for top in ("harness", "dataset_scripts")
        for file in ROOT.glob(f"{top}/**/__init__.py")
    }
    assert len(found) > 1
    assert found <= set(setup["options"]["packages"].split())


def documented_modules():
    folders = ("connectives", "harness", "dataset_scripts", "cards", "metrics")
    files = [file for top in folders for file in sorted((ROOT / top).rglob("*.py")) if ">>>" in file.read_text("utf-8")]
    names = [".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for file in files]
    return [f"connectives.{name.removeprefix('connectives.')}" for name in names]


@pytest.mark.real_model
@pytest.mark.parametrize("name", documented_modules())
def test_the_examples_in_docstrings_give_what_they_show(name):
    module = importlib.import_module(name)
    # testmod would pass over the classes that name `connectives` as their module.
    strings = [one.value for one in ast.walk(ast.parse(inspect.getsource(module))) if isinstance(one, ast.Constant)]
    text = "\n\n".join(one for one in strings if ">>>" in str(one))
    examples = doctest.DocTestParser().get_doctest(text, vars(module), name, module.__file__, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert (failed, attempted > 0) == (0, True)
