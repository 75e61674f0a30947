import csv
import io
import json

import numpy as np
import pytest

from connectives import Scorer, StanceClassifier
from connectives.harness.cli.main import main
from connectives.harness.tables.writing import write_table
from tests.tables.samples import ARABIC, STANCE, save

SENTENCE = "It is good, [MASK] we go."


@pytest.fixture(scope="module")
def scorer(tiny_model):
    return Scorer.from_pretrained(tiny_model, dtype="float32")


@pytest.fixture
def score(tiny_model, capsys):
    def run(*arguments):
        assert main(["score", *map(str, arguments), "--model", str(tiny_model)]) == 0
        return capsys.readouterr()

    return run


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_sentence_gives_the_connectives_in_order_of_probability(score, scorer):
    words = ["so", "but", "as a result"]
    expected = sorted(zip(scorer.score([SENTENCE], words)[0], words, strict=True), reverse=True)
    shown = score(SENTENCE, "--connectives", "so,but", "as a result")
    rows = [line.rsplit(maxsplit=3) for line in shown.out.splitlines()[2:]]
    assert [row[0] for row in rows] == [word for _, word in expected]
    assert [float(row[1]) for row in rows] == pytest.approx([value for value, _ in expected], abs=1e-3)
    assert "differ in their number of tokens" in shown.err


def test_top_lists_the_likeliest_words_of_a_plain_forward_pass(score, tiny_model, tmp_path):
    from transformers import pipeline

    fill = pipeline("fill-mask", str(tiny_model), top_k=12, device="cpu")
    guesses = fill(SENTENCE.replace("[MASK]", fill.tokenizer.mask_token))
    words, log_probs = [one["token_str"].strip() for one in guesses], np.log([one["score"] for one in guesses])
    for count in (2, 12, 7):  # The cache has too few at first, and then too many.
        score(SENTENCE, "--top", count, "--output", path := tmp_path / f"{count}.jsonl")
        rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        assert [row["word"] for row in rows] == words[:count]
        assert [row["log_probability"] for row in rows] == pytest.approx(log_probs[:count], abs=1e-4)
    [row] = records(score("--data", save(tmp_path / "a.csv", [["masked"], [SENTENCE]]), "--top", 2).out)
    assert (row["top_2"], float(row["top_2_logp"])) == (words[1], pytest.approx(log_probs[1], abs=1e-4))
    assert "logp_so" in row and "top_3" not in row


@pytest.mark.parametrize("flags", [[], ["--long"]])
def test_rows_that_are_trimmed_or_mostly_unknown_are_marked(tmp_path, score, flags):
    texts = [SENTENCE, "It is good. " * 500 + SENTENCE, "ჯჰ ჭწ ძც ჩშ, [MASK] ყღ ქფ ტს ჟპ"]
    path = save(tmp_path / "a.csv", [["masked"], *([text] for text in texts)])
    rows = records(score("--data", path, "--connectives", "so", "but", *flags).out)[:: 1 + len(flags)]
    assert [(row["trimmed"], row["mostly_unknown"]) for row in rows] == [
        ("False", "False"),
        ("True", "False"),
        ("False", "True"),
    ]


@pytest.mark.parametrize(
    ("row", "options", "masked"),
    [
        ({"Sentence": SENTENCE.replace("MASK", "mask")}, [], SENTENCE),
        ({"mine": SENTENCE, "claim": "A.", "premise": "B."}, ["--column", "masked=mine"], SENTENCE),
        ({"claim": "Tea is good.", "premise": "We like it."}, [], "Tea is good [MASK] we like it."),
        ({"claim": "Tea is good.", "premise": "We like it."}, ["--premise-first"], "We like it [MASK] tea is good."),
        ({"context": "", "arg1": "It is good.", "arg2": "We go."}, [], SENTENCE),
        ({"Context": "We like it", "Target": "It is good. We go."}, [], f"We like it. {SENTENCE}"),
    ],
)
def test_every_layout_is_scored_and_keeps_the_users_columns(tmp_path, score, scorer, row, options, masked):
    path = save(tmp_path / "a.csv", [["code", *row], ["007", *row.values()]], delimiter=";")
    (found,) = records(score("--data", path, *options, "--connectives", "so", "but").out)
    assert found.items() >= {"code": "007", **row}.items()
    assert found.get("masked", masked) == masked
    expected = scorer.score([masked], ["so", "but"])[0]
    assert [float(found["logp_so"]), float(found["logp_but"])] == pytest.approx(expected, abs=1e-5)


