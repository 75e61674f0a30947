"""The survey page in a browser, from export through answering to import. No answer here is a person's."""

import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from connectives.harness.survey.design import write_survey
from connectives.harness.survey.manifest import load_wording, read_manifest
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
                self.page.locator(f'input[name="{code}"][value="{choice or intended}"]').click()

    def save(self, folder, button="#save"):
        with self.page.expect_download() as download:
            self.page.click(button)
        download.value.save_as(file := folder / download.value.suggested_filename)
        return file

    def press(self, words):
        self.page.get_by_role("button", name=words).click()

    def asks(self):
        expect(self.page.locator("#someone-new")).to_be_visible()
        expect(self.page.locator("form")).to_be_hidden()

    def tap_twice(self, button, slip=0):
        """The page's clock stands still in between, so that a slow machine cannot part the taps."""
        self.page.locator(button).click(trial=True)
        box = self.page.locator(button).bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.clock.pause_at(self.page.evaluate("Date.now() / 1000 + 60"))
        self.page.touchscreen.tap(x, y)
        self.page.clock.run_for(400)
        self.page.touchscreen.tap(x, y + slip)
        self.page.clock.resume()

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


def test_two_tabs_of_one_list_are_two_sittings(new_page, surveys, tmp_path):
    survey = surveys["en"]
    first = Tab(new_page(), survey)
    second = first.beside()
    expect(first.page.locator("#participant")).to_be_hidden()
    for place in range(1, 8):
        first.answer(place, choice="so")
        second.answer(place, choice="but")
    for tab, choice in [(first, "so"), (second, "but")]:
        tab.page.reload()
        assert {(row["participant"], row["answer"]) for row in read_csv(tab.save(tmp_path))} == {(tab.code, choice)}
    assert first.code != second.code


def test_a_link_with_a_code_asks_whoever_opens_it_after_its_first_answer(new_page, surveys):
    first = Tab(new_page(), surveys["en"], code="P017")
    waiting = first.beside(code="P017")
    first.answer(1, 2)
    half = first.answers
    waiting.asks()
    first.page.close()

    second = waiting.beside(code="P017")
    second.asks()
    second.press("Start as someone new")
    assert second.answers == []
    second.answer(5)
    assert second.code != "P017"

    own_link = second.beside(code="P018")
    own_link.answer(1)
    assert own_link.code == "P018"
    back = second.beside(code="P017")
    back.press("Go on as P017")
    assert (back.code, back.answers) == ("P017", half)


@pytest.mark.parametrize("code", [None, "P017"])
def test_a_saved_sitting_is_closed_but_gives_its_file_again(new_page, surveys, tmp_path, code):
    tab = Tab(new_page(), surveys["en"], code=code)
    tab.answer()
    saved, code = tab.save(tmp_path).read_bytes(), tab.code
    expect(tab.page.locator("form")).to_be_hidden()
    tab.page.goto("about:blank")
    for arrive in (tab.page.go_back, tab.page.reload):
        arrive()
        tab.asks()
        expect(tab.page.get_by_role("button", name="Go on as")).to_have_count(0)
        assert tab.save(tmp_path, f"#who button:has-text('{code}')").read_bytes() == saved
        expect(tab.page.locator("form")).to_be_hidden()

    tab.press("Start again")
    tab.press("Start as someone new")
    tab.answer(1, choice="when")
    assert tab.code != code
    assert tab.beside().save(tmp_path, f"#who button:has-text('{code}')").read_bytes() == saved


def test_a_tab_whose_sitting_went_on_in_another_says_so_and_saves_all_of_it(new_page, surveys, tmp_path):
    first = Tab(new_page(), surveys["en"])
    first.answer(1, 2)
    code, second = first.code, first.beside()
    second.press(f"Go on as {code}")
    second.answer(3, 4, 5, 6, 7)
    expect(first.page.get_by_text("continued in another tab")).to_be_in_viewport()
    expect(first.page.locator("#earlier")).to_contain_text("7 of 7")
    first.press(f"Go on as {code}")
    second.asks()
    assert all(row["answer"] for row in read_csv(first.save(tmp_path)))


