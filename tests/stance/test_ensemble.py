import pickle

import numpy as np
import openpyxl
import pandas as pd
import pytest
import torch
import transformers
from sklearn.model_selection import cross_val_predict

import connectives
from connectives import InputError, StanceClassifier
from connectives.harness.cli.main import main
from connectives.harness.models.local.entailment import Embedder, Entailer
from connectives.harness.models.options import LocalOptions
from connectives.harness.stance import ensemble
from tests.stance.samples import frame

pytestmark = pytest.mark.usefixtures("tiny_ensemble")

CLAIM = "Cities should ban cars."
TEXTS = {"against": "nobody was hurt", "for": "shops lose their customers", "neither": "the river rose all day"}
NAMES = {"against": "attack", "for": "support", "neither": "neutral"}
OURS = ["prediction", "p_support", "p_attack", "p_neutral", "check", "draw", "provenance", "claim"]
GERMAN = ["Das ist eine sehr gute Idee", "Autos gehören nicht in die Stadt", "Die Innenstadt stirbt ohne Autos"]


def comments(rows=120):
    truth = [("against", "for", "for", "neither")[row % 4] for row in range(rows)]
    return pd.DataFrame({"comment": [f"{TEXTS[label]} {row}" for row, label in enumerate(truth)]}), np.array(truth)


def command(*arguments):
    return main(["predict", "--claim", CLAIM, *map(str, arguments)])


def test_a_workbook_goes_through_the_whole_loop(tmp_path, capsys, passes, own_cache):
    (table, truth), first, book = comments(), tmp_path / "comments.xlsx", tmp_path / "labelled.xlsx"
    table.assign(prediction="mine").to_excel(first, index=False)
    assert command("--data", first, "--output", book, "--check", 40) == 0
    assert "Counts of predictions" in capsys.readouterr().out
    before = pd.read_excel(book, engine="openpyxl")
    assert list(before) == ["comment", "prediction", "label", "prediction_2", *OURS[1:]]
    assert before.check.value_counts().to_dict() == {"sample": 40, "unsure": 8}

    workbook = openpyxl.load_workbook(book)
    sheet = workbook.active
    for row in np.flatnonzero(before.check.notna()):
        sheet.cell(row + 2, 3, truth[row])
    sheet.insert_rows(1, 2)
    sheet["A1"], sheet["L3"], sheet["L4"] = "Our survey", "notes", "odd"
    sheet["A4"].font = openpyxl.styles.Font(bold=True)
    workbook.create_sheet("codebook")["A1"] = "Sarcasm counts as against."
    workbook.save(book)
    passes.clear()
    assert command("--data", book, "--output", book, "--shares", tmp_path / "shares.csv") == 0
    assert not passes
    assert "precision" in capsys.readouterr().out

    workbook, after = openpyxl.load_workbook(book), pd.read_excel(book, engine="openpyxl", header=2)
    assert list(after) == [*before, "notes"]
    assert workbook["codebook"]["A1"].value
    assert (workbook.active["A1"].value, workbook.active["L4"].value) == ("Our survey", "odd")
    assert workbook.active["A4"].font.bold
    assert list(after.label.dropna()) == list(truth[before.check.notna()])
    assert set(after.prediction) == {"mine"}
    assert list(after.check == "sample") == list(before.check == "sample")
    assert after.label[after.check == "unsure"].isna().all()
    right = [(one.prediction_2 == pd.Series(truth).map(NAMES)).mean() for one in (before, after)]
    assert right[1] > right[0] + 0.2
    shares = pd.read_csv(tmp_path / "shares.csv")
    assert list(shares.label) == ["support", "attack", "neutral"]
    assert ((shares.low < [0.5, 0.25, 0.25]) & (shares.high > [0.5, 0.25, 0.25])).all()


