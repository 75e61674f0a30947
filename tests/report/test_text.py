import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from connectives.harness.display import text
from tests.report.runs import preference, stance

AWKWARD = '<b>Fares</b> rose | from $5 to $7_50 & "50%" {more} \\n *so* [we](left)'
LINES = st.text("ab <>&|*_`[]()\\$#~!{}%^\"'-\n\tلك", max_size=30)


def test_users_text_stays_text_in_the_page_and_the_tables(report):
    made = report(stance(text=AWKWARD, task=AWKWARD, user_data=True, variant=AWKWARD, warnings=[AWKWARD]), quote=True)
    assert "<b>Fares" not in made.page
    assert f'dir="auto">{AWKWARD}</td>' in unescape(made.page)
    (file,) = (made.folder / "tables").glob("*--errors.md")
    shown = MarkdownIt("commonmark").enable("table").render(file.read_text())
    assert [unescape(cell) for cell in re.findall("<td[^>]*>([^<]*)</td>", shown)][2:4] == [AWKWARD, "attack"]
    assert (
        r"\textless{}b\textgreater{}Fares\textless{}/b\textgreater{} rose \textbar{} from \$5 to \$7\_50 \& "
        r"\textquotedbl{}50\%\textquotedbl{} \{more\} \textbackslash{}n {*}so{*} {[}we{]}(left)"
    ) in file.with_suffix(".tex").read_text().replace(r"\allowbreak{}", "")


@given(LINES)
def test_any_markdown_cell_reads_back_as_it_was_typed(line):
    shown = MarkdownIt("commonmark").enable("table").render(f"| a | b |\n|---|---|\n| {text.markdown(line)} | end |")
    shown = re.sub('<span dir="rtl">([لك ]+)</span>', r"\1", shown)
    assert [unescape(cell) for cell in re.findall("<td>([^<]*)</td>", shown)] == [" ".join(line.split()), "end"]


@given(LINES)
def test_no_active_character_reaches_latex(line):
    rest = re.sub(r"\\text[a-z]+\{\}|\\[#$%&_{}]|\{[\[\]*]\}", "x", text.latex(line))
    rest = re.sub(r"\\textarabic\{[لك ]+\}|(?<=[-'])\{\}", "x", rest)
    assert not re.search(r"[\\#$%&_{}^~\[\]\n]|--|''", rest)


def test_arabic_runs_right_to_left_in_every_format(report):
    made = report(preference(task="arz", biased=True))
    target = "الساعة بقت عشرة، ___ رجعنا مشي."
    assert f'dir="rtl" lang="ar">{target}</td>' in made.page
    assert '<bdi lang="ar">عشان كده</bdi> has 3 tokens' in made.page
    escaped = target.replace("_", r"\_")
    assert f'<span dir="rtl">{escaped}</span>' in made.file("arz--small--item-errors.md")
    assert rf"\textarabic{{{escaped}}}" in made.file("arz--small--item-errors.tex")
    assert "XeLaTeX" in made.file("arz--small--item-errors.tex")


def test_arabic_reaches_matplotlib_as_typed_since_it_shapes_the_letters_itself(report, figures):
    report(preference(task="arz"))
    assert figures["arz--small--top3"].legends[0].get_texts()[0].get_text() == "لكن"


@pytest.mark.parametrize(
    ("names", "slugs"),
    [(["My File.csv", "my file.CSV"], ["my-file-csv", "my-file-csv-2"]), (["جمل", "أخرى"], ["846f77", "f6ed05"])],
)
def test_file_names_are_plain_and_distinct(names, slugs):
    assert text.unique_slugs(names) == slugs
