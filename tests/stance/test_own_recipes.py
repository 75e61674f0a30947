"""A recipe as a YAML file or a dict, sides and parameters as dicts, and the connectives as features."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import connectives
from connectives import ConnectiveFeatures, InputError, Scorer, StanceClassifier
from connectives.harness.cli.main import main
from connectives.harness.stance.comments import Comment
from connectives.harness.stance.own_recipes import read_recipe
from connectives.harness.stance.recipes import BUILT_IN, RECIPES
from tests import tiny
from tests.stance.samples import frame

MINE = """
templates:
  - {text: "{claim} [MASK], {premise}", sign: 1}
supporting: [Indeed, Moreover]
opposing: [But, However]
classifier: {num_leaves: 7, min_child_samples: 5}
"""
TRAINED = yaml.safe_load(MINE)
UNTRAINED = {key: value for key, value in TRAINED.items() if key != "classifier"}
SIDES = {"supporting": ["indeed", "as a result"], "opposing": ["but"]}
PAIRS = [("Cities should ban cars.", "Clean air saves lives."), ("We go.", "The river rose.")]


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.yaml").write_text(MINE)
    return tmp_path / "mine.yaml"


def test_a_file_is_evaluated_saved_loaded_and_applied_without_the_file(tiny_model, mine, tmp_path):
    table, folder = frame(rows=120), tmp_path / "run"
    run = connectives.run(tiny_model, data=table, recipe=str(mine), output=folder)
    (result,) = run
    assert (result.recipe, [one["connective"] for one in result.details["features"]]) == (
        "mine",
        ["Indeed", "Moreover", "But", "However"],
    )
    mine.unlink()
    loaded, rows = StanceClassifier.from_pretrained(folder), run.rows()
    assert "[num_leaves: 7]" in loaded.saved_.state.head.trees
    assert loaded.support_probability(rows[["claim", "premise"]]) == pytest.approx(rows.probability)
    applied = connectives.predict(rows[["claim", "premise"]], folder).rows()
    assert list(applied.p_support) == pytest.approx(list(rows.probability), abs=1e-3)
    again, direct = clone(loaded).fit(table), StanceClassifier(tiny_model, TRAINED).fit(table)
    assert (again.predict_proba(PAIRS) == pickle.loads(pickle.dumps(direct)).predict_proba(PAIRS)).all()


def test_the_signature_follows_the_content_and_not_the_layout(tiny_model, mine):
    named = TRAINED | {"name": "mine"}
    changes = [
        {"opposing": ["But", "Yet"]},
        {"classifier": {"num_leaves": 8, "min_child_samples": 5}},
        {"templates": [{"text": "{claim} [MASK] {premise}"}]},
    ]
    recipes = [mine, *(named | change for change in changes)]
    results = connectives.run(tiny_model, data=frame(), recipe=recipes)
    assert len({one.signature for one in results}) == len({one.variant for one in results}) == 4
    (same,) = connectives.run(tiny_model, data=frame(), recipe=dict(reversed(named.items())))
    assert (same.signature, same.metrics) == (results[0].signature, results[0].metrics)


def test_without_a_classifier_the_sign_of_the_contrast_decides(tiny_model):
    texts = ["Cities should ban cars. [MASK], clean air saves lives.", "We go. [MASK], the river rose."]
    scores = Scorer.from_pretrained(tiny_model).score(texts, ["Indeed", "Moreover", "But", "However"])
    contrast = scores[:, :2].mean(axis=1) - scores[:, 2:].mean(axis=1)
    found = StanceClassifier(tiny_model, UNTRAINED).support_probability(PAIRS)
    assert np.log(found / (1 - found)) == pytest.approx(contrast, abs=1e-4)
    labelled = connectives.predict(pd.DataFrame(PAIRS, columns=["claim", "text"]), model=tiny_model, recipe=UNTRAINED)
    assert list(labelled.rows().p_support) == pytest.approx(found, abs=1e-3)


def test_it_needs_no_masked_model(tmp_path):
    assert StanceClassifier(tiny.save_causal(tmp_path / "gpt"), UNTRAINED).predict(PAIRS).shape == (2,)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_recipe_is_what_its_keys_give_to_a_user(name):
    for keys in ({"base": name}, BUILT_IN[name] | {"language": "en"}):
        assert replace(read_recipe(keys, "en"), name=name, written={}) == RECIPES[name]


def test_a_variant_of_the_paper_changes_only_what_it_names():
    variant = read_recipe({"base": "paper", "connectives": ["so", "but"], "classifier": {"n_estimators": 5}}, "en")
    assert [list(one.connectives) for one in variant.templates] == [["but"], ["so"]]
    assert variant.lightgbm.keys() ^ RECIPES["paper"].lightgbm.keys() == {"n_estimators", "num_iterations"}
    assert (variant.tidying, variant.bare_entries) == (0, True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{claim} [MASK] {premise}", "We go _ the river rose."),
        ("{claim} [MASK], {premise}", "We go. _, the river rose."),
        ("{premise}, [MASK] {claim}", "The river rose, _ we go."),
        ("I doubt that {claim}. [MASK] {premise}", "I doubt that we go. _ the river rose."),
        ("{claim} Ann replied. [MASK], {premise}!", "We go. Ann replied. _, the river rose!"),
    ],
)
def test_each_part_begins_and_ends_as_its_place_calls_for(text, expected):
    (template,) = read_recipe({"templates": [{"text": text}], **SIDES}, "en").templates
    assert "_".join(template.fill(Comment(*PAIRS[1]))) == expected


def test_yes_and_no_are_words_and_a_file_never_takes_a_built_in_name(tmp_path):
    (tmp_path / "best.yaml").write_text("supporting: [Yes]\nopposing: [No]\nlinear: [1e-2]\nclassifier: {}")
    recipe = read_recipe(tmp_path / "best.yaml", "en")
    assert (recipe.name, recipe.connectives, recipe.linear) == ("best.yaml", ["Yes", "No"], [0.01])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"suporting": ["so"]}, "Did you mean 'supporting'"),
        ({"templates": [{"txt": "x"}]}, "Did you mean 'text'"),
        ({"templates": ["{claim} [MASK] {premise}"]}, "templates, number 1 is .* Write it as"),
        ({"templates": []}, "templates is"),
        ({"templates": [{"text": "{claim} {premise}"}]}, r"one \[MASK\]"),
        ({"templates": [{"text": "{topic} [MASK] {premise}"}]}, "needs {claim}"),
        ({"templates": [{"text": "{claim} [MASK] {premise}", "sign": 2}]}, "sign is 2"),
        ({"templates": [{"text": "{claim} [MASK] {premise}", "sign": 0}]}, "sign is 1 or -1"),
        ({"templates": [{"text": "{claim} [MASK] {premise}", "claim": ["shout"]}]}, "'shout'.*'strip'"),
        ({"templates": [{"text": "{claim} [MASK] {premise}", "name": "a"}] * 2}, "same name"),
        ({"opposing": None}, "one side alone"),
        ({"opposing": "But"}, "opposing is 'But'. It should be a valid list"),
        ({"opposing": ["indeed"]}, "'indeed' is on both sides"),
        ({"connectives": ["so"]}, "Only a classifier"),
        ({"connectives": "group9", "classifier": {}}, "Unknown connective set"),
        ({"classifier": None}, "classifier is empty"),
        ({"classifier": {"num_leafs": 7}}, "no parameter 'num_leafs'. Did you mean"),
        ({"classifier": {"num_leaves": 1}}, "refuses.*num_leaves"),
        ({"classifier": {"num_leaves": "many"}}, "refuses.*num_leaves"),
        ({"classifier": {"objective": "regression"}}, "cannot be changed"),
        ({"name": "paper"}, "base: paper"),
        ({"base": "ensemble"}, "base is 'ensemble'"),
    ],
)
def test_a_faulty_recipe_is_refused_before_a_model_is_loaded(change, cause):
    with pytest.raises(InputError, match=cause):
        connectives.run("no such/model", task="sample", recipe=UNTRAINED | change)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("", "no keys"),
        ("templates:\n  - text: {claim} [MASK] {premise}", "Line 2 is not valid YAML"),
        ("supporting: [so]\nopposing: [but]\nopposing: [yet]", "Line 3 .*opposing stands twice"),
    ],
)
def test_a_faulty_file_is_named(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "mine.yml").write_text(content)
    with pytest.raises(InputError, match=f"mine.yml: .*{cause}"):
        connectives.run("no such/model", task="sample", recipe=str(tmp_path / "mine.yml"))


def test_a_file_is_searched_and_a_changed_one_starts_no_mixed_search(tiny_model, mine, tmp_path, capsys):
    common = ["--model", tiny_model, "--task", "sample", "--limit", "40", "--recipe", str(mine)]
    search = ["search", *common, "--trials", "2", "--output", str(tmp_path / "search")]
    assert main(search) == 0
    assert main(["run", *common, "--params", str(tmp_path / "search"), "--output", str(tmp_path / "run")]) == 0
    assert "params=" in connectives.load_results(tmp_path / "run")[0].variant
    mine.write_text(MINE.replace("But", "Yet"))
    assert main(search) == 1
    assert "holds another search" in capsys.readouterr().err


@pytest.mark.parametrize("recipe", ["zero-shot", "best", "paper"])
def test_connectives_may_be_a_dict_of_sides(tiny_model, recipe, tmp_path):
    (result,) = connectives.run(tiny_model, data=frame(), recipe=recipe, connectives=SIDES)
    assert {one["connective"].lower() for one in result.details["features"]} == {"indeed", "as a result", "but"}
    swapped = {"attack": SIDES["supporting"], "support": SIDES["opposing"]}
    assert (
        connectives.run(tiny_model, data=frame(), recipe=recipe, connectives=swapped)[0].signature != result.signature
    )
    fitted = StanceClassifier(tiny_model, recipe, connectives=SIDES).fit(frame())
    fitted.save_pretrained(tmp_path)
    again = clone(StanceClassifier.from_pretrained(tmp_path)).fit(frame())
    assert (again.predict_proba(PAIRS) == fitted.predict_proba(PAIRS)).all()


def test_swapped_sides_give_the_other_label_and_unknown_sides_are_refused(tiny_model):
    one, other = (
        StanceClassifier(tiny_model, "zero-shot", connectives=dict(zip(names, SIDES.values(), strict=True)))
        for names in (("pro", "con"), ("con", "pro"))
    )
    assert one.support_probability(PAIRS) == pytest.approx(1 - other.support_probability(PAIRS))
    with pytest.raises(InputError, match="Give supporting and opposing"):
        StanceClassifier(tiny_model, connectives={"supporting": ["so"], "causal": ["as"]}).fit(frame())


def test_params_may_be_a_dict(tiny_model, tmp_path):
    (result,) = connectives.run(tiny_model, data=frame(), params={"num_leaves": np.int64(3)}, output=tmp_path)
    assert "params=" in result.variant
    loaded = StanceClassifier.from_pretrained(tmp_path)
    assert "[num_leaves: 3]" in clone(loaded).fit(frame()).saved_.state.head.trees
    assert json.dumps(loaded.params) == '{"num_leaves": 3}'
    with pytest.raises(InputError, match="changes nothing"):
        connectives.run(tiny_model, data=frame(), recipe="zero-shot", params={"num_leaves": 3})


def test_the_features_are_the_scorers_log_probabilities_in_the_order_given(tiny_model):
    words = ["so", "because", "as a result", "but"]
    features = ConnectiveFeatures(tiny_model, connectives=words).set_output(transform="pandas")
    found = features.fit_transform(PAIRS)
    texts = ["Cities should ban cars [MASK] clean air saves lives.", "We go [MASK] the river rose."]
    assert list(found) == words
    assert found.to_numpy() == pytest.approx(Scorer.from_pretrained(tiny_model).score(texts, words), abs=1e-5)
    assert pickle.loads(pickle.dumps(features)).transform(PAIRS).equals(found)
    assert features.set_params(connectives="group3").transform(PAIRS).shape == (2, 5)


def test_the_features_of_a_recipe_and_two_models_go_into_a_pipeline(tiny_model, tmp_path):
    models, table = [tiny_model, tiny.save(tmp_path / "other", seed=1)], frame()
    pipeline = clone(make_pipeline(ConnectiveFeatures(models, recipe="zero-shot"), LogisticRegression()))
    assert pipeline.fit(table[["claim", "premise"]], table.label).score(table, table.label) > 0.9
    names = pipeline[:-1].get_feature_names_out()
    assert (len(set(names)), names[0]) == (pipeline[-1].n_features_in_, "tiny-bert_asserted_Indeed")


def test_a_users_own_words_serve_any_language_and_our_english_ones_do_not(tiny_model):
    german = pd.DataFrame({"text": ["Das ist eine sehr gute Idee für die Stadt", "Die Innenstadt stirbt ohne Autos"]})
    own = UNTRAINED | {"supporting": ["Denn"], "opposing": ["Aber"]}
    given = {"claim": "Autos raus.", "model": tiny_model}
    assert connectives.predict(german, recipe=own, **given).rows().p_support.notna().all()
    for borrowing in (
        {"templates": own["templates"]},
        {"supporting": ["denn"], "opposing": ["aber"]},
        {"base": "paper"},
    ):
        with pytest.raises(InputError, match="'de'"):
            connectives.predict(german, recipe=borrowing, **given)