def test_from_python_a_partly_labelled_sample_gives_no_interval_and_the_labeller_is_saved(tmp_path):
    table, truth = comments()
    first = connectives.predict(table, claim=CLAIM, check=30)
    rows = first.rows()
    assert list(rows) == ["comment", "label", *OURS]
    assert list(first.shares()) == ["claim", "label", "share", "low", "high"]
    assert first.shares().share.isna().all()
    rows["label"] = np.where(rows.check == "sample", truth, None)
    last = np.flatnonzero(rows.check == "sample")[-1]
    partly = connectives.predict(rows.assign(label=rows.label.drop(last)), claim=CLAIM)
    assert partly.shares().low.isna().all()
    assert "1 row to go" in repr(partly)

    whole = connectives.predict(rows.sort_values("p_support"), claim=CLAIM, save=tmp_path, shares=tmp_path / "s.png")
    assert whole.shares().low.notna().all()
    assert whole.quality()["rows"].sum() == 30
    assert (tmp_path / "s.png").read_bytes().startswith(b"\x89PNG")
    unlabelled = whole.rows().query("label.isna()")
    again = connectives.predict(unlabelled[["comment"]], tmp_path, claim=CLAIM).rows()
    assert list(again.p_support) == pytest.approx(list(unlabelled.p_support))
    pairs = [(CLAIM, text) for text in unlabelled.comment]
    assert pickle.loads(pickle.dumps(whole.classifier)).support_probability(pairs) == pytest.approx(again.p_support)
    # It has seen this sample, so its errors there say nothing, and the sample alone gives the shares.
    seen = connectives.predict(rows, tmp_path, claim=CLAIM).shares()
    assert list(seen.share) == pytest.approx([(rows.label.dropna().map(NAMES) == one).mean() for one in seen.label])


def test_a_rows_own_label_never_moves_its_prediction():
    table, truth = comments(40)
    one, other = (
        connectives.predict(table.assign(label=[label, *truth[1:]]), claim=CLAIM).rows() for label in ("for", "neither")
    )
    assert one.p_support[0] == other.p_support[0]
    assert (one.p_support != other.p_support).any()


def test_labels_are_never_lost_or_misread(tmp_path, capsys, monkeypatch):
    source, output = tmp_path / "comments.csv", tmp_path / "labelled.csv"
    comments(12)[0].rename(columns={"comment": "Opinion"}).to_csv(source, index=False)
    assert command("--data", source, "--output", source, "--overwrite") == 1
    assert command("--data", source, "--output", output) == 0
    assert command("--data", source, "--output", output, "--overwrite") == 0
    rows = pd.read_csv(output)
    rows.assign(label=["for", "agianst", *[None] * 10]).to_csv(output, index=False)
    content = output.read_bytes()
    capsys.readouterr()
    for data, cause in ((source, "labels that would be lost"), (output, "agianst")):
        assert command("--data", data, "--output", output, "--overwrite") == 1
        assert cause in capsys.readouterr().err
        assert output.read_bytes() == content

    rows.assign(label=["for", *[None] * 11]).to_csv(output, index=False)
    assert command("--data", output, "--output", output) == 0
    assert list(pd.read_csv(output)) == list(rows)
    fit = ensemble.Ensemble.fit
    monkeypatch.setattr(ensemble.Ensemble, "fit", lambda *both: (output.write_bytes(content), fit(*both)))
    assert command("--data", output, "--output", output) == 1
    assert output.read_bytes() == content


def test_comments_without_words_or_in_another_language_keep_their_rows():
    english = ["lol", "No way!", "Bravo!", "so dumb", "hahahahahahahahahahaha", "wtf 😂😂😂😂😂😂", "Go Merkel go"]
    texts = [*english, *comments(4)[0].comment, "👍", "...", "", GERMAN[0]]
    labelled = connectives.predict(pd.DataFrame({"id": range(15), "text": texts}), claim=CLAIM)
    rows = labelled.rows()
    assert list(rows.prediction.isna()) == [False] * 11 + [True] * 4
    assert list(rows.check == "") == [False] * 11 + [True] * 3 + [False]
    assert list(rows.skipped.dropna()) == ["no words", "no words", "empty", "foreign (de)"]
    assert "3 rows (2 no words, 1 empty)" in labelled.summary
    assert connectives.predict(rows, claim=CLAIM, language="en").rows().skipped.count() == 3


