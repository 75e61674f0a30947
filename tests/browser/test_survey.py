"""The survey page in a browser, from export through answering to import. No answer here is a person's."""

import shutil
import time
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from connectives.harness.survey.export import write_survey
from connectives.harness.survey.manifest import read_manifest
from connectives.harness.survey.wording import load_wording
from tests.conftest import ROOT
from tests.survey.conftest import Exported, command, own_items, read_csv, write_csv

from .conftest import DESKTOP, PHONE

TARGETS = {"en": ("Bus {} was late.", "We took a taxi."), "arz": ("الأتوبيس رقم {} اتأخر.", "ركبنا تاكسي.")}
each_layout = pytest.mark.parametrize(("language", "width"), [("en", DESKTOP), ("en", PHONE), ("arz", PHONE)])


@pytest.fixture(scope="module")
def surveys(tmp_path_factory):
    """In each language, two lists of five items and two distractors."""
    folder = tmp_path_factory.mktemp("surveys")
    for language, target in TARGETS.items():
        items = write_csv(folder / f"{language}.csv", own_items(5, target))
        assert command("export", "--data", items, "--output", folder / language) == 0
    return {language: Exported(folder / language) for language in TARGETS}


class Tab:
    def __init__(self, page, survey, number=1, code=None):
        self.page, self.survey, self.number, self.downloads = page, survey, number, []
        page.on("download", lambda download: self.downloads.append(download))
        address = (survey.folder / f"pages/list-{number:02}.html").as_uri()
        page.goto(address + (f"?participant={quote(code)}" if code else ""))

    def beside(self, number=1, code=None):
        """Another tab on the same computer."""
        return Tab(self.page.context.new_page(), self.survey, number, code)

    @property
    def code(self):
        expect(self.page.locator("#participant")).to_be_visible()
        return self.page.inner_text("#participant")

    @property
    def answers(self):
        return self.page.eval_on_selector_all("input:checked", "all => all.map(one => one.value)")

    def answer(self, *places, choice=None):
        """The intended answers, to the questions with these numbers or to all."""
        for place, (_, code, intended) in enumerate(self.survey.sitting("", self.number), 1):
            if place in places or not places:
                self.page.locator(f'input[name="{code}"][value="{choice or intended}"]').click(force=True)

    def save(self, folder, button="#save"):
        with self.page.expect_download() as download:
            self.page.click(button)
        download.value.save_as(file := folder / download.value.suggested_filename)
        return file

    def press(self, words):
        self.page.get_by_role("button", name=words).click()

    def fits(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@each_layout
def test_two_people_on_one_computer_both_count(new_page, surveys, tmp_path, language, width):
    survey, words = surveys[language], load_wording(language).page
    first = Tab(new_page(width), survey)
    direction = first.page.evaluate("getComputedStyle(document.querySelector('fieldset')).direction")
    assert (direction, first.fits()) == ("rtl" if language == "arz" else "ltr", True)
    first.answer()
    first.save(tmp_path)
    expect(first.page.get_by_text(words["saved"])).to_be_in_viewport()

    second = first.beside()
    expect(second.page.get_by_text(words["who"])).to_be_in_viewport()
    assert second.fits()
    second.page.get_by_role("button", name=words["someone_new"]).dblclick()
    assert second.answers == []
    second.answer(choice=survey.connectives["temporal"])
    second.save(tmp_path)

    assert survey.read(tmp_path) == 0
    assert {code: row["items"] for code, row in survey.participants().items()} == {first.code: "5", second.code: "5"}
    assert {row["intended_share"] for row in survey.variants().values()} == {"0.5", ""}


def test_a_reload_goes_straight_on_until_the_answers_are_saved(new_page, surveys, tmp_path):
    tab = Tab(new_page(), surveys["en"])
    tab.answer()
    before = tab.code, tab.answers
    tab.page.reload()
    assert (tab.code, tab.answers) == before
    tab.save(tmp_path)
    tab.page.reload()
    expect(tab.page.locator("form")).to_be_hidden()
    # By mistake, which the next opening lets them undo.
    tab.press("Start as someone new")
    tab = tab.beside()
    expect(tab.page.locator("#who")).to_contain_text("Answered and saved: 7 of 7")
    tab.press(f"Go on as {before[0]}")
    assert (tab.code, tab.answers) == before


def test_someone_new_costs_the_one_before_no_answer(new_page, surveys):
    first = Tab(new_page(), surveys["en"])
    first.answer(1, 2)
    before = first.code, first.answers
    first.page.goto(first.page.url)
    first.press("Start as someone new")
    first.answer(5)
    back = first.beside()
    back.press(f"Go on as {before[0]}")
    assert (back.code, back.answers) == before


def test_the_page_also_asks_on_another_list_in_an_open_tab_and_behind_an_invitation(new_page, surveys, tmp_path):
    first = Tab(new_page(), surveys["en"])
    waiting = first.beside(2)
    first.answer()
    first.save(tmp_path)
    expect(waiting.page.locator("#who")).to_be_visible()
    other = first.beside(2)
    other.press(f"Go on as {first.code}")
    assert other.code == first.code

    invited = first.beside(code="P017")
    invited.answer(1)
    assert len(first.beside(code="P017").answers) == 1
    invited.page.click("#save")
    assert invited.save(tmp_path, "#save-anyway").name.endswith("-list-01-P017.csv")
    after = first.beside(code="P017")
    after.press("Start as someone new")
    code = after.code
    after.page.reload()
    assert (after.code, after.answers) == (code, [])
    assert code != "P017"


def test_starting_again_clears_only_this_list_and_only_once_confirmed(new_page, surveys):
    other = Tab(new_page(), surveys["en"], 2)
    other.answer(1, 2, 3)
    code, half = other.code, other.answers
    tab = other.beside()
    other.page.close()
    tab.press(f"Go on as {code}")
    tab.answer(4)
    tab.page.once("dialog", lambda dialog: dialog.dismiss())
    tab.press("Start again")
    assert (tab.code, len(tab.answers)) == (code, 1)
    tab.page.reload()
    tab.page.once("dialog", lambda dialog: dialog.accept())
    tab.press("Start again")
    assert tab.answers == []
    assert tab.code != code
    other = tab.beside(2)
    other.press(f"Go on as {code}")
    assert (other.code, other.answers) == (code, half)


@each_layout
def test_a_double_click_on_save_changes_no_answer_and_saves_nothing_unasked(new_page, surveys, language, width):
    tab = Tab(new_page(width), surveys[language])
    tab.answer(1, 3, 4, 5, 6, 7)
    before = tab.answers
    tab.page.locator("#save").scroll_into_view_if_needed()
    top = tab.page.evaluate("scrollY")
    tab.page.dblclick("#save")
    expect(tab.page.locator("#numbers")).to_have_text("2")
    assert (tab.answers, tab.page.evaluate("scrollY")) == (before, top)
    expect(tab.page.locator("#saved")).to_be_hidden()


def test_a_double_tap_answers_no_question_that_comes_under_the_finger(new_page, surveys):
    first = Tab(new_page(PHONE), surveys["en"])
    first.answer(1)
    tab = first.beside()
    button = tab.page.locator("#someone-new").bounding_box()
    tab.page.evaluate("""() => document.getElementById("someone-new").addEventListener("click", (event) =>
        scrollBy(0, document.querySelectorAll(".options")[1].getBoundingClientRect().top + 15 - event.y))""")
    x, y = button["x"] + 30, button["y"] + 10
    # Two clicks that each count as a first, with their own times, so that a slow machine cannot part them.
    session, now = tab.page.context.new_cdp_session(tab.page), time.time()
    for step, kind in enumerate(["mousePressed", "mouseReleased"] * 2):
        event = {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1, "timestamp": now + step / 20}
        session.send("Input.dispatchMouseEvent", event)
    assert tab.page.evaluate(f"Boolean(document.elementFromPoint({x}, {y}).closest('label'))")
    assert tab.answers == []


@each_layout
def test_skipped_questions_are_named_and_linked_with_saving_in_reach(new_page, surveys, tmp_path, language, width):
    tab = Tab(new_page(width, height=640), surveys[language])
    page, questions = tab.page, tab.page.locator("fieldset")
    tab.answer(1, 3, 4, 6)
    page.click("#save")
    expect(page.locator("#numbers a")).to_have_text(["2", "5", "7"])
    for link, place in [("#next", 2), ("#next", 5), ("#numbers a >> text=7", 7), ("#next", 2)]:
        page.click(link)
        question = questions.nth(place - 1)
        expect(question).to_be_focused()
        box = question.bounding_box()
        assert 0 <= box["y"] < box["y"] + box["height"] <= page.locator("footer").bounding_box()["y"]
        expect(page.locator("#save-anyway")).to_be_in_viewport(ratio=1)
    assert tab.fits()
    tab.answer(2)
    expect(page.locator("#numbers a")).to_have_text(["5", "7"])
    rows = read_csv(tab.save(tmp_path, "#save-anyway"))
    assert [place for place, row in enumerate(rows, 1) if not row["answer"]] == [5, 7]


def test_saving_stays_in_reach_after_the_last_skipped_question(new_page, surveys, tmp_path):
    tab = Tab(new_page(PHONE), surveys["en"])
    tab.answer(2, 3, 4, 5, 6, 7)
    tab.page.click("#save")
    tab.page.click("#next")
    tab.answer(1)
    expect(tab.page.locator("#save-all")).to_be_in_viewport(ratio=1)
    assert all(row["answer"] for row in read_csv(tab.save(tmp_path, "#save-all")))


@pytest.mark.parametrize("language", TARGETS)
def test_saving_no_answer_says_so_and_saves_no_file(new_page, surveys, language):
    tab, words = Tab(new_page(PHONE), surveys[language]), load_wording(language).page
    tab.page.click("#save")
    expect(tab.page.get_by_text(words["nothing"])).to_be_in_viewport()
    expect(tab.page.get_by_text(words["saved"])).to_be_hidden()
    expect(tab.page.locator("footer button:visible")).to_have_count(0)
    assert tab.downloads == []


def test_different_codes_give_different_files_in_any_script(new_page, surveys, tmp_path):
    survey, page = surveys["arz"], new_page()
    codes = ["أحمد", "محمد", "a b", "a_b", "x" * 40 + "1", "x" * 40 + "2"]
    for code in codes:
        tab = Tab(page, survey, code=code)
        tab.answer(1, 2, 3)
        page.click("#save")
        tab.save(tmp_path, "#save-anyway")
    assert survey.read(tmp_path) == 0
    assert set(survey.participants()) == set(codes)


def test_a_browser_without_storage_says_so_and_still_saves(new_page, surveys, tmp_path):
    page = new_page()
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('denied'); } })")
    tab = Tab(page, surveys["en"])
    expect(page.locator("#no-storage")).to_be_visible()
    tab.answer()
    file = tab.save(tmp_path)
    assert page.input_value("#copy") == file.read_text(encoding="utf-8-sig")
    assert [row["answer"] for row in read_csv(file)] == tab.answers


def test_what_a_released_page_kept_in_the_browser_or_in_a_file_is_still_taken(new_page, tmp_path):
    survey = Exported(shutil.copytree(ROOT / "tests/formats/1/survey", tmp_path / "survey"))
    answers = tmp_path / "answers"
    other = Tab(new_page(), survey, 2)
    other.answer(1, 2)
    code, half = other.code, other.answers
    # That page's "Start again" put the other list's answers out of reach.
    released = other.beside()
    released.page.once("dialog", lambda dialog: dialog.accept())
    released.press("Start again")
    released.answer()
    released.save(answers)

    write_survey(read_manifest(survey.folder), survey.folder)
    tab = other.beside()
    tab.press(f"Go on as {released.code}")
    assert tab.answers == released.answers
    tab = other.beside(2)
    tab.press(f"Go on as {code}")
    assert tab.answers == half
    tab.answer(3, 4)
    tab.save(answers)
    assert survey.read(answers) == 0
    assert {name: row["items"] for name, row in survey.participants().items()} == {released.code: "2", code: "2"}
