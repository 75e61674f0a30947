"""Tables and labels as researchers have them: nothing is misread or left out without a word."""

import numpy as np
import pandas as pd
import pytest
from datasets import ClassLabel, Dataset, DatasetDict

import connectives
from connectives import InputError, StanceClassifier
from connectives.harness.cli.main import main
from connectives.harness.labelling.summary import accuracy_summary
from connectives.harness.stance.comments import LABELS, Comment, as_comments
from connectives.harness.stance.recipes import CLAIMS_WARNING, wording_warnings
from tests.stance.samples import KINDS, frame, predict


def zero_shot(model, rows, **arguments):
    return connectives.run(model, data=rows, recipe="zero-shot", **arguments)[0]


@pytest.mark.parametrize(
    ("spellings", "label"),
    [({}, {}), ({"None": "NoArgument"}, {}), ({"None": "discuss"}, {"discuss": "none"})],
)
def test_dropping_neutral_drops_it_in_any_spelling(tiny_model, spellings, label):
    result = zero_shot(tiny_model, frame(list(KINDS)).replace(spellings), label={"neutral": "drop", **label})
    assert (result.rows, result.details["dropped"]) == (40, 20)


def test_dropping_neutral_spares_a_spelling_that_was_given_another_meaning(tiny_model):
    rows = frame(list(KINDS)).replace({"pro": "2"})
    assert zero_shot(tiny_model, rows, label={"neutral": "drop", 2: "support"}).rows == 40


def test_a_semeval_table_is_read_as_it_is(tiny_model, tmp_path, capsys):
    rows = frame(list(KINDS)).replace({"con": "AGAINST", "pro": "FAVOR", "None": "NONE"}).assign(claim="Cars")
    rows.set_axis(["Target", "Tweet", "Stance"], axis=1).to_csv(file := tmp_path / "own.txt", sep="\t", index=False)
    result = zero_shot(tiny_model, file, label="neutral=drop")
    assert (result.rows, result.details["dropped"]) == (40, 20)
    predict(tmp_path, "--data", file, "--model", tiny_model, "--label", "neutral=drop")
    assert f"Macro-F1 {result.metrics['macro_f1'].value:.3f}" in capsys.readouterr().out


def test_predict_says_when_a_label_that_counts_has_no_rows():
    assert "None of them is labelled neutral" in accuracy_summary([0, 1, 1], [0, 1, 2], LABELS.names, [0, 1, 2])
    assert "None of them is labelled attack" in accuracy_summary([1, 1], [1, 1], LABELS.names, [0, 1])


def test_sentences_as_targets_are_a_warning():
    assert wording_warnings([Comment("We should ban cars.", "", is_target=True)]) == [CLAIMS_WARNING]
    assert not wording_warnings(
        [Comment("Theresa May", "", is_target=True), Comment("aid from the U.S.", "", is_target=True)]
    )


def test_rows_that_a_split_column_keeps_out_are_told_and_case_hides_no_leak(tiny_model):
    train, test = frame().assign(split=["train"] * 48 + ["test"] * 12), frame(rows=12)
    test["premise"] = [premise.upper() + "." for premise in test.premise]
    test["claim"] = "Another plan is good."  # or the rows would be left out as repeats
    results = connectives.run(tiny_model, train=train, test=test)
    assert any("48 train, 12 test rows" in note for note in results[0].warnings)
    assert results.rows().seen_premise.all()


def test_folds_report_claims_that_the_topics_do_not_keep_apart(tiny_model):
    [result] = connectives.run(tiny_model, data=frame().assign(topic=np.arange(60) % 5), folds=np.int64(2))
    assert any("5 of 5 test topics" in note for note in result.warnings)
    for corpus in ({"task": "sample"}, {"data": frame()}):
        with pytest.raises(InputError, match="`train_limit=`"):
            connectives.run(tiny_model, **corpus, folds=2, train_limit=20)


@pytest.mark.parametrize("name", ["text", "comment", "tweet"])
def test_beside_a_target_the_premise_may_have_its_other_names(tiny_model, name):
    rows = frame().rename(columns={"claim": "target"})
    assert zero_shot(tiny_model, rows.rename(columns={"premise": name})).metrics == zero_shot(tiny_model, rows).metrics


def test_a_so_but_table_with_comments_is_not_taken_for_stance(tiny_model):
    rows = pd.DataFrame({"context": ["We go.", "We stay."], "label": ["so", "but"], "comment": ["fine", "odd"]})
    rows["target"] = "It rained. We left."
    assert connectives.run(tiny_model, data=rows)[0].kind == "preference"
    with pytest.raises(InputError, match=r'is for stance and .* give `task="stance"` or `task="choice"`'):
        connectives.run(tiny_model, data=rows, connectives=["so", "but"])


def test_majority_needs_no_train_rows_and_splits_nothing(tiny_model):
    zero, majority = connectives.run(
        tiny_model, data=frame(("con", "pro", "pro")), recipe="zero-shot", baseline="majority"
    )
    assert (zero.rows, majority.metrics["accuracy"].value) == (60, pytest.approx(2 / 3))
    with pytest.raises(InputError, match=r"tfidf needs rows .* or leave it out"):
        connectives.run(tiny_model, test=frame(), recipe="zero-shot", baseline="tfidf")


def test_compare_says_that_one_result_is_too_few(tiny_model, tmp_path, capsys):
    connectives.run(tiny_model, data=frame(), recipe="zero-shot", output=tmp_path / "run")
    assert main(["compare", str(tmp_path / "run")]) == 1
    assert "another result with --second" in capsys.readouterr().err


def test_of_two_columns_one_name_tells_both():
    assert as_comments({"Premise": ["It helps."], "motion": ["We go."]}) == [Comment("We go.", "It helps.")]
    assert as_comments({"body": ["It helps."], "target": ["cloning"]})[0].is_target


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (frame()[["premise", "label"]], "Name one claim"),
        ({"claim": ["We go."], "text": ["It helps."], "comment": ["Odd."]}, "and one premise"),
        (DatasetDict(test=Dataset.from_pandas(frame())), "Give one of them"),
        ({"claim": "We go.", "premise": "It helps."}, "is one pair"),
        ({"claim": ["We go."], "premise": []}, "differ in length"),
        ("own.csv", "or a DataFrame"),
        (None, "or a DataFrame"),
    ],
)
def test_what_is_no_list_of_pairs_is_refused(pairs, message):
    with pytest.raises(InputError, match=message):
        as_comments(pairs)


def test_an_unlabelled_row_of_a_dataset_is_not_the_last_class(tiny_model):
    rows = Dataset.from_pandas(frame().assign(label=[0, 1] * 29 + [-1, -1]))
    with pytest.raises(InputError, match="Unknown label"):
        StanceClassifier(tiny_model).fit(rows.cast_column("label", ClassLabel(names=["pro", "con"])))


def test_score_takes_any_spelling_and_topics_do_not_depend_on_how_labels_are_given(tiny_model, monkeypatch):
    from connectives.harness.stance import recipe_system

    topics, fit_head = [], recipe_system.fit_head
    monkeypatch.setattr(recipe_system, "fit_head", lambda *given: topics.append(given[3]) or fit_head(*given))
    rows = frame().assign(topic="cars")
    model = StanceClassifier(tiny_model).fit(rows, rows[["label"]])
    assert topics == [["cars"] * 60]
    expected = (model.predict(rows) == rows.label).mean()
    assert model.score(rows) == model.score(rows, rows.label.str.upper()) == model.score(rows, [0, 1] * 30) == expected