@pytest.mark.parametrize(("texts", "code"), [(GERMAN, "de"), (["این ایده خیلی خوبی است"] * 3, "fa")])
def test_a_language_with_no_recipe_needs_labels(texts, code, tmp_path):
    table = pd.DataFrame({"text": [f"{texts[row % 3]} {row}" for row in range(30)]})
    with pytest.raises(InputError, match=f"'{code}'.*Label"):
        connectives.predict(table, claim=CLAIM)
    table["label"] = [*TEXTS] * 5 + [None] * 15
    with pytest.raises(InputError, match=f"'{code}'"):
        connectives.predict(table, claim=CLAIM, recipe="zero-shot")
    rows = connectives.predict(table, claim=CLAIM, save=tmp_path).rows()
    assert list(connectives.predict(table, tmp_path, claim=CLAIM).rows().p_support[15:]) == list(rows.p_support[15:])


def test_arabic_comments_get_the_arabic_wording():
    asked = []

    class Listener:
        name = "listener"

        def score(self, texts, connectives):
            asked.extend([texts[0][0], *connectives])
            return np.zeros((len(texts), len(connectives)))

    table = pd.DataFrame({"text": ["أنا ضد هذا القرار", "الدنيا مطرت ومشينا بدري"]})
    assert (
        connectives.predict(table, target="القرار", model=Listener(), recipe="ensemble").rows().prediction.count() == 2
    )
    assert "لكن" in asked
    assert not any(text.isascii() for text in asked)


def test_styled_and_full_width_letters_are_read_as_plain_ones():
    plain = "Buses should never be free, and the council knows that."
    wide = "".join(chr(ord(letter) + 0xFEE0) if letter.isalpha() else letter for letter in plain)
    texts = [plain, plain.replace("never", "𝗻𝗲𝘃𝗲𝗿"), wide, *comments(4)[0].comment]
    rows = connectives.predict(pd.DataFrame({"text": texts}), claim=CLAIM).rows()
    assert list(rows.p_support[:3]) == pytest.approx([rows.p_support[0]] * 3)
    assert "skipped" not in rows


def test_a_model_alone_means_zero_shot_which_marks_rows_on_request(tiny_model):
    table = comments(8)[0]
    plain = connectives.predict(table, claim=CLAIM, model=tiny_model).rows()
    assert list(plain) == ["comment", *OURS[:2]]
    marked = connectives.predict(table, claim=CLAIM, recipe="zero-shot", check=4).rows()
    assert list(marked.p_support) == list(plain.p_support)
    assert list(marked.check).count("sample") == 4
    with pytest.raises(InputError, match="labels of each side"):
        connectives.predict(table, claim=CLAIM, recipe="best")


def test_links_entities_and_opening_names_change_nothing():
    texts = ["shops & cars", "RT @someone: shops &amp; cars https://example.org/a", "@a @b shops & cars"]
    probabilities = StanceClassifier(recipe="ensemble").predict_proba([(CLAIM, text) for text in texts])
    assert np.ptp(probabilities, axis=0) == pytest.approx(0)


def test_contributions_add_up_to_the_log_odds_of_support():
    labeller, pairs = StanceClassifier(recipe="ensemble"), [(CLAIM, text) for text in TEXTS.values()]
    attack, support, _ = labeller.predict_proba(pairs).T
    sums = [sum(dict(reasons).values()) for reasons in labeller.explain(pairs, None)]
    assert sums == pytest.approx(np.log(support / attack))