def test_a_tab_that_slept_through_the_news_writes_nothing(new_page, surveys):
    page = new_page()
    page.add_init_script("addEventListener('storage', (event) => event.stopImmediatePropagation())")
    first = Tab(page, surveys["en"])
    first.answer(1, choice="so")
    second = first.beside()
    second.press("Go on as")
    second.answer(1, 2, choice="but")
    first.answer(3)
    first.asks()
    second.page.reload()
    assert second.answers == ["but", "but"]


def test_saving_the_shorter_of_two_sittings_names_the_longer(new_page, surveys, tmp_path):
    first = Tab(new_page(PHONE), surveys["en"])
    second = first.beside()
    first.answer(1, 2)
    second.answer()
    code = second.code
    first.page.click("#save")
    first.press("Other unsaved answers in this browser: 7 of 7")
    first.press(f"Go on as {code}")
    assert all(row["answer"] for row in read_csv(first.save(tmp_path)))


@pytest.mark.parametrize("leave", ["another address", "back", "start again"])
def test_only_a_reload_goes_straight_on_and_an_unsaved_sitting_can_be_reached_again(new_page, surveys, leave):
    tab = Tab(new_page(), surveys["en"])
    tab.answer(1, 2)
    code, half = tab.code, tab.answers
    tab.page.reload()
    assert (tab.code, tab.answers) == (code, half)
    if leave == "start again":
        tab.press("Start again")
    elif leave == "back":
        tab.page.goto("about:blank")
        tab.page.go_back()
    else:
        tab.page.goto(tab.page.url + "?from=mail")
    tab.asks()
    tab.press("Start as someone new")
    tab.answer(5)
    back = tab.beside()
    back.press(f"Go on as {code}")
    assert (back.code, back.answers) == (code, half)


def test_another_list_offers_the_last_code_so_that_the_import_knows_the_person(new_page, surveys):
    first = Tab(new_page(), surveys["en"])
    first.answer(1, 2)
    other = first.beside(2)
    other.press(f"Go on as {first.code}")
    other.answer(3)
    first.answer(4)
    assert (other.code, len(other.answers), len(first.answers)) == (first.code, 1, 3)


def test_up_and_down_scroll_and_only_deliberate_keys_choose(new_page, surveys):
    tab = Tab(new_page(height=500), surveys["en"])
    page = tab.page
    tab.answer(1)
    chosen = tab.answers
    for key in ("ArrowDown", "ArrowRight", "ArrowUp", "ArrowUp"):
        page.keyboard.press(key)
        assert tab.answers == chosen

    options = page.locator("fieldset").nth(2).locator("input")
    options.first.focus()
    top = page.evaluate("scrollY")
    page.keyboard.press("ArrowDown")
    page.wait_for_function("top => scrollY !== top", arg=top)
    assert tab.answers == chosen
    for key, place in [("Space", 0), ("ArrowRight", 1), ("ArrowDown", 1), ("ArrowRight", 2), ("ArrowUp", 2)]:
        page.keyboard.press(key)
        assert tab.answers == [*chosen, options.nth(place).input_value()]


