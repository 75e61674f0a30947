import unicodedata

import numpy as np
import pandas as pd
import pytest
import transformers
from hypothesis import given
from hypothesis import strategies as st

from connectives import InputError, Scorer
from connectives.files import digest
from connectives.harness.models.base import Spelling
from connectives.harness.models.gaps import as_gaps
from connectives.harness.models.loading import open_model
from connectives.harness.models.local.methods import GapTokenizer, Question
from connectives.harness.models.options import ModelOptions
from connectives.harness.scores import score_table
from connectives.harness.stance.comments import Comment
from connectives.harness.stance.recipes import RECIPES
from connectives.harness.stance.saving import SavedClassifier
from connectives.text import COMMON_NAMES, MASK, Casing, lower_first, so_but_parts, stance_parts
from tests import tiny
from tests.formats import STORED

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
    typed = f"{space.join(first)}{before}{'' if cramped and before else space}[MASK]{after}{space}{space.join(second)}."
    written = (word[0].lower() if first and before in ("", ",", ";") else word[0].upper()) + word[1:]
    if first and before not in ("", ",", ";") and " ".join(first).islower():
        written = word
    sentence = f"{' '.join(first)}{before} {written}{after} {' '.join(second)}.".strip()
    assert put_back(scorer._tokenizer, f"{typed}\n", [word]) == [whole(scorer._tokenizer, sentence)]


def tidied(text):
    [gap] = as_gaps([text])
    return MASK.join(gap[:2])


def whole(words, sentence):
    return tuple(words.tokenizer(sentence, add_special_tokens=False)["input_ids"])


def put_back(words, text, connectives):
    [cuts] = words.cuts(list(as_gaps([text])), Question(tuple(connectives)))
    found = {column: left + ids + right for (left, right), some in cuts for column, ids in some.tokens.items()}
    return [found[column] for column in range(len(connectives))]


UNSPACED = {
    "今天 下雨 了 我们 还是 出门 是 5 iPhone": ("，", "但是 所以 可"),
    "彼は 疲れ ていた 早く 寝た で の 5": ("、", "ので しかし で"),
    "ฝน ตก เรา ออก ไป ต่": (" ", "แต่ ดังนั้น"),
}


@pytest.fixture(scope="module", params=["BertTokenizer", "RobertaTokenizer", "XLMRobertaTokenizer"])
def merging(request):
    """A tokenizer with tokens that reach across the edges of connectives."""
    lines = [
        first + mark + word + second
        for known, (comma, connectives) in UNSPACED.items()
        for first in known.split()
        for mark in ("", comma)
        for word in connectives.split()
        for second in known.split()
    ]
    untrained = getattr(transformers, request.param)()
    return GapTokenizer(untrained.train_new_from_iterator([*lines, "a"], 500, show_progress=False), 512, "merging")


@pytest.mark.parametrize("known", UNSPACED, ids=["Chinese", "Japanese", "Thai"])
@given(data=st.data())
def test_that_holds_in_scripts_without_spaces(merging, known, data):
    comma, connectives = UNSPACED[known]
    clauses = st.lists(st.sampled_from(known.split()), min_size=1, max_size=4).map("".join)
    left, right = data.draw(clauses) + data.draw(st.sampled_from(["", comma])), data.draw(clauses)
    sentences = [whole(merging, left + word + right) for word in connectives.split()]
    assert put_back(merging, f"{left}{MASK}{right}", connectives.split()) == sentences


