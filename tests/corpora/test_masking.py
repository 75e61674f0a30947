import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectives.cards import markdown_text
from connectives.dataset_scripts.builder import SO_BUT_FEATURES
from connectives.dataset_scripts.rows import STANCE_COLUMNS, alpha, so_but_row, stance_row
from connectives.errors import InputError
from connectives.text import MASK, lower_first, so_but_parts, split_target, stance_parts, strip_final_punctuation


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A bus came to Leeds.", "a bus came to Leeds."),
        ("It's late", "it's late"),
        ("Anti-EU votes", "anti-EU votes"),
        ('"Never" is long', '"never" is long'),
        ("Élan helps", "élan helps"),
    ],
)
def test_only_the_first_letter_is_lowered(text, expected):
    assert lower_first(text) == expected


@pytest.mark.parametrize(
    "text",
    ["I left", "I'll go", "I’m in", "NASA paid", "TVs break", "U.S. law", "CO2 rose", "X-rays", "A-levels", "مشيت", ""],
)
def test_i_and_acronyms_keep_their_capitals(text):
    assert lower_first(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("it is so . ", "it is so"),
        ("Really?!", "Really"),
        ('He said "no."', 'He said "no"'),
        ("It rose (by 5%).", "It rose (by 5%)"),
        ("فين الشنطة؟\u200f", "فين الشنطة"),
        ("الجو حر،", "الجو حر"),
    ],
)
def test_final_punctuation_is_dropped(text, expected):
    assert strip_final_punctuation(text) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (("I hate queues.", "The shop was full.", "We left."), "I hate queues. The shop was full, [MASK] we left."),
        ((" I hate queues ", "It was full", "I left"), "I hate queues. It was full, [MASK] I left"),
        (('He said "Run!"', "It rained.", "We ran."), 'He said "Run!" It rained, [MASK] we ran.'),
        (("", "It rained.", "We left."), "It rained, [MASK] we left."),
        (("بكره الزحمة", "المحل زحمة.", "مشيت."), "بكره الزحمة. المحل زحمة، [MASK] مشيت."),
        (("", "الـ smartphone غالي.", "سبته."), "الـ smartphone غالي، [MASK] سبته."),
        (("", "The sign said ممنوع.", "We left."), "The sign said ممنوع, [MASK] we left."),
    ],
)
def test_so_but_items_are_joined_as_one_text(fields, expected):
    assert MASK.join(so_but_parts(*fields)) == expected


@given(st.text(), st.text())
def test_masking_changes_nothing_but_the_seam(first, second):
    left, right = stance_parts(first, second)
    assert left.endswith(" ") and right.startswith(" ")
    assert right[1:].casefold() == second.strip().casefold()
    assert [c for c in left if c.isalnum()] == [c for c in first if c.isalnum()]


@pytest.mark.parametrize(
    "parts",
    [
        ("It costs 3.50.", "I'll take two."),
        ("Dr. Amin was away.", "We waited."),
        ("It shut at 5 p.m. that day!", "We knocked."),
        ("المحل قفل.", "روحنا"),
    ],
)
def test_a_target_splits_into_its_two_sentences(parts):
    assert split_target("  ".join(parts)) == parts


@pytest.mark.parametrize("target", ["", "It rained.", "It rained. We left. They stayed.", "The U.S. Army left."])
def test_a_target_that_is_not_clearly_two_sentences_is_refused(target):
    with pytest.raises(InputError, match="arg1 and arg2"):
        split_target(target)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [(7, 1, 0.6771), (8, 1, 0.7119), (9, 1, 0.7400), (9, 2, 0.5736), (6, 1, 0.6327), (12, 1, 0.7988), (5, 0, 1)],
)
def test_alpha_reproduces_the_papers_values(first, second, expected):
    assert alpha([first, second, 0, 0]) == pytest.approx(expected, abs=5e-5)


def test_alpha_needs_two_participants():
    assert alpha([1, 0, 0, 0]) is None
    assert alpha([0, 0, 0, 0]) is None


def test_a_stance_row_keeps_the_text_and_masks_both_orders():
    row = stance_row(id="1", topic="t", claim="Parks matter. ", premise=" Trees give shade!", label=1)
    assert list(row) == list(STANCE_COLUMNS)
    assert (row["claim"], row["premise"]) == ("Parks matter. ", " Trees give shade!")
    assert row["masked_clwp"] == "Parks matter [MASK] trees give shade!"
    assert row["masked_plwc"] == "Trees give shade [MASK] parks matter."


def test_votes_fill_the_participant_columns():
    item = {"id": "1", "pair_id": "p", "scenario_id": "s", "context": "", "arg1": "A", "arg2": "B", "source": "test"}
    row = so_but_row(**item, label=0, votes={"causal": 9, "concessive": 1})
    assert list(row) == list(SO_BUT_FEATURES)
    assert (row["connective"], row["participants"], row["intended_share"]) == ("but", 10, 0.1)
    assert row["agreement"] == pytest.approx(0.74)
    with pytest.raises(InputError, match="Votes are for"):
        so_but_row(**item, label=0, votes={"so": 3})


def test_users_text_stays_text_in_a_card():
    assert markdown_text("a|b\n<i>[x](y)") == r"a\|b \<i\>\[x\](y)"