@pytest.mark.parametrize(
    ("texts", "words", "leftwards"),
    [
        (
            ("أختي بتحب الشغل على Linux.", "Dell عملت عرض على جهاز XPS.", "HP كانت أرخص منه بكتير."),
            ["Linux", "Dell", "XPS", "_____", "HP"],
            True,
        ),
        (("We were lost.", "The sign said شمال.", "يمين was the way."), ["sign", "شمال", "_____", "يمين"], False),
    ],
)
def test_the_gap_keeps_its_place_between_words_of_the_other_direction(new_page, tmp_path, texts, words, leftwards):
    rows = [("context", "arg1", "arg2", "label"), (*texts, "so"), (texts[0] * 2, *texts[1:], "but")]
    assert command("export", "--data", write_csv(tmp_path / "items.csv", rows), "--output", tmp_path / "survey") == 0
    tab = Tab(new_page(), Exported(tmp_path / "survey"))
    tab.page.add_style_tag(content="legend { white-space: nowrap }")
    places = tab.page.locator("legend", has_text=words[-1]).evaluate(
        """(legend, words) => words.map((word) => {
            const nodes = document.createTreeWalker(legend, NodeFilter.SHOW_TEXT), range = new Range();
            while (nodes.nextNode() && !nodes.currentNode.data.includes(word));
            range.setStart(nodes.currentNode, nodes.currentNode.data.indexOf(word) + 1);
            range.setEnd(nodes.currentNode, range.startOffset + 1);
            return range.getBoundingClientRect().x;
        })""",
        words,
    )
    assert places == sorted(places, reverse=leftwards)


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


@pytest.mark.parametrize(("language", "slip"), [("en", 0), ("en", 30), ("arz", -30)])
def test_the_second_tap_of_a_double_one_does_nothing(new_page, surveys, language, slip):
    page = new_page(PHONE, height=640, has_touch=True, is_mobile=True)
    page.clock.install()
    tab = Tab(page, surveys[language])
    tab.answer(1, 2)
    code = tab.code
    page.evaluate("""() => {
        window.reached = [];
        for (const part of document.querySelectorAll("main, footer"))
            part.addEventListener("click", (event) => reached.push(event.target.closest("button")?.id));
    }""")
    buttons = ["save", "save-anyway", "restart", "someone-new"]
    for button in buttons:
        tab.tap_twice(f"#{button}", slip)
    assert page.evaluate("reached") == buttons
    assert (tab.answers, len(tab.downloads)) == ([], 1)
    page.reload()
    expect(page.locator("#earlier")).to_contain_text(code)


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
    expect(tab.page.locator("footer button:visible")).to_have_text(["✕"])
    assert tab.downloads == []


@pytest.mark.parametrize("later", [False, True], ids=["at once", "on opening the page again"])
def test_a_stray_tap_on_saving_loses_nothing(new_page, surveys, tmp_path, later):
    survey = surveys["en"]
    tab = Tab(new_page(PHONE, height=640, has_touch=True, is_mobile=True), survey)
    tab.answer(1, 2)
    tab.page.click("#save")
    onwards, saving = (tab.page.locator(one).bounding_box() for one in ("#next", "#save-anyway"))
    assert saving["x"] - onwards["x"] - onwards["width"] >= 20
    first, code = tab.save(tmp_path / "first", "#save-anyway"), tab.code
    if later:
        tab = tab.beside()
    tab.press(f"Go on as {code}" if later else "Answer the remaining questions")
    expect(tab.page.locator("fieldset input").first).to_be_disabled()
    tab.answer(3, 4, 5, 6, 7)
    assert all(row["answer"] for row in read_csv(tab.save(tmp_path / "second")))
    assert survey.read(first, tmp_path / "second") == 0
    assert survey.participants()[code]["items"] == "5"


def test_the_thanks_name_the_file_and_offer_it_again_and_a_partly_copied_text_is_refused(
    new_page, surveys, tmp_path, capsys
):
    tab = Tab(new_page(permissions=["clipboard-read"]), surveys["en"])
    tab.answer()
    file = tab.save(tmp_path)
    expect(tab.page.locator("#saved")).to_contain_text(file.name)
    expect(tab.page.locator("#go-on")).to_be_hidden()
    assert tab.save(tmp_path / "again", "#again").read_bytes() == file.read_bytes()
    tab.press("Copy the whole text")
    lines = tab.page.evaluate("navigator.clipboard.readText()").splitlines()
    assert lines == file.read_text(encoding="utf-8-sig").splitlines()
    (tmp_path / "pasted.txt").write_text("\n".join(lines[:5]))
    assert tab.survey.read(tmp_path / "pasted.txt") == 1
    assert "4 of its list's 7 questions" in capsys.readouterr().err