@pytest.mark.parametrize("labels", [("con", "pro"), ("con", "pro", "None")])
def test_run_evaluates_it_and_the_peer_on_the_labels_that_the_data_has(labels, tiny_model, tmp_path):
    results = connectives.run(
        tiny_model, data=frame(labels), recipe="ensemble", baseline="nli", output=tmp_path / "run"
    )
    assert [("sided_f1" in one.metrics, len(one.details["confusion"])) for one in results] == [
        (len(labels) == 3, len(labels))
    ] * 2
    ours, peer = results[:1].rows(), results[1:].rows()
    pairs = list(zip(ours.claim, ours.premise, strict=True))
    assert StanceClassifier.from_pretrained(tmp_path / "run").support_probability(pairs) == pytest.approx(
        ours.probability
    )
    entailer = Entailer(ensemble.ensemble_models("en").entailment, LocalOptions())
    entailed = [
        np.exp(
            entailer.score([(text, f"This text {verb} the claim: {claim}") for claim, text in pairs]).log_probs[:, 0]
        )
        for verb in ("opposes", "supports")
    ]
    expected = np.where((np.max(entailed, axis=0) < 0.5) & (len(labels) == 3), 2, np.argmax(entailed, axis=0))
    assert list(expected) == list(peer.prediction)


def test_the_readers_give_what_transformers_gives(tiny_readers):
    texts = ["we go", "It rained all day, so we left early.", "the river rose " * 40]
    words = transformers.AutoTokenizer.from_pretrained(tiny_readers["entailment"])
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(tiny_readers["entailment"])
    encoder = transformers.AutoModel.from_pretrained(tiny_readers["similarity"])
    vectors = Embedder(tiny_readers["similarity"], LocalOptions(cache=False)).embed(texts)
    for text, vector in zip(texts, vectors, strict=True):
        with torch.no_grad():
            logits = classifier(**words(text, CLAIM, return_tensors="pt")).logits
            mean = encoder(**words(text, return_tensors="pt")).last_hidden_state[0].mean(dim=0)
        found = Entailer(tiny_readers["entailment"], LocalOptions(cache=False)).score([(text, CLAIM)]).log_probs
        assert found == pytest.approx(logits.log_softmax(dim=1).numpy(), abs=1e-4)
        assert vector == pytest.approx((mean / mean.norm()).numpy(), abs=1e-4)


def test_downloads_are_named_first_and_a_missing_model_is_refused_before_any_scoring(monkeypatch, caplog, passes):
    monkeypatch.setitem(ensemble.SHIPPED["multilingual"], "similarity", "no such/model")
    monkeypatch.setitem(ensemble.SHIPPED["gigabytes"], "no such/model", 0.5)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    with pytest.raises(InputError, match="no such/model"):
        StanceClassifier(recipe="ensemble", language="de").predict([(CLAIM, GERMAN[0])])
    assert "no such/model (0.5 GB)" in caplog.text
    assert not passes


@pytest.mark.parametrize(
    ("recipe", "labels"), [("zero-shot", ["oppose", "agree"]), ("ensemble", ["attack", "support", "neutral"])]
)
def test_cross_val_predict_gives_each_label_its_own_column(recipe, labels):
    rows = frame(labels=("con", "pro", "None")[: len(labels)], rows=12)
    pairs, numbers = list(zip(rows.claim, rows.premise, strict=True)), np.arange(12) % len(labels)
    folds = [(np.arange(6), np.arange(6, 12)), (np.arange(6, 12), np.arange(6))]
    by_number, by_name = (
        cross_val_predict(StanceClassifier(recipe=recipe), pairs, y, cv=folds, method="predict_proba")
        for y in (numbers, np.array(labels)[numbers])
    )
    assert by_name == pytest.approx(by_number[:, np.argsort(labels)])


def test_cross_val_predict_in_workers_is_refused_where_it_would_hide_the_labels():
    import joblib

    rows = frame(rows=12)
    with joblib.parallel_config("threading"), pytest.raises(InputError, match="n_jobs"):
        cross_val_predict(StanceClassifier(recipe="zero-shot"), rows, rows.label, method="predict_proba", n_jobs=2)