@pytest.mark.parametrize(
    ("given", "joined"),
    [
        (("今天下雨了，", "我们还是出门了。"), "今天下雨了，[MASK]我们还是出门了。"),
        ("今天下雨了， [MASK] Tom还是出门了。", "今天下雨了，[MASK]Tom还是出门了。"),
        (so_but_parts("天很冷", "今天下雨了。", "我们还是出门了。"), "天很冷。今天下雨了，[MASK]我们还是出门了。"),
        (stance_parts("雨が降った。", "早く寝た。"), "雨が降った、[MASK]早く寝た。"),
        (("ฝนตก", "เราออกไป"), "ฝนตก [MASK]เราออกไป"),
        (so_but_parts("", "ฝนตก", "เราออกไป"), "ฝนตก [MASK]เราออกไป"),
        (so_but_parts("", "We flew to 北京.", "It rained."), "We flew to 北京, [MASK] it rained."),
        (("비가 왔다.", "우리는 나갔다."), "비가 왔다. [MASK] 우리는 나갔다."),
        ("I don&#39;t agree &amp; never will, [MASK] R&amp;amp;D", "I don't agree & never will, [MASK] R&D"),
        (so_but_parts("", "He said &quot;no&quot;", "&quot;We left&quot;"), 'He said "no", [MASK] "we left"'),
        ("See ?a=1&copy=2&notes; [MASK] AT&T;", "See ?a=1&copy=2&notes; [MASK] AT&T;"),
    ],
)
def test_clauses_are_joined_as_their_script_is_written_and_without_entities(given, joined):
    assert tidied(given) == joined


def test_a_recipe_reads_entities_before_it_rewrites_a_pair():
    template = RECIPES["zero-shot"].templates[0]
    assert template.fill(Comment("Ban &quot;cars&quot;", "It&#39;s bad &amp;")) == template.fill(
        Comment('Ban "cars"', "It's bad &")
    )


def test_a_score_table_keeps_the_users_cell(scorers):
    cells = ["I don&#39;t agree, [MASK] we go.", "I don't agree, [MASK] we go."]
    table = score_table(scorers["bpe"], None, {"data": pd.DataFrame({"masked": cells}), "connectives": ["so"]})
    assert list(table["masked"]) == cells
    assert table["logp_so"][0] == table["logp_so"][1]


def test_a_turkish_capital_i_loses_no_dot_and_gains_none():
    clauses = ["Işıklar söndü.", "Irmak bu sabah yine dondu.", "It was cold in Diyarbakır.", "Ich bin müde."]
    assert [Casing.of(clauses).inside(clause)[0] for clause in clauses] == list("ııii")


class Recorder:
    name = "recorder"

    def score(self, texts, connectives):
        self.written = getattr(self, "written", {}) | dict.fromkeys(texts, " ".join(connectives))
        return [[-len(left)] * len(connectives) for left, _ in texts]


def test_a_users_model_gets_connectives_in_the_case_that_each_gap_calls_for():
    expected = {
        "": "So However I mean",
        "It rained. ": "So However I mean",
        'He said "no." ': "So However I mean",
        "It rained, ": "so however I mean",
        "It rained ": "so however I mean",
        "It rained: ": "so However I mean",
        "It rained... ": "so However I mean",
        "It rained in the U.S. ": "so However I mean",
        "it rained. ": "so However I mean",
    }
    model = Recorder()
    scores = open_model(model, ModelOptions(), "").score(
        [f"{left}[MASK] we go" for left in expected], ["so", "However", "I mean"]
    )
    assert {left: words for (left, _), words in model.written.items()} == expected
    assert scores[:, 0].tolist() == [-len(left) for left in expected]
    assert next(as_gaps(["Işıklar söndü. [MASK] dışarı çıktık."])).fit("işte") == "İşte"


def test_a_saved_classifier_and_the_recipe_paper_keep_their_tokens(scorers):
    recipe = SavedClassifier.load(STORED.parent / "2/zero-shot").signals["connectives"].recipe
    assert (recipe.tidying, RECIPES["paper"].tidying, RECIPES["best"].tidying) == (2, 0, 4)
    assert recipe.templates[0].fill(Comment("Go &amp; see.", "Işıklar söndü."), tidying=2) == (
        "Go &amp; see. ",
        ", işıklar söndü.",
    )
    for tidying in (0, 2):
        texts = [("It rained &amp; we go.", "we left"), ("It rained & we go.", "we left")]
        scores = scorers["bpe"].read(texts, ["so", "So"], spelling=Spelling(tidying=tidying)).log_probs
        assert len(set(scores.flat)) == 4