def test_the_code_is_in_sight_from_the_first_answer_and_the_links_own_sitting_comes_first(new_page, surveys):
    own = Tab(new_page(PHONE), surveys["en"], code="P001")
    own.answer(1)
    expect(own.page.locator("#participant")).to_be_in_viewport()
    own.beside(code="P002").answer(1, 2)
    expect(own.beside(code="P001").page.locator("#who button").first).to_have_text("Go on as P001")


def test_the_list_of_skipped_questions_is_small_near_by_keyboard_and_closes(new_page, surveys):
    tab = Tab(new_page(320, height=568), surveys["en"])
    page = tab.page
    tab.answer(1)
    page.click("#save")
    assert page.locator("footer").bounding_box()["height"] < 568 / 3
    for key in ("Enter", "Tab", "Space", "Tab"):
        page.keyboard.press(key)
    assert len(tab.answers) == 2
    expect(page.locator("#next")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#incomplete")).to_be_hidden()
    page.click("#save")
    tab.press("Close this list")
    expect(page.locator("#incomplete")).to_be_hidden()


def test_arabic_instructions_run_from_the_right_and_keep_a_phone_number_in_order(new_page, surveys, tmp_path):
    write_survey(read_manifest(surveys["arz"].folder), tmp_path, "WhatsApp لو عندك أي سؤال كلمنا على 0100-123-4567")
    page = new_page()
    page.goto((tmp_path / "pages/list-01.html").as_uri())
    paragraph = page.locator("#intro p").first
    assert paragraph.evaluate("one => getComputedStyle(one).direction") == "rtl"
    places = paragraph.locator("bdi").evaluate(
        """(number) => [0, 5, 9].map((at) => {
            const range = new Range();
            range.setStart(number.firstChild, at);
            range.setEnd(number.firstChild, at + 1);
            return range.getBoundingClientRect().x;
        })"""
    )
    assert places == sorted(places)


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


@pytest.mark.parametrize("fault", ["forbidden", "full"])
def test_without_storage_the_page_says_so_asks_before_leaving_and_still_saves(new_page, surveys, tmp_path, fault):
    page = new_page()
    if fault == "forbidden":
        page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('no'); } })")
    tab = Tab(page, surveys["en"])
    tab.answer(1)
    if fault == "full":
        page.evaluate("""() => {
            for (let size = 2 ** 23; size >= 1; size /= 2) try { localStorage[size] = "x".repeat(size); } catch {}
        }""")
    tab.answer()
    expect(page.locator("#no-storage")).to_be_visible()
    with page.expect_event("dialog") as leaving:
        page.close(run_before_unload=True)
    leaving.value.dismiss()
    tab.press("Start again")
    tab.press("Go on as")
    file = tab.save(tmp_path)
    assert page.input_value("#copy") == file.read_text(encoding="utf-8-sig")
    assert [row["answer"] for row in read_csv(file)] == [intended for *_, intended in tab.survey.sitting("", 1)]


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
    invited = other.beside(code="lab/7")
    invited.answer(2, 3)

    write_survey(read_manifest(survey.folder), survey.folder)
    tab = other.beside()
    tab.press(f"Go on as {released.code}")
    assert tab.answers == released.answers
    tab = other.beside(code="lab/7")
    tab.press("Go on as lab/7")
    assert tab.answers == invited.answers
    tab = other.beside(2)
    tab.press(f"Go on as {code}")
    assert tab.answers == half
    tab.answer(3, 4)
    tab.save(answers)
    assert survey.read(answers) == 0
    assert {name: row["items"] for name, row in survey.participants().items()} == {released.code: "2", code: "2"}