def test_arabic_text_gets_arabic_connectives(tmp_path, score):
    assert {"logp_عشان كده", "logp_لكن"} < records(score("--data", save(tmp_path / "a.csv", ARABIC)).out)[0].keys()


def test_an_output_file_keeps_numbers_and_a_column_whose_name_is_taken(tmp_path, score):
    write_table(tmp_path / "a.parquet", {"masked": [SENTENCE], "logp_so": [3]})
    (output := tmp_path / "out.jsonl").write_text("old")
    score("--data", tmp_path / "a.parquet", "--output", output, "--overwrite")
    found = json.loads(output.read_text())
    assert found["logp_so"] == 3
    assert found["logp_so_2"] < 0


@pytest.mark.parametrize("spellings", [{"attack": 0, "support": 1}, {"attack": "disagree", "support": "agree"}])
def test_predict_gives_the_classifiers_probability_of_support(tmp_path, tiny_model, capsys, spellings):
    pairs, labels = [tuple(row[1:3]) for row in STANCE[1:]], [spellings[row[3]] for row in STANCE[1:]]
    classifier = StanceClassifier(tiny_model, dtype="float32").fit(pairs, labels)
    classifier.save_pretrained(tmp_path / "saved")
    capsys.readouterr()
    assert main(["predict", str(tmp_path / "saved"), "--data", str(save(tmp_path / "a.csv", STANCE)), "--explain"]) == 0
    found = records(capsys.readouterr().out)
    support = classifier.predict_proba(pairs)[:, list(classifier.classes_).index(spellings["support"])]
    assert not np.allclose(support, 0.5, atol=1e-5)
    assert [float(row["p_support"]) for row in found] == pytest.approx(support, abs=1e-6)
    assert [spellings[row["prediction"]] for row in found] == list(classifier.predict(pairs))
    assert [row["label"] for row in found] == [row[3] for row in STANCE[1:]]
    word, contribution = classifier.explain(pairs)[0][2]
    assert (found[0]["connective_3"], float(found[0]["contribution_3"])) == (word, pytest.approx(contribution))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score"], "either a sentence"),
        (["score", "No mask."], "has no [MASK]"),
        (["score", "--data", "masks.csv"], "row 3: The text has 2 [MASK]"),
        (["score", "--data", "mixed.csv"], "in the language 'arz'"),
        (["score", "--data", "pairs.csv", "--column", "claim"], "--column takes ROLE=NAME"),
        (["score", "--data", "pairs.csv", "--output", "masks.csv"], "--overwrite"),
        (["score", "--data", "pairs.csv", "--output", "out.doc"], "Cannot tell the format"),
        (["score", "--data", "pairs.csv", "--output", "masks.csv/out.csv"], "not a writable folder"),
        (["predict", "--data", "masks.csv"], "claim, premise"),
        (["predict", "--data", "pairs.csv", "--output", "masks.csv"], "--overwrite"),
        (["predict", "--data", "pairs.csv", "--output", "pairs.csv", "--overwrite"], "is the input"),
    ],
)
def test_faults_are_reported_before_a_model_loads(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    for loader in (Scorer, StanceClassifier):
        monkeypatch.setattr(loader, "from_pretrained", lambda *_, **__: pytest.fail("a model was loaded"))
    save(tmp_path / "pairs.csv", STANCE)
    save(tmp_path / "masks.csv", [["text"], [SENTENCE], ["[MASK] [MASK]"]])
    save(tmp_path / "mixed.csv", [["text"], [SENTENCE], ["الدنيا بتمطر، [MASK] هنزل."]])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main([*arguments, "saved"] if arguments[0] == "predict" else arguments) == 1
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
