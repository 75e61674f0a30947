import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectives import Scorer
from connectives.harness.models.gaps import as_gap
from connectives.harness.models.local.methods import Question
from connectives.text import Casing
from tests import tiny

FAMILIES = {"wordpiece": "bert", "bpe": "roberta", "sentencepiece": "xlm-roberta"}
WORDS = "It rained all day we left early the river rose 12 (nobody) was hurt"
ARABIC = "الأكل كان كتير، [MASK] أنا لسه جعان يا كريم."


@pytest.fixture(scope="module")
def scorers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("families")
    return {name: Scorer.from_pretrained(tiny.save(folder / name, kind, name)) for name, kind in FAMILIES.items()}


CLAUSES = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=5)
SPACES = st.sampled_from([" ", "  ", "\u00a0", "\t", " \n", "\u200e "])


@pytest.mark.parametrize("family", FAMILIES)
@given(
    first=CLAUSES | st.just([]),
    before=st.sampled_from(["", ",", ".", ";", "?", '."']),
    word=st.sampled_from(["so", "However", "as a result", "zebra"]),
    after=st.sampled_from(["", ",", ":"]),
    second=CLAUSES,
    space=SPACES,
    cramped=st.booleans(),
)
def test_a_pass_has_the_ids_of_the_whole_tidied_sentence(
    scorers, family, first, before, word, after, second, space, cramped
):
    scorer, before = scorers[family], before * bool(first)
    gap = as_gap(
        f"{space.join(first)}{before}{'' if cramped and before else space}[MASK]{after}{space}{space.join(second)}.\n",
        0,
    )
    *_, last = scorer._method.terms(gap, scorer._tokenizer.sides([gap])[0], Question((word,)))
    ids = list(last.input.ids)
    ids[last.input.position] = last.tokens[0]
    assert (
        ids
        == scorer._tokenizer.tokenizer(f"{' '.join(first)}{before} {word}{after} {' '.join(second)}.".strip())[
            "input_ids"
        ]
    )


def test_decomposed_accents_are_composed():
    text = "Le café a fermé, [MASK] il est allé à côté."
    assert as_gap(unicodedata.normalize("NFD", text), 0) == as_gap(text, 0)


@pytest.mark.parametrize(
    "text",
    [
        "هوا سرد بود، [MASK] ما بیرون رفتیم.",
        "کتاب را خواندم، [MASK] نفهمیدم.",
        "بارش ہو رہی تھی، [MASK] ہم گھر پر رہے۔",
    ],
)
def test_persian_and_urdu_keep_their_letters(text):
    assert "[MASK]".join(as_gap(text, 0)[:2]) == text


def test_a_mask_that_touches_a_letter_stays_and_is_a_warning_in_latin_script_alone(scorers, caplog):
    for text in ("下雨了,[MASK]我们走了", "الدنيا مطرت، [MASK]مشينا", "It rained [MASK]we left"):
        assert "[MASK]".join(as_gap(text, 0)[:2]) == text
        scorers["bpe"].score([text], ["so"])
        assert ("touches a letter" in caplog.text) == text.isascii()


def test_a_capital_is_kept_where_it_also_stands_inside_a_sentence():
    casing = Casing.of(["Wir kaufen Brot, weil sie Hunger hat.", "Dr. Ann left. The end: Now."])
    clauses = ["Brot ist teuer.", "Sie isst.", "Ann came.", "The end came.", "Now we go."]
    assert [casing.inside(clause)[0] for clause in clauses] == list("BsAtn")


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("model", "texts", "words", "right"),
    [
        ("xlm-roberta-base", ["The film was dull. [MASK], the music was good."], ["Also"], -3.56),
        (
            "roberta-base",
            [
                f"The kettle broke,{space}[MASK] we drank juice.{end}"
                for space, end in (("", ""), ("  ", ""), ("\u00a0", ""), (" ", "\n"))
            ],
            ["so"],
            -2.77,
        ),
        (
            "xlm-roberta-base",
            [ARABIC.replace("، ", "،"), ARABIC.replace("ك", "ک").replace("ي", "ی")],
            ["لكن", "لکن"],
            -1.02,
        ),
    ],
)
def test_a_slip_at_the_gap_does_not_move_a_real_score(model, texts, words, right):
    np.testing.assert_allclose(
        Scorer.from_pretrained(f"FacebookAI/{model}", dtype="float32").score(texts, words), right, atol=0.01
    )
