"""The report in a real browser, with English and Arabic data, on phones, tablets, desktops and paper."""

import re
import shutil
import subprocess

import pytest

from connectives.harness.report import page as pages
from connectives.harness.report.names import _TOLD_APART
from tests.conftest import ROOT
from tests.report.runs import preference, save, scored

LONG = "Trams are quiet, and a town that lays a line seldom wants its buses back. " * 3
MARKUP = "<img src=x onerror=alert(1)>"
A4_TEXT_WIDTH = 718  # in pixels, between a browser's usual margins

# The cells and sentences of which any part is outside the window or its own box.
CUT_OFF = """() => [...document.querySelectorAll("td, p, li, dd, img, nav a, summary")].filter(element => {
    const box = element.getBoundingClientRect(), frame = element.closest(".fit")?.getBoundingClientRect();
    return box.width && (box.left < 0 || box.right > (frame?.right ?? innerWidth) + 1
        || element.scrollWidth > element.clientWidth + 12);
}).map(element => element.textContent)"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    bare = {"details": {}}  # with fewer figures to draw
    made = (
        scored("org/strong", range(20), text=LONG + MARKUP, **bare),
        scored("org/" + "a_very_long_name" * 4, range(60), text="https://example.org/" + "x" * 120, **bare),
        scored("org/strong", range(30), "تعليقات", text="الترام هادي ومريح (Tram 5).", user_data=True, **bare),
        preference(task="arz", biased=True),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "cpu_count", lambda: 1)
        return pages.write_report([save(folder, *made)], folder / "report", quote=True)


@pytest.fixture(params=[390, 768, 1024])
def page(request, new_page, report):
    page = new_page(request.param)
    page.goto(report.as_uri())
    return page


def on_screen(page, locator):
    return locator.is_visible() and 0 <= locator.bounding_box()["y"] < page.viewport_size["height"]


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")


def test_the_first_screen_has_the_contents_and_the_table_of_systems_by_tasks(page):
    assert on_screen(page, page.get_by_role("navigation").get_by_role("link", name="ibmcs"))
    assert on_screen(page, page.locator("table").first.get_by_role("link", name=re.compile(r"0\.\d{3}")).first)


def test_no_score_and_no_example_is_cut_off(page):
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert page.evaluate(CUT_OFF) == []
    assert page.get_by_text(LONG + MARKUP).first.is_visible()
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_nothing_is_cut_off_in_print(new_page, report):
    page = new_page(A4_TEXT_WIDTH)
    page.goto(report.as_uri())
    page.emulate_media(media="print")
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_TEXT_WIDTH
    assert page.evaluate(CUT_OFF) == []
    assert page.locator("td.number").first.is_visible() and not page.get_by_role("navigation").is_visible()


@pytest.fixture(scope="module")
def suite_report(tmp_path_factory):
    """The committed runs of the suite and of the baselines. The figures are not drawn, which takes most of the time."""
    runs = [*ROOT.glob("docs/results/suite/*/results.json"), *ROOT.glob("docs/results/stance/*/results.json")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "cpu_count", lambda: 1)
        patch.setattr(pages, "_blocks", lambda *_: [])
        return pages.write_report(
            [*runs, ROOT / "docs/results/paper/all-seven-ibmcs"], tmp_path_factory.mktemp("suite")
        )


@pytest.mark.parametrize("landscape", [False, True])
def test_a_printed_pdf_holds_every_score_of_the_overview(new_page, suite_report, tmp_path, landscape):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext on PATH: sudo apt-get install poppler-utils")
    page = new_page(1400)
    page.goto(suite_report.as_uri())
    scores = re.findall(r"\d\.\d{3}", page.locator("#overview table").inner_text())
    page.pdf(path=tmp_path / "report.pdf", format="A4", landscape=landscape)
    printed = subprocess.run(["pdftotext", tmp_path / "report.pdf", "-"], capture_output=True, text=True, check=True)
    assert len(scores) > 50
    assert sorted(re.findall(r"\d\.\d{3}", printed.stdout.partition("Findings")[0])) == sorted(scores)


def test_every_name_in_the_overview_and_the_findings_leads_to_a_definition(new_page, suite_report):
    page = new_page(1400)
    page.goto(suite_report.as_uri())
    names = page.locator("#overview :is(td.label, thead th.number), .findings b, span.where")
    unlinked = names.evaluate_all(
        """all => all.map(one => [...one.childNodes]
            .filter(node => !node.matches?.('a.term')).map(node => node.textContent))"""
    )
    assert len(unlinked) > 40
    assert {text.strip(" ,:") for texts in unlinked for text in texts} == {"", "No", "score"}  # "No overall score"
    meanings = dict(
        page.locator(":is(#overview, .findings) a.term").evaluate_all(
            "all => all.map(one => [one.textContent, document.querySelector(one.hash).parentNode.firstChild.data])"
        )
    )
    assert [name for name, meaning in meanings.items() if _TOLD_APART in meaning] == []
    assert {
        "negation rule",
        "majority",
        "tfidf",
        "nli",
        "premise-only",
        "of=best",
        "train_limit=1000",
        "suite 1",
    } <= set(meanings)
    assert "joined scores" in meanings["7 models joined"]


def test_a_term_leads_to_the_glossary_and_back(page):
    term = page.locator(".findings a.term").first
    term.click()
    back = page.locator("#glossary a:target")
    assert on_screen(page, back) and not on_screen(page, term)
    back.click()
    assert on_screen(page, term)


def test_each_sentence_runs_in_its_own_direction(page):
    def direction(text):
        return page.locator("td.sentence", has_text=text).first.evaluate("cell => getComputedStyle(cell).direction")

    assert [direction(text) for text in ("الترام هادي", "الساعة بقت", "Towns need trams")] == ["rtl", "rtl", "ltr"]
    assert page.locator(".findings bdi", has_text="تعليقات").is_visible()


def test_links_lead_from_the_contents_to_a_test_set_and_on_to_a_closed_result(page):
    targets = page.evaluate("[...document.links].map(link => link.getAttribute('href')).filter(to => to[0] == '#')")
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(element => '#' + element.id)")
    assert set(targets) <= set(ids) and len(ids) == len(set(ids))

    page.get_by_role("navigation").get_by_role("link", name="ibmcs").click()
    section = page.locator("#task-ibmcs")
    assert on_screen(page, section.get_by_role("heading").first)
    facts = section.locator(".result dl").nth(1)
    assert not facts.is_visible()
    section.get_by_role("link", name="a_very_long_name").click()
    assert on_screen(page, facts) and "mask" in facts.inner_text()
