import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from connectives import Scorer, load_corpus
from connectives.harness.stance.comments import Comment
from connectives.harness.stance.recipes import RECIPES, SETS, for_corpus, random_sets
from connectives.harness.stance.signals.connectives import Connectives
from connectives.harness.tasks.stance import paper


@pytest.mark.real_model
@pytest.mark.parametrize(
    "model", ["distilbert/distilbert-base-uncased", "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"]
)
def test_paper_reproduces_the_probabilities_that_the_authors_released(model, corpora, reference):
    scorer = Scorer.from_pretrained(model, dtype="float32")
    for corpus in ("ibmcs", "perspectrum"):
        rows = pd.concat(split.to_pandas() for split in load_corpus(corpus, corpora).values())
        quirks = [rows.premise.str.match(r"A [a-z ]+$"), rows.premise.str.endswith(". "), rows.claim.str.endswith(".")]
        rows = pd.concat([rows.sample(12, random_state=0), *(rows[quirk].head(2) for quirk in quirks)])
        table = Connectives(recipe=RECIPES["paper"]).read(scorer, list(map(Comment, rows.claim, rows.premise)))
        ours = pd.DataFrame(table.values, columns=[f"{model.split('/')[1]}_{f.name}" for f in table.columns])
        theirs = pd.read_csv(reference / f"probabilities_{corpus}.csv").iloc[rows.position]
        shared = ours.columns.intersection(theirs.columns)
        assert len(shared) == (18 if corpus == "ibmcs" else 1)
        np.testing.assert_allclose(ours[shared], np.log(theirs[shared]), atol=1e-3, rtol=0)


def test_our_copy_of_table_3_agrees_with_the_released_probabilities(reference):
    theirs = pd.read_csv(reference / "probabilities_ibmcs.csv")
    for column in theirs.filter(regex="^roberta-large_").columns:
        printed = paper.SPEARMAN[column.split("_")[1]][paper.CORPORA.index("ibmcs")]
        assert spearmanr(theirs[column], theirs.stance)[0] == pytest.approx(printed, abs=0.006)


def test_the_sets_have_the_sizes_that_the_paper_gives():
    sizes = {"group1": 24, "group2": 12, "group3": 5, "attack": 18, "support": 12, "both": 6, "other": 12, "all": 36}
    assert {name: len(words) for name, words in SETS.items()} == sizes
    assert len({frozenset(draw) for draw in random_sets(0)}) == 5
    assert all(len(set(draw)) == 24 and set(draw) > set(SETS["other"]) for draw in random_sets(0))


@pytest.mark.parametrize(
    ("recipe", "claim", "premise", "expected"),
    [
        ("paper", "Ban cars.", "A bus is cleaner", "Ban cars [MASK] abus is cleaner"),
        ("paper", "Ban cars. ", "A UN study agrees. ", "Ban cars. [MASK] a un study agrees."),
        ("plain", "Ban cars. ", "A UN study agrees. ", "Ban cars [MASK] a UN study agrees."),
        ("plain", "Ban {premise}", "I say {claim} \\1", "Ban {premise} [MASK] I say {claim} \\1"),
        (
            "best",
            "This house would ban cars",
            "They do n't help , we say .",
            "We should ban cars. [MASK], they don't help, we say.",
        ),
        ("best", "This house believes that cars harm us", "NASA agrees", "Cars harm us. [MASK], NASA agrees."),
        (
            "best",
            "This house believes in cars",
            "they cost .5 more",
            "We should support cars. [MASK], they cost .5 more.",
        ),
    ],
)
def test_each_recipe_words_a_pair_as_documented(recipe, claim, premise, expected):
    assert "[MASK]".join(RECIPES[recipe].templates[0].fill(Comment(claim, premise))) == expected


def test_plain_scores_the_published_masked_columns():
    for row in load_corpus("sample")["test"]:
        texts = ["[MASK]".join(one.fill(Comment(row["claim"], row["premise"]))) for one in RECIPES["plain"].templates]
        assert texts == [row["masked_clwp"], row["masked_plwc"]]


def test_paper_keeps_the_space_before_the_full_stop_of_argmin_claims():
    reverse = for_corpus(RECIPES["paper"], "argmin").templates[1]
    assert reverse.fill(Comment("Cloning should be permitted.", "It helps .")) == (
        "It helps ",
        " cloning should be permitted .",
    )


def test_a_set_keeps_each_connective_in_its_order():
    recipe = RECIPES["paper"].with_connectives(["so", "but", "as a result"])
    assert [list(template.connectives) for template in recipe.templates] == [["but", "as a result"], ["so"]]


def test_paper_never_cuts_a_connective_of_the_users_own(tiny_model):
    scorer, recipe = Scorer.from_pretrained(tiny_model), RECIPES["paper"].with_connectives(["as a result"])
    scored = Connectives(recipe=recipe).read(scorer, [Comment("We left", "it rained")]).values
    assert scored == scorer.score(["We left [MASK] it rained"], ["as a result"])


def test_a_file_named_like_argmin_is_not_treated_as_argmin():
    assert for_corpus(RECIPES["paper"], "argmining") == RECIPES["paper"]


def test_a_set_opens_the_sentence_with_a_capital_where_the_recipe_does():
    assert RECIPES["best"].with_connectives(["but", "But", "as a result"]).connectives == ["But", "As a result"]