def test_decomposed_accents_are_composed():
    text = "Le café a fermé, [MASK] il est allé à côté."
    assert tidied(unicodedata.normalize("NFD", text)) == text


@pytest.mark.parametrize(
    "text",
    [
        "هوا سرد بود، [MASK] ما بیرون رفتیم.",
        "کتاب را خواندم، [MASK] نفهمیدم.",
        "بارش ہو رہی تھی، [MASK] ہم گھر پر رہے۔",
    ],
)
def test_persian_and_urdu_keep_their_letters(text):
    assert tidied(text) == text


@pytest.mark.parametrize(
    ("text", "word"),
    [("It rained, [MASK]we left.", "so"), ("It rained[MASK] we left.", "so"), ("Шёл дождь, [MASK]мы ушли.", "но")],
)
def test_a_connective_that_would_fuse_with_a_word_is_refused(scorers, text, word):
    for model in (scorers["bpe"], open_model(Recorder(), ModelOptions())):
        with pytest.raises(InputError, match="Put a space"):
            model.score([text], [word])


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Il part [MASK]il pleut.", "parce qu'"),
        ("Il part [MASK]'il pleut.", "parce qu"),
        ("الدنيا مطرت، [MASK]مشينا", "و"),
        ("下雨了,[MASK]Tom走了", "所以"),
    ],
)
def test_one_that_is_written_against_its_neighbour_stays(scorers, text, word):
    words = scorers["bpe"]._tokenizer
    assert put_back(words, text, [word]) == [whole(words, text.replace(MASK, word))]


def test_a_capital_is_kept_where_it_also_stands_inside_a_sentence():
    casing = Casing.of(["Wir kaufen Brot, weil sie Hunger hat.", "Dr. Ann left. The end: Now."])
    clauses = ["Brot ist teuer.", "Sie isst.", "Ann came.", "The end came.", "Now we go."]
    assert [casing.inside(clause)[0] for clause in clauses] == list("BsAtn")


@pytest.mark.parametrize(
    "clause", ["Tom left.", "Mary's dog barked.", "New York is far.", "“Egypt” won.", "Mr Li came."]
)
def test_a_common_name_keeps_its_capital_in_any_file_and_a_stored_recipe_keeps_its_rule(clause):
    assert Casing.of([clause]).inside(clause) == clause
    template, comment = RECIPES["best"].templates[0], Comment("It rained.", clause)
    assert template.fill(comment)[1] == f", {clause}"
    assert template.fill(comment, tidying=3)[1] == f", {lower_first(clause)}" != f", {clause}"


def test_other_words_lose_their_capital_beside_the_names():
    clauses = ["He left.", "New cars are dear.", "Will it rain?", "Ben dışarı çıktım ve eve döndüm."]
    assert [Casing.of([clause]).inside(clause)[0] for clause in clauses] == list("hnwb")


def test_the_names_on_which_saved_classifiers_rest_stay_the_same():
    assert digest(sorted(COMMON_NAMES)) == "3627cef1b05a"


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("model", "texts", "words", "right"),
    [
        ("xlm-roberta-base", ["The film was dull. [MASK], the music was good."], ["Also"], -3.56),
        ("xlm-roberta-base", ["彼は疲れていた[MASK]早く寝た。"], ["ので"], -0.845),
        (
            "xlm-roberta-base",
            [("今天下雨了，", "我们还是出门了。"), so_but_parts("", "今天下雨了。", "我们还是出门了。")],
            ["但是"],
            -1.459,
        ),
        ("roberta-base", ["It rained. [MASK] we left."], ["so", "So"], -1.32),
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
    np.testing.assert_allclose(Scorer.from_pretrained(f"FacebookAI/{model}").score(texts, words), right, atol=0.01)
